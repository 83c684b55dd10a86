"""Runs the readers of C++, Python and YAML over a tree, and turns what they find into declarations."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache, lru_cache

from schemacheck import files
from schemacheck.errors import LimitError, SchemaError, placed
from schemacheck.library.declarations import Declaration, Unresolved
from schemacheck.library.notices import Notice
from schemacheck.library.places import Location, Origin
from schemacheck.library.side import NAMED, SOURCE, Side
from schemacheck.readers.reading import Found, Gap, Reader, Reading, Request
from schemacheck.schema.parser import parse
from schemacheck.schema.subtyping import is_variable
from schemacheck.schema.values import Signature, Type, operator_name
from schemacheck.trees.folders import Folder, normalised
from schemacheck.trees.selection import CPP_SUFFIXES, PYTHON_SUFFIXES, YAML_SUFFIXES, Selection

_INTENDED = {"tensor": "Tensor", "int64_t": "int", "long": "int", "double": "float", "string": "str", "void": "()"}


class Scan:
    """One tree as the readers see it. `chosen` maps each checked file to its path inside the source that was named."""

    def __init__(
        self, tree: Folder, chosen: Mapping[str, str], selection: Selection, progress: Callable[[str], None]
    ) -> None:
        self._tree, self._chosen, self._selection, self._progress = tree, chosen, selection, progress
        self._root = tree.root.as_posix().rstrip("/")
        self._read: dict[str, bytes] = {}
        self._origin = cache(self._make_origin)

    def paths(self) -> Collection[str]:
        return self._tree.sources

    def read(self, path: str) -> bytes:
        if path not in self._read:
            self._read[path] = normalised(self._tree.raw(path))
            if len(self._read) % 50 == 0:
                self._progress(f"{len(self._read)} of {max(len(self._chosen), len(self._read))} files")
        return self._read[path]

    def defines(self, path: str) -> Mapping[str, str]:
        return self._selection.defines(f"{self._root}/{path}", self._chosen.get(path) or path)

    def into(self, side: Side, memo: dict[str, Reader]) -> None:
        side.kinds.add(SOURCE)
        side.unresolved = side.unresolved or []
        side.file_keys |= {key for path in self._chosen for key in self._keys(path)}
        for reading in self._readings(memo):
            side.add(self._declaration(found.text, None, found) for found in reading.names)
            side.unresolved += [self._unresolved(gap) for gap in reading.gaps]
            for found in reading.schemas:
                self._add_schema(found, side, side.unresolved)
            for found in reading.stand_ins:
                side.notices += [] if found.text in side.stand_ins else [self._stand_in(found)]
                side.stand_ins.add(found.text)

    def _readings(self, memo: dict[str, Reader]) -> Iterator[Reading]:
        def chosen(suffixes: tuple[str, ...]) -> list[str]:
            return sorted(path for path in self._chosen if path.lower().endswith(suffixes))

        if paths := chosen(CPP_SUFFIXES):
            from schemacheck.readers.cpp.reader import CppReader

            yield memo.setdefault("cpp", CppReader()).read(Request(self, paths))
        if paths := chosen(PYTHON_SUFFIXES):
            from schemacheck.readers.python.reader import PythonReader

            yield memo.setdefault("python", PythonReader()).read(Request(self, paths, self._selection.wrappers))
        if paths := [path for path in chosen(YAML_SUFFIXES) if b"func" in self.read(path)]:
            from schemacheck.readers.yaml.reader import YamlReader

            yield memo.setdefault("yaml", YamlReader()).read(Request(self, paths))

    def _keys(self, path: str) -> frozenset[str]:
        return frozenset({f"{self._root}/{path}", self._chosen.get(path, path) or NAMED})

    def _make_origin(self, path: str) -> Origin:
        return Origin(
            files.shown(f"{self._root}/{path}"), self._tree.revision, is_source=True, has_tags=True, in_order=True
        )

    def _location(self, item: Found | Gap) -> Location:
        return Location(self._origin(item.path).path, item.line, self._tree.revision)

    def _declaration(self, name: str, text: str | None, found: Found) -> Declaration:
        return Declaration(name, text, self._origin(found.path), found.line, found.tags, found.details)

    def _unresolved(self, gap: Gap, failure: str | None = None) -> Unresolved:
        location = self._location(gap)
        digest = hashlib.sha256(gap.spelling.encode("utf-8", "replace")).hexdigest()[:16]
        failure = f"{location}: {gap.reason}" if gap.unparsed else failure
        return Unresolved(location, gap.reason, digest, gap.name, failure, self._keys(gap.path))

    def _add_schema(self, found: Found, side: Side, unresolved: list[Unresolved]) -> None:
        text = found.text.strip()
        try:
            signature = parse(text)
        except SchemaError as error:
            failure = str(placed(error, str(self._location(found))))
            if "the limit of" in error.args[0]:
                raise LimitError(failure) from None
            named = re.match(r"\w+::\w+(?:\.\w+)?(?=\s*\()", text, re.ASCII)
            name = named[0] if named else None
            gap = Gap(found.path, found.line, f"the schema does not parse: {error.args[0]}", text, name=name)
            unresolved.append(self._unresolved(gap, failure))
            side.add([self._declaration(name, None, found)] if name else [])
        else:
            side.add([self._declaration(operator_name(signature), text, found)])
            # Registration lets type variables through in these two namespaces, but torchgen has none.
            if not text.startswith(("aten::", "prim::")) or found.path.lower().endswith(YAML_SUFFIXES):
                side.notices += [self._unknown_type(name, signature, found) for name in _variables(text)]

    def _unknown_type(self, name: str, signature: Signature, found: Found) -> Notice:
        intended = _INTENDED.get(name.rpartition(".")[2].lower())
        message = f"{operator_name(signature)}: '{name}' is not a type, and registration would refuse it."
        message += f" Did you mean '{intended}'?" if intended else ""
        return Notice("unknown-type", message, self._location(found), "warning")

    def _stand_in(self, found: Found) -> Notice:
        message = (
            f"The namespace macro {found.text} has no value, so its name stands in. "
            f"Set it with --define {found.text}=NAME, or with `define` in the configuration."
        )
        return Notice("namespace-unset", message, self._location(found))


@lru_cache(maxsize=1 << 14)
def _variables(text: str) -> list[str]:
    signature = parse(text)
    return sorted({name for item in signature.arguments + signature.returns for name in _variables_in(item.type)})


@lru_cache(maxsize=4096)
def _variables_in(type_: Type) -> tuple[str, ...]:
    """A dotted path to a class is an opaque Python type, which registration takes."""
    names = [part.name for part in type_.walk() if is_variable(part)]
    return tuple(name for name in names if name.endswith(".Tensor") or not re.search(r"\._?[A-Z]\w*$", name))
