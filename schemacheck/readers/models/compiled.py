"""Reads what an AOTInductor package shows: the calls that its compiled code makes through the dispatcher."""

from __future__ import annotations

from schemacheck.library.places import Location
from schemacheck.library.uses.models import InModel, ModelUse, Schemaless
from schemacheck.readers.models.archive import Archive
from schemacheck.readers.models.json_data import JsonEntries, field, optional_field
from schemacheck.readers.models.tally import Tally, shortened
from schemacheck.schema.names import is_name

COMPILED_FOLDER = "data/aotinductor/"


def read_compiled(archive: Archive, entries: JsonEntries, location: Location) -> list[InModel]:
    calls: Tally[None] = Tally()
    for name in archive.names(COMPILED_FOLDER, ".json"):
        # The folder also holds the compiler's flags and other metadata.
        if name.endswith(("metadata.json", "flags.json", "config.json")):
            continue
        program = name.removeprefix(COMPILED_FOLDER).partition("/")[0]
        for call in optional_field(entries.load(name), "nodes", list) or ():
            target = shortened(field(field(call, "node", dict), "target", str)).removesuffix(".default")
            where = f"call `{shortened(field(call, 'name', str))}` in compiled program `{shortened(program)}`"
            calls.add(target, None, where)
    uses: list[InModel] = []
    for op in calls.operators():
        if "::" in op and is_name(op):
            uses.append(ModelUse(op=op, location=location, sites=calls.sites(op)))
        else:
            uses.append(Schemaless(op=op, location=location, sites=calls.sites(op), unchecked="it has no schema"))
    return uses
