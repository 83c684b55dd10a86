"""Reads the `- func:` entries of `native_functions.yaml`, and of ExecuTorch's files of the same shape."""

from __future__ import annotations

import re
from collections.abc import Sequence

from schemacheck.readers.reading import Found, Gap, Reading
from schemacheck.readers.yaml.autogen import family_of, variants_of
from schemacheck.readers.yaml.entries import EntryFinder, PlacedEntry
from schemacheck.readers.yaml.nodes import NotYamlError

_FUNC_KEY = re.compile(rb"""(?m)^[ \t]*+(?:-[ \t]*+)?(?:[\[{][^\n]*?)?["']?func["']?[ \t]*+:""")
# Even a broken schema has an arrow or a typed argument, unlike `func: run()` in some other tool's file.
_MEANT_AS_A_SCHEMA = re.compile(r"\) ?->|^[\w:.]++ ?\((?:.*->| ?[\w.][^\s,]*+ \w)")
# With a space missing or of another kind, an entry is still valid YAML: a string, or a mapping with some other key.
_MISTYPED_ENTRY = re.compile(r"-(?! ++func *+:[ \t])[^\S\n]*+func[^\S\n]*+:.{0,2000}?\) ?->")
_HARD_TO_SEE = {"\t": "a tab", "\u00a0": "a no-break space", "```": "a Markdown fence"}


class SideReader:
    """Keeps its work on each entry for the next side."""

    def __init__(self) -> None:
        self._finder = EntryFinder()

    def read_file(self, data: bytes, path: str, reading: Reading) -> None:
        """Add what the file declares to `reading`."""
        text = data.decode("utf-8", "backslashreplace")
        entries: Sequence[PlacedEntry] = []
        if _may_have_entries(data):
            try:
                entries = self._finder.entries(text, path)
            except NotYamlError as error:
                if "->" in text:
                    reading.gaps.append(_unparsed(error, text, path))
                return
        # A file whose only entry is mistyped may have no `func` key at all.
        if gap := _first_mistyped_entry(text, path):
            reading.gaps.append(gap)
        # In a file of schemas, a `func` that looks like none is a mistake, and is reported as one.
        if any(_MEANT_AS_A_SCHEMA.search(" ".join(placed.entry.func.split())) for placed in entries):
            reading.schemas += [Found(entry.schema, path, line, entry.tags) for entry, line, _ in entries]
            _add_generated(entries, path, reading)


def _may_have_entries(data: bytes) -> bool:
    """Other YAML has `func` keys too, but a schema cannot be without an arrow or a bracket."""
    return (b"->" in data or b"(" in data) and _FUNC_KEY.search(data) is not None


def _add_generated(entries: Sequence[PlacedEntry], path: str, reading: Reading) -> None:
    asking = {family_of(placed.entry.schema) for placed in entries if placed.entry.autogen}
    families: dict[str, list[PlacedEntry]] = {}
    for placed in entries:
        if (name := family_of(placed.entry.schema)) in asking:
            families.setdefault(name, []).append(placed)
    underived = []
    for family in families.values():
        lines = {placed.entry: placed.autogen_line for placed in family}
        for variant in variants_of(tuple([placed.entry for placed in family])):
            line = lines[variant.entry]
            if variant.schema is not None:
                reading.schemas.append(Found(variant.schema, path, line, variant.tags))
            else:
                underived.append(Found(variant.name, path, line))
    if underived:
        _add_names(underived, entries, reading)


def _add_names(underived: Sequence[Found], entries: Sequence[PlacedEntry], reading: Reading) -> None:
    declared = {placed.entry.schema.partition("(")[0] for placed in entries}
    for found in underived:
        if found.text not in declared:
            reading.names.append(found)
            reason = "autogen names a variant whose schema cannot be worked out"
            reading.gaps.append(Gap(found.path, found.line, reason, found.text, name=found.text))


def _unparsed(error: NotYamlError, text: str, path: str) -> Gap:
    line = error.line
    nearby = "".join(text.split("\n")[max(line - 2, 0) : line])
    reason = f"the file does not parse as YAML: {error.problem}{_hints_about(nearby)}"
    return Gap(path, line, reason, text, unparsed=True)


def _first_mistyped_entry(text: str, path: str) -> Gap | None:
    for match in _MISTYPED_ENTRY.finditer(text):
        before = text[text.rfind("\n", 0, match.start()) + 1 : match.start()]
        if not before.strip():
            reason = f"to YAML this line is no entry. Start it with `- func: `, in plain spaces{_hints_about(match[0])}"
            return Gap(path, text.count("\n", 0, match.start()) + 1, reason, text, unparsed=True)
    return None


def _hints_about(nearby: str) -> str:
    return "".join(f" (there is {name} here)" for characters, name in _HARD_TO_SEE.items() if characters in nearby)
