"""What a name or an attribute stands for. Another file is read only when `force` needs a value from it."""

from __future__ import annotations

import ast
import builtins
import posixpath
from collections.abc import Callable

from schemacheck.readers.python import calls, numeric, statements, torch_api
from schemacheck.readers.python.machine import Machine
from schemacheck.readers.python.values import (
    MISSING,
    Arguments,
    Choice,
    Class,
    Function,
    Imported,
    Instance,
    Partial,
    Scope,
    Super,
    Unknown,
    Value,
    either,
    unknown,
)

_LONGEST_DELAY = 12
_BUILTINS = {name: Imported("builtins", (name,)) for name in vars(builtins) if not name.startswith("_")}


def look_up(machine: Machine, scope: Scope, name: str) -> Value:
    here = scope.outer.get(name, scope)
    while name not in here.names and here.parent:
        here = here.parent
    if name in here.names:
        return here.names[name]
    if name in _BUILTINS:
        return _BUILTINS[name]
    if not here.stars:
        return Unknown(name)
    value = _from_stars(machine, here, name)
    if value is MISSING:
        guesses = (Imported(star.module, (name,)) for star in here.stars)
        value = next((guess for guess in guesses if torch_api.is_known(guess)), Unknown(name))
    return value


def _from_stars(machine: Machine, module: Scope, name: str) -> Value:
    for star in reversed(module.stars):
        machine.spend()
        wanted = Imported(star.module, (name,), star.importer)
        if (value := _resolve(machine, wanted)) is not MISSING:
            return value
    return MISSING


def module_named(scope: Scope, module: str, level: int) -> Imported:
    path = scope.source.path
    if level:
        folder = path
        for _ in range(level):
            folder = posixpath.dirname(folder)
        place = posixpath.join(folder, *module.split(".")).rstrip("/")
        # PyTorch's own files reach its API by relative imports.
        module = place.replace("/", ".") if place.partition("/")[0] == "torch" else f"/{place}"
    return Imported(module, (), path)


def later(operation: str, parts: list[Value], work: Callable[[], Value]) -> Unknown:
    value = unknown(operation, *parts)
    value.later = work
    value.depth = 1 + max((part.depth for part in parts if isinstance(part, Unknown)), default=0)
    return value


def is_pending(value: Value) -> bool:
    """Whether what is made from this value can be put off too. A long chain is worked out, to keep the stack short."""
    return isinstance(value, Unknown) and bool(value.later) and value.result is MISSING and value.depth < _LONGEST_DELAY


def is_put_off(value: Value) -> bool:
    return isinstance(value, Imported) or (isinstance(value, Unknown) and value.later is not None)


def force(machine: Machine, value: Value) -> Value:
    if isinstance(value, Imported):
        found = _resolve(machine, value)
        return numeric.CONSTANTS.get(value.dotted, value) if found is MISSING else found
    if isinstance(value, Unknown) and value.later:
        if value.result is MISSING:
            value.result = Unknown(value.operation, value.parts, value.from_caller)
            with machine.aside():
                value.result = force(machine, value.later())
        return value.result
    if isinstance(value, Choice):
        return either(force(machine, option) for option in value.options)
    return value


def _resolve(machine: Machine, name: Imported) -> Value:
    if not name.names or torch_api.is_known(name):
        return MISSING
    key = (name, posixpath.dirname(name.importer), machine.project.added_roots(name.importer))
    if key not in machine.resolved:
        # Marked first, so that files that import the name from each other come to an end.
        machine.resolved[key] = MISSING
        with machine.aside():
            found = (
                _inside(machine, place, name.names) for place in machine.project.places(name.module, name.importer)
            )
            machine.resolved[key] = next((value for value in found if value is not MISSING), MISSING)
    return machine.resolved[key]


