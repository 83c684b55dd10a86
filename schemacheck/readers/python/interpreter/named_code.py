"""What goes into the thorough spelling of a value beyond its operands: the code and the tests that made it."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from schemacheck.readers.python.interpreter.guards import Fork, Guard
from schemacheck.readers.python.interpreter.machine import Machine
from schemacheck.readers.python.interpreter.values import (
    Class,
    Code,
    Function,
    Imported,
    Instance,
    Partial,
    Unknown,
    Value,
    name_of,
)
from schemacheck.readers.python.printing import as_code

# Functions that name functions are followed this many levels deep.
_DEEPEST_CODE = 4


def code_of(value: Value, depth: int = 0) -> list[Value]:
    """The bodies that may run when a value is called."""
    if isinstance(value, Function):
        return [Code(value.node, value.scope, depth)]
    if isinstance(value, Partial):
        return code_of(value.callee, depth)
    if isinstance(value, Class):
        return [Code(one.node, one.scope, depth) for one in value.attributes.values() if isinstance(one, Function)]
    return []


def setters_of(value: Unknown) -> list[Value]:
    """For an object's attribute that is not known, the methods of its class that may give it a value."""
    owner = value.parts[0] if value.is_attribute and value.parts else None
    if not isinstance(owner, Instance):
        return []
    setters: list[Value] = []
    for method in owner.of.attributes.values():
        if isinstance(method, Function) and (method.name == "__getattr__" or _sets(method, name_of(value))):
            setters += code_of(method)
    return setters


def _sets(method: Function, name: str) -> bool:
    attributes = (node for node in ast.walk(method.node) if isinstance(node, ast.Attribute))
    return any(node.attr == name and isinstance(node.ctx, ast.Store) for node in attributes)


def text_of(code: Code) -> str:
    """The code less its layout, its comments and its docstring."""
    node = code.node
    if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        return as_code(node)
    statements = node.body[1:] if ast.get_docstring(node) else node.body
    return "\n".join(map(as_code, statements))


def named_in(machine: Machine, code: Code) -> list[Value]:
    """The values of the names that the code takes from around it."""
    values: list[Value] = []
    for reference in _references(machine, code.node):
        value = machine.force(machine.evaluate(code.scope, reference))
        values.append(value)
        if code.depth < _DEEPEST_CODE and (value, code.depth) not in machine.code_in_spelling:
            machine.code_in_spelling.add((value, code.depth))
            values += code_of(value, code.depth + 1)
    return values


def _references(machine: Machine, root: ast.AST) -> Iterator[ast.expr]:
    """Each name and dotted name once, less those that the code binds itself."""
    nodes = list(ast.walk(root))
    machine.spend(len(nodes))
    own = {node.arg for node in nodes if isinstance(node, ast.arg)}
    own |= {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    inner = {node.value for node in nodes if isinstance(node, ast.Attribute)}
    seen = set()
    for node in nodes:
        if node in inner or not isinstance(node, ast.Name | ast.Attribute):
            continue
        start: ast.expr = node
        while isinstance(start, ast.Attribute):
            start = start.value
        if not isinstance(start, ast.Name) or start.id in own:
            continue
        dotted_name = as_code(node)
        if dotted_name not in seen:
            seen.add(dotted_name)
            yield node


def annotations_of(machine: Machine, function: Function) -> list[Value]:
    annotations = [*(parameter.annotation for parameter in function.parameters), function.return_annotation]
    return [machine.evaluate(function.scope, annotation) for annotation in annotations if annotation]


def tests_in(guard: Guard) -> Unknown:
    """A guard as a value that is made of what its tests looked at."""
    if guard.fork is None:
        return Unknown("and" if guard.needs_all else "or", tuple(map(tests_in, guard.parts)))
    return Unknown(str(guard.outcome), (_test(guard.fork, guard.fork.node),))


def _test(fork: Fork, node: ast.AST) -> Value:
    if isinstance(node, ast.BoolOp):
        return Unknown(type(node.op).__name__, tuple(_test(fork, part) for part in node.values))
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        return Unknown("not", (_test(fork, node.operand),))
    if isinstance(node, ast.expr):
        return fork.operands[node] if node in fork.operands else as_code(node)
    return "try"


def behind_import(machine: Machine, name: Imported) -> list[Value]:
    """For a name that has no value, what its module in the tree holds. That may not parse, or be used as a whole."""
    project = machine.project
    for place in project.places(name.module, name.importer)[:1]:
        names = list(name.names)
        while names and (child := project.child(place, names[0])):
            place = child
            names.pop(0)
        path = project.file_of(place)
        if path is None:
            continue
        text = machine.source(path).text
        if isinstance(text.syntax, SyntaxError):
            return [text.words]
        if not names:
            return [as_code(one) for one in text.syntax.body if isinstance(one, ast.Assign | ast.AnnAssign)]
    return []
