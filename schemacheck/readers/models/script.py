"""Reads the code of a TorchScript archive: first the types that it declares, then the calls in each function."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from schemacheck import limits
from schemacheck.library.places import Location
from schemacheck.library.uses.models import InModel, ResultUse, Script, ScriptCall, ScriptedOperator
from schemacheck.readers.models.archive import Allowance, Archive, DamagedError
from schemacheck.readers.models.script_text import Statement, parse, real_name, statements
from schemacheck.readers.models.script_types import DeclaredTypes
from schemacheck.readers.models.script_values import FunctionBody, ValueTable
from schemacheck.readers.models.tally import Tally, shortened

CODE_FOLDER = "code/"
# What torch adds to the name of each further copy of a class.
_COPY_MARK = re.compile(r"\.___torch_mangle_\d+")


def read_script(archive: Archive, version: int, location: Location) -> list[InModel]:
    files = _read_files(archive)
    declared = DeclaredTypes()
    for name, lines in files.items():
        with _parsing(name):
            declared.add_module(_module_name(name), lines)
    calls = _Calls(declared)
    for name, lines in files.items():
        with _parsing(name):
            calls.add_module(_module_name(name), lines)
    script = Script(tuple(calls.table.values), version)
    tally = calls.tally
    return [
        ScriptedOperator(op=op, location=location, sites=tally.sites(op), script=script, calls=tally.forms(op))
        for op in tally.operators()
    ]


def _read_files(archive: Archive) -> dict[str, list[Statement]]:
    size = Allowance(limits.MODEL_CODE_BYTES, "bytes of code")
    lines = Allowance(limits.MODEL_CODE_VALUES, "lines of code")
    files = {}
    for name in archive.names(CODE_FOLDER, ".py"):
        code = archive.read(name, size).decode("utf-8", "replace")
        with _parsing(name):
            files[name] = list(statements(code, lines))
    return files


@contextmanager
def _parsing(entry: str) -> Iterator[None]:
    try:
        # Python's parser warns of such text as `1if`, with no file name, on the user's terminal.
        with warnings.catch_warnings(action="ignore"):
            yield
    except DamagedError as error:
        raise DamagedError(f"in {shortened(entry)}, {error}") from None


def _module_name(entry: str) -> str:
    return entry.removeprefix(CODE_FOLDER).removesuffix(".py").replace("/", ".")


class _Calls:
    """Collects the calls of every function in the archive."""

    def __init__(self, declared: DeclaredTypes) -> None:
        self.table = ValueTable()
        self.tally: Tally[ScriptCall] = Tally()
        self._declared = declared
        self._allowance = Allowance(limits.MODEL_CODE_VALUES, "calls")

    def add_module(self, module: str, lines: list[Statement]) -> None:
        module = _COPY_MARK.sub("", module).removeprefix("__torch__").removeprefix(".")
        owner = module
        start = 0
        while start < len(lines):
            statement = lines[start]
            end = start + 1
            if statement.indent == 0:
                owner = module
            if statement.text.startswith("class "):
                owner = f"{module}.{_name_in(statement)}"
            elif statement.text.startswith("def "):
                while end < len(lines) and lines[end].indent > statement.indent:
                    end += 1
                self._add_function(f"{owner}.{_name_in(statement)}".removeprefix("."), lines[start:end])
            start = end

    def _add_function(self, name: str, lines: list[Statement]) -> None:
        body = FunctionBody(self.table, self._declared, self._allowance)
        for statement in lines:
            for node in parse(statement):
                body.add(node)
        where = f"a call in `{shortened(name)}`"
        for site in body.sites:
            result = ResultUse(site.is_used, site.unpacked, site.returned_as)
            self.tally.add(site.op, ScriptCall(site.call, result), where)


def _name_in(heading: Statement) -> str:
    match parse(heading):
        case [ast.ClassDef(name=name) | ast.FunctionDef(name=name)]:
            return real_name(name)
    raise DamagedError(f"line {heading.line} is not TorchScript")
