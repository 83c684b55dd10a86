"""The annotated fields of a class, which a dataclass or a named tuple takes as its arguments."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence

from msgspec import Struct

from schemacheck.readers.python.interpreter.machine import Machine
from schemacheck.readers.python.interpreter.syntax.shapes import last_name
from schemacheck.readers.python.interpreter.values import Arguments, Class, Instance, unknown

# With any other value for one of these, a field may not take the positional argument that stands in its place.
_REGULAR_KEYWORDS = {"init": True, "kw_only": False}


class _Field(Struct, frozen=True):
    name: str
    takes_its_argument: bool


def field_names(machine: Machine, lineage: Sequence[Class]) -> list[str]:
    """Every annotated name of the classes, those of the bases first."""
    body = [statement for one in reversed(lineage) if one.node for statement in one.node.body]
    machine.spend(len(body))
    return list(dict.fromkeys(last_name(one.target) for one in body if isinstance(one, ast.AnnAssign)))


def fill(machine: Machine, instance: Instance, lineage: Sequence[Class], arguments: Arguments) -> None:
    """Do what a generated `__init__` would. From the first irregular field on, positions are not known."""
    names = field_names(machine, lineage)
    fields = _fields(lineage)
    if machine.reads_as_earlier:
        fields = [_Field(name, takes_its_argument=True) for name in names]
    for index, (field, value) in enumerate(zip(fields, arguments.positional, strict=False)):
        if not field.takes_its_argument:
            instance.attributes.update({one.name: unknown(one.name, *arguments.positional) for one in fields[index:]})
            break
        instance.attributes[field.name] = value
    instance.attributes.update(arguments.keywords)
    if arguments.rest is not None:
        instance.attributes.update({name: unknown(name, arguments.rest) for name in names})


def _fields(lineage: Sequence[Class]) -> list[_Field]:
    definitions = [one.node for one in reversed(lineage) if one.node]
    # A dataclass takes no fields from a base that is none.
    dataclasses = [definition for definition in definitions if any(map(_makes_dataclass, definition.decorator_list))]
    by_name = {field.name: field for definition in dataclasses or definitions for field in _own_fields(definition)}
    return list(by_name.values())


def _own_fields(definition: ast.ClassDef) -> Iterator[_Field]:
    is_regular_class = not any(map(_has_irregular_keyword, definition.decorator_list))
    for statement in definition.body:
        if isinstance(statement, ast.AnnAssign) and (kind := _outermost_type(statement.annotation)) != "ClassVar":
            is_regular = kind != "KW_ONLY" and not _has_irregular_keyword(statement.value)
            yield _Field(last_name(statement.target), takes_its_argument=is_regular_class and is_regular)


def _outermost_type(annotation: ast.expr) -> str:
    """`ClassVar` for `typing.ClassVar[str]`, also where that is written as a string."""
    if isinstance(annotation, ast.Constant):
        return str(annotation.value).partition("[")[0].rpartition(".")[2]
    return last_name(annotation.value if isinstance(annotation, ast.Subscript) else annotation)


def _makes_dataclass(decorator: ast.expr) -> bool:
    return last_name(decorator.func if isinstance(decorator, ast.Call) else decorator) == "dataclass"


def _has_irregular_keyword(node: ast.expr | None) -> bool:
    return isinstance(node, ast.Call) and not all(map(_is_regular, node.keywords))


def _is_regular(keyword: ast.keyword) -> bool:
    if keyword.arg not in _REGULAR_KEYWORDS:
        return True
    return isinstance(keyword.value, ast.Constant) and keyword.value.value is _REGULAR_KEYWORDS[keyword.arg]