def _inside(machine: Machine, place: str, names: tuple[str, ...]) -> Value:
    machine.spend()
    if not names:
        return Imported(f"/{place}")
    child = machine.project.child(place, names[0])
    if child is not None and len(names) > 1 and (value := _inside(machine, child, names[1:])) is not MISSING:
        return value
    value = force(machine, _global(machine, place, names[0]))
    if child is not None and (value is MISSING or isinstance(value, Imported)):
        return Imported(f"/{child}") if len(names) == 1 else MISSING
    for name in names[1:] if value is not MISSING else ():
        value = force(machine, attribute(machine, value, name))
    return value


def _global(machine: Machine, place: str, name: str) -> Value:
    path = machine.project.file_of(place)
    if path is None:
        return MISSING
    text = machine.project.source(path).text
    if not text.offsets(name) and b"*" not in text.import_words:
        return MISSING
    if path not in machine.modules:
        machine.modules[path] = Scope(machine.project.source(path), entry=True)
        if isinstance(text.syntax, ast.Module):
            statements.run_module(machine, machine.modules[path], text.syntax)
    module = machine.modules[path]
    return module.names[name] if name in module.names else _from_stars(machine, module, name)


def attribute(machine: Machine, value: Value, name: str) -> Value:
    if isinstance(value, Imported) and (library := torch_api.own_library(value)):
        value = library
    if isinstance(value, Imported):
        return Imported(value.module, (*value.names, name), value.importer)
    if isinstance(value, Choice):
        # None has no attributes, so that option is the one that the code has ruled out.
        return either(attribute(machine, option, name) for option in value.options if option is not None)
    if is_put_off(value):
        return later(f".{name}", [value], lambda: attribute(machine, force(machine, value), name))
    found = _own_attribute(machine, value, name)
    if found is MISSING:
        found = missing = unknown(f".{name}", value)
        missing.from_caller |= isinstance(value, Instance) and value.sample
    return found


def _own_attribute(machine: Machine, value: Value, name: str) -> Value:
    if isinstance(value, Function | Instance) and name in value.attributes:
        return value.attributes[name]
    if isinstance(value, Function):
        own_name = getattr(value.node, "name", "<lambda>")
        return {"__name__": own_name, "_init_fn": value, "__call__": value}.get(name, MISSING)
    if isinstance(value, Instance):
        return value.of if name == "__class__" else _member(machine, lineage(machine, value.of), value, name)
    if isinstance(value, Class):
        return value.name if name == "__name__" else _member(machine, lineage(machine, value), value, name)
    if isinstance(value, Super):
        return _member(machine, lineage(machine, value.owner)[1:], value.receiver, name)
    if name == "value" and isinstance(value, int | float | str):
        # Only the member of an enum has this attribute, and a member is held as its value.
        return value
    return MISSING


def lineage(machine: Machine, start: Class) -> list[Class]:
    found: dict[Class, None] = {}
    waiting: list[Value] = [start]
    while waiting:
        machine.spend()
        one = torch_api.as_class(force(machine, waiting.pop()))
        if isinstance(one, Class) and one not in found:
            found[one] = None
            waiting += reversed(one.bases)
    return list(found)


def _member(machine: Machine, classes: list[Class], receiver: Value, name: str) -> Value:
    member = next((one.attributes[name] for one in classes if name in one.attributes), MISSING)
    binding = member.binding if isinstance(member, Function) else "" if torch_api.is_method(member) else "staticmethod"
    if isinstance(receiver, Instance) and isinstance(member, str):
        receiver.overridable += 1
    if binding == "classmethod":
        return Partial(member, Arguments([receiver.of if isinstance(receiver, Instance) else receiver]))
    if binding == "staticmethod" or not isinstance(receiver, Instance):
        return member
    if binding == "property":
        return calls.call(machine, member, Arguments([receiver]))
    return Partial(member, Arguments([receiver]))


def set_attribute(machine: Machine, target: Value, name: str, value: Value) -> None:
    if isinstance(target, Function | Class | Instance):
        machine.store(target.attributes, name, value)
