"""The types that TorchScript's saved code declares: of attributes, and of what functions return."""

from __future__ import annotations

import ast
from collections.abc import Iterable

from schemacheck.readers.models.archive import require_shallow
from schemacheck.readers.models.script_text import Statement, dotted_name, parse, real_name
from schemacheck.schema.subtyping import NONE, optional
from schemacheck.schema.values import LIST, TUPLE, Type

SAVED_CODE = "__torch__."
_PLAIN = {name: Type(name) for name in ("Tensor", "int", "float", "bool", "str", "complex", "Device")}
_PLAIN |= {"number": Type("Scalar"), "NoneType": NONE}


def read_type(annotation: ast.expr | None, depth: int = 0) -> Type | None:
    """The schema type for an annotation. None if it has a part that we do not model, such as a union."""
    require_shallow(depth)
    if annotation is None:
        return None
    if isinstance(annotation, ast.Constant) and annotation.value is None:
        return NONE
    if isinstance(annotation, ast.Subscript):
        return _read_compound(annotation, depth)
    name = dotted_name(annotation) or ""
    if name.startswith(SAVED_CODE):
        return Type(name)
    return _PLAIN.get(name)


def _read_compound(annotation: ast.Subscript, depth: int) -> Type | None:
    written = [annotation.slice]
    if isinstance(annotation.slice, ast.Tuple):
        written = annotation.slice.elts
    parts = []
    for part in written:
        type_ = read_type(part, depth + 1)
        if type_ is None:
            return None
        parts.append(type_)
    match dotted_name(annotation.value), parts:
        case "Final", [only]:
            return only
        case "Optional", [only]:
            return optional(only)
        case "List", [only]:
            return Type(LIST, (only,))
        case "Dict", [key, value]:
            return Type("Dict", (key, value))
        case "Tuple", _:
            return Type(TUPLE, tuple(parts))
    return None


class DeclaredTypes:
    """Both tables are keyed by full names, such as `__torch__.net.Block.weight`."""

    def __init__(self) -> None:
        self.attributes: dict[str, Type | None] = {}
        self.returns: dict[str, Type | None] = {}

    def add_module(self, module: str, statements: Iterable[Statement]) -> None:
        owner = module
        body_indent = None  # of the function whose body is being skipped
        for statement in statements:
            if body_indent is not None and statement.indent > body_indent:
                continue
            body_indent = None
            if statement.indent == 0:
                owner = module
            # These two list every parameter again, and can be very long.
            if statement.text.startswith(("__parameters__", "__buffers__")):
                continue
            for node in parse(statement):
                if isinstance(node, ast.ClassDef):
                    owner = f"{module}.{real_name(node.name)}"
                elif isinstance(node, ast.FunctionDef):
                    self.returns[f"{owner}.{real_name(node.name)}"] = read_type(node.returns)
                    body_indent = statement.indent
                else:
                    self._add_attribute(owner, node)

    def _add_attribute(self, owner: str, node: ast.stmt) -> None:
        match node:
            case ast.AnnAssign(target=ast.Name(id=name), annotation=annotation):
                self.attributes[f"{owner}.{real_name(name)}"] = read_type(annotation)
            # An attribute whose name is no identifier: `__annotations__["0"] = ...`. "?" stands for any odd string.
            case ast.Assign(targets=[ast.Subscript(slice=ast.Constant(value=str(name)))]) if name != "?":
                self.attributes[f"{owner}.{name}"] = read_type(node.value)
