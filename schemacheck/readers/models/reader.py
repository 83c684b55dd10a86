"""Tells a model's format by its archive's entries, and reads its uses."""

from __future__ import annotations

import posixpath
from typing import BinaryIO

from msgspec.structs import replace

from schemacheck.errors import Error, LimitError
from schemacheck.library.places import Location
from schemacheck.library.uses.models import InModel, Layout, SavedModel
from schemacheck.readers.models.archive import Archive, DamagedError
from schemacheck.readers.models.compiled import COMPILED_FOLDER, read_compiled
from schemacheck.readers.models.exported import ExportedGraphs, schema_version
from schemacheck.readers.models.json_data import JsonEntries
from schemacheck.readers.models.recognition import ZIP_START, foreign_format
from schemacheck.readers.models.script import CODE_FOLDER, read_script
from schemacheck.readers.reading import Reading, Request

_FLAT_GRAPH = "serialized_exported_program.json"
_WHAT_IS_READ = "schemacheck reads .pt2 archives from torch.export.save, and TorchScript from torch.jit.save"


class ModelReader:
    def read(self, request: Request) -> Reading:
        reading = Reading()
        for path in request.selected:
            with request.tree.open(path) as file:
                reading.uses += read_model(file, request.tree.locate(path))
        return reading


def read_model(file: BinaryIO, location: Location) -> list[InModel]:
    """The archive itself, and then each operator that it needs. `file` must be seekable."""
    try:
        _require_zip(file.read(64))
        archive = Archive(file)
        digest = archive.digest()
        return [replace(use, digest=digest) for use in _read_archive(archive, location)]
    except DamagedError as error:
        raise Error(f"{location}: the archive is damaged: {error}") from None
    except LimitError as error:
        raise LimitError(f"{location}: {error}") from None
    except Error as error:
        raise Error(f"{location}: {error}") from None


def _require_zip(head: bytes) -> None:
    if head.startswith(ZIP_START):
        return
    if head.startswith(b"version https://git-lfs"):
        raise Error("this is a Git LFS pointer, not the model. Run `git lfs pull`")
    if kind := foreign_format(head):
        raise Error(f"this is {kind}, and that format is not read. {_WHAT_IS_READ}")
    if not head:
        raise DamagedError("the file is empty")
    raise Error(f"this is not a zip archive, so it is damaged, or of a format that is not read. {_WHAT_IS_READ}")


def _read_archive(archive: Archive, location: Location) -> list[InModel]:
    whole = SavedModel(op=posixpath.basename(location.path), location=location, layout=Layout.SCRIPT)
    if _FLAT_GRAPH in archive:
        return _read_flat_export(archive, whole)
    if "archive_format" in archive:
        return _read_package(archive, whole)
    if archive.names(CODE_FOLDER, ".py"):
        return _read_torchscript(archive, whole)
    if "constants.pkl" in archive:
        raise DamagedError("it is TorchScript with no code")
    if "data.pkl" in archive:
        raise Error(f"this is a checkpoint from torch.save, which holds weights and no graph. {_WHAT_IS_READ}")
    if ".data/extern_modules" in archive:
        raise Error(f"this is a torch.package archive, and that format is not read. {_WHAT_IS_READ}")
    if "serialized_state_dict.pt" in archive:
        raise DamagedError(f"it lacks its graph, {_FLAT_GRAPH}")
    raise Error("this is a zip archive. Unpack it first; only gzip is read directly, and it holds no saved model")


def _read_flat_export(archive: Archive, whole: SavedModel) -> list[InModel]:
    program = JsonEntries(archive).load(_FLAT_GRAPH)
    graphs = ExportedGraphs()
    graphs.add_program(program)
    whole = replace(whole, layout=Layout.EXPORT_FLAT, version=schema_version(program), saved_by=graphs.saved_by)
    return [whole, *graphs.uses(whole.location)]


def _read_package(archive: Archive, whole: SavedModel) -> list[InModel]:
    """The newer .pt2, which holds exported programs, compiled ones, or both."""
    if archive.read_word("archive_format") != "pt2":
        raise Error(f"its archive_format is not 'pt2', and that format is not read. {_WHAT_IS_READ}")
    if "archive_version" in archive and archive.read_word("archive_version") != "0":
        raise Error("it is a later version of the .pt2 format, which is not read. Upgrade schemacheck")
    entries = JsonEntries(archive)
    uses: list[InModel] = []
    if archive.names("models/", ".json"):
        uses += _read_programs(archive, entries, whole)
    if archive.names(COMPILED_FOLDER):
        uses.append(replace(whole, layout=Layout.COMPILED))
        uses += read_compiled(archive, entries, whole.location)
    if not uses:
        raise Error("this .pt2 archive holds no graph")
    return uses


def _read_programs(archive: Archive, entries: JsonEntries, whole: SavedModel) -> list[InModel]:
    names = archive.names("models/", ".json")
    graphs = ExportedGraphs()
    for name in names:
        program = entries.load(name)
        whole = replace(whole, version=schema_version(program))
        if len(names) == 1:
            graphs.add_program(program)
        else:
            graphs.add_program(program, name.removeprefix("models/").removesuffix(".json"))
    layout = Layout.EXPORT_PICKLED_WEIGHTS
    if archive.names("data/weights/", "_weights_config.json"):
        layout = Layout.EXPORT
    return [replace(whole, layout=layout, saved_by=graphs.saved_by), *graphs.uses(whole.location)]


def _read_torchscript(archive: Archive, whole: SavedModel) -> list[InModel]:
    version = _script_version(archive)
    uses = [replace(whole, version=(version,)), *read_script(archive, version, whole.location)]
    if "bytecode.pkl" in archive:
        uses.append(replace(whole, unchecked="its bytecode for the mobile interpreter is not read"))
    return uses


def _script_version(archive: Archive) -> int:
    for name in (".data/version", "version"):
        if name in archive:
            word = archive.read_word(name)
            if not (word.isascii() and word.isdigit()):
                raise DamagedError(f"its {name} is not a number")
            return int(word)
    raise DamagedError("it is TorchScript with no version")
