"""What a name or an attribute stands for. Another file is read only when `force` needs a value from it."""

from __future__ import annotations

import ast
import builtins
import posixpath
from functools import partial

from msgspec import Struct

from schemacheck.readers.python.interpreter.guards import CERTAIN, UNSURE, Guard, both
from schemacheck.readers.python.interpreter.machine import ImportKey, Machine
from schemacheck.readers.python.interpreter.operations import containers, numeric
from schemacheck.readers.python.interpreter.operations.inheritance import in_pythons_order
from schemacheck.readers.python.interpreter.syntax import statements
from schemacheck.readers.python.interpreter.values import (
    MISSING,
    Arguments,
    Binding,
    Case,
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
    is_put_off,
    mapped,
    one_of,
    put_off,
    unknown,
)

_BUILTINS = {name: Imported("builtins", (name,)) for name in vars(builtins) if not name.startswith("_")}


class _Ancestor(Struct, frozen=True):
    value: Value
    # The class that names it as a base.
    subclass: Class | None


def look_up(machine: Machine, scope: Scope, name: str) -> Value:
    home = scope.outer_homes.get(name, scope)
    while name not in home.names and home.parent:
        home = home.parent
    if name in home.names:
        return _global(machine, home, name) if home.star_imports else home.names[name]
    if name in home.waiting:
        return _global(machine, home, name)
    # Asking each star import for each builtin would read many files, so only a wrapper's name is asked for.
    may_be_hidden = name in home.source.words and not machine.reads_as_earlier
    if name in _BUILTINS and not may_be_hidden:
        return _BUILTINS[name]
    value = _global(machine, home, name)
    if value is not MISSING:
        return value
    if name in _BUILTINS:
        return _BUILTINS[name]
    for star in home.star_imports:
        guess = Imported(star.module.module, (name,))
        if machine.host.is_modelled(guess):
            return guess
    return Unknown(name)


def _global(machine: Machine, module: Scope, name: str) -> Value:
    """A name of a module, which the module may have bound itself or got through `import *`. MISSING if neither."""
    if name in module.waiting and name not in module.names:
        with machine.isolated():
            statements.run_module(machine, module, ast.Module([module.waiting[name]], []))
    own = module.names.get(name, MISSING)
    is_module = isinstance(own, Imported) and not own.names
    if own is not MISSING and (is_module or machine.host.is_modelled(own) or machine.reads_as_earlier):
        return own
    found = []
    for star in reversed(module.star_imports):
        if own is not MISSING and name not in star.earlier_names:
            break
        machine.spend()
        value = _import(machine, _inside(star.module, name))
        if value is MISSING:
            continue
        if machine.reads_as_earlier:
            return value
        guard = _when_exported(machine, star.module, name)
        if guard is not None:
            found.append(Case(both(star.guard, guard), value))
            if found[-1].guard is CERTAIN:
                return one_of(found)
    return one_of([*found, Case(UNSURE, own)])


def _when_exported(machine: Machine, module: Imported, name: str) -> Guard | None:
    """When `import *` takes a name that the module has. None if it never does."""
    if name == "__all__":
        return None
    listed = _import(machine, _inside(module, "__all__"))
    if listed is MISSING:
        return None if name.startswith("_") else CERTAIN
    members = containers.members(machine, listed)
    machine.spend(len(members.values) // 16)
    if name in members.values:
        return members.guards.get(name, CERTAIN)
    if members.rest is None and all(isinstance(member, str) for member in members.values):
        return None
    return UNSURE


def _inside(owner: Imported, name: str) -> Imported:
    return Imported(owner.module, (*owner.names, name), owner.importer)


def module_named(machine: Machine, scope: Scope, module: str, level: int) -> Imported:
    """The module of an import statement. `level` counts its leading dots."""
    importer = scope.source.path
    if not level:
        return Imported(module, (), importer)
    folder = importer
    for _ in range(level):
        folder = posixpath.dirname(folder)
    place = posixpath.join(folder, *module.split(".")).rstrip("/")
    if place.partition("/")[0] == machine.host.package:
        return Imported(place.replace("/", "."), (), importer)
    return Imported(f"/{place}", (), importer)


def force(machine: Machine, value: Value) -> Value:
    if type(value) is Imported:
        found = _import(machine, value)
        if found is MISSING:
            found = machine.host.constant(value)
        if found is MISSING:
            found = numeric.NAMED_NUMBERS.get(value.dotted, value)
        return found
    if type(value) is Unknown and value.work_out:
        if value.result is MISSING:
            # Set first, so that a value that depends on itself comes to an end.
            value.result = Unknown(value.operation, value.parts, from_caller=value.from_caller)
            with machine.isolated():
                value.result = force(machine, value.work_out())
        return value.result
    if type(value) is Choice:
        return mapped(value, partial(force, machine))
    return value


def _import(machine: Machine, name: Imported) -> Value:
    """The value of an imported name, or MISSING if no file of the tree has it."""
    if not name.names or machine.host.is_modelled(name):
        return MISSING
    key = ImportKey(name, name.importer.rpartition("/")[0], machine.project.sys_path_words(name.importer))
    if key not in machine.imports:
        # Marked first, so that files that import the name from each other come to an end.
        machine.imports[key] = MISSING
        with machine.isolated():
            for place in machine.project.places(name.module, name.importer):
                value = _find_in(machine, place, name.names)
                if value is not MISSING:
                    machine.imports[key] = value
                    break
    return machine.imports[key]


def _find_in(machine: Machine, place: str, names: tuple[str, ...]) -> Value:
    """`a.b.c` in a module or a package. Each name may be a submodule or a global."""
    machine.spend()
    first, others = names[0], names[1:]
    submodule = machine.project.child(place, first)
    if submodule is not None and others:
        value = _find_in(machine, submodule, others)
        if value is not MISSING:
            return value
    value = force(machine, _global_of(machine, place, first))
    if submodule is not None and (value is MISSING or isinstance(value, Imported)):
        return MISSING if others else Imported(f"/{submodule}")
    if value is MISSING:
        return MISSING
    for name in others:
        value = force(machine, attribute(machine, value, name))
    return value


def _global_of(machine: Machine, place: str, name: str) -> Value:
    path = machine.project.file_of(place)
    if path is None:
        return MISSING
    source = machine.source(path)
    if not source.text.may_hold(name):
        return MISSING
    if path not in machine.modules:
        source.text.is_imported = True
        machine.modules[path] = Scope(source, is_entry=True, waiting=source.text.outline.waiting)
        statements.run_module(machine, machine.modules[path], source.text.outline.to_run)
    module = machine.modules[path]
    value = _global(machine, module, name)
    is_computed = value is MISSING and "__getattr__" in module.names and not machine.reads_as_earlier
    if is_computed and not name.startswith("__") and machine.project.child(place, name) is None:
        return machine.call(module.names["__getattr__"], Arguments([name]))
    return value


def attribute(machine: Machine, value: Value, name: str) -> Value:
    if isinstance(value, Imported):
        modelled = machine.host.object_named(value)
        if modelled is MISSING:
            member = _inside(value, name)
            return machine.patched.get(member.dotted, member)
        value = modelled
    if isinstance(value, Choice):
        # None has no attributes, so that option is the one that the code has ruled out.
        return mapped(value, lambda option: MISSING if option is None else attribute(machine, option, name))
    if is_put_off(value):
        return put_off(f".{name}", [value], lambda: attribute(machine, force(machine, value), name))
    found = _known_attribute(machine, value, name)
    if found is not MISSING:
        return found
    missing = unknown(f".{name}", value)
    missing.from_caller |= isinstance(value, Instance) and value.is_sample
    return missing


def _known_attribute(machine: Machine, value: Value, name: str) -> Value:
    if isinstance(value, (Function, Instance)) and name in value.attributes:
        return value.attributes[name]
    if isinstance(value, Function):
        if name == "__name__":
            return value.name or "<lambda>"
        return value if name == "__call__" else machine.host.function_attribute(value, name)
    if isinstance(value, Instance):
        if name == "__class__":
            return value.of
        return _class_member(machine, lineage(machine, value.of), value, name)
    if isinstance(value, Class):
        if name == "__name__":
            return value.name
        return _class_member(machine, lineage(machine, value), value, name)
    if isinstance(value, Super):
        return _class_member(machine, _classes_after(machine, value), value.receiver, name)
    if name == "value" and isinstance(value, (int, float, str)):
        # Only the member of an enum has this attribute, and a member is held as its value.
        return value
    return MISSING


def lineage(machine: Machine, start: Class) -> list[Class]:
    """A class and those of its ancestors that are known, in the order in which Python searches them."""
    bases_of: dict[Class, list[Class]] = {}
    waiting: list[_Ancestor] = [_Ancestor(start, subclass=None)]
    while waiting:
        machine.spend()
        named = waiting.pop()
        ancestor = machine.host.as_class(force(machine, named.value))
        if not isinstance(ancestor, Class):
            continue
        if named.subclass is not None:
            bases_of[named.subclass].append(ancestor)
        if ancestor not in bases_of:
            bases_of[ancestor] = []
            waiting += [_Ancestor(base, subclass=ancestor) for base in reversed(ancestor.bases)]
    # With no shared base, the order in which they were met is Python's.
    has_shared_base = sum(map(len, bases_of.values())) >= len(bases_of)
    if has_shared_base and not machine.reads_as_earlier:
        return in_pythons_order(machine, start, bases_of)
    return list(bases_of)


def _classes_after(machine: Machine, proxy: Super) -> list[Class]:
    """Where `super()` looks. In a mixin, that includes the other bases of the object's class."""
    receiver = proxy.receiver.of if isinstance(proxy.receiver, Instance) else proxy.receiver
    if isinstance(receiver, Class) and receiver is not proxy.owner and not machine.reads_as_earlier:
        classes = lineage(machine, receiver)
        if proxy.owner in classes:
            return classes[classes.index(proxy.owner) + 1 :]
    return lineage(machine, proxy.owner)[1:]


def _class_member(machine: Machine, classes: list[Class], receiver: Value, name: str) -> Value:
    """An attribute of the first class that has it, bound to the instance or class through which it was reached."""
    member = next((owner.attributes[name] for owner in classes if name in owner.attributes), MISSING)
    binding = _binding_of(machine, member)
    if not isinstance(receiver, Instance):
        return Partial(member, Arguments([receiver])) if binding is Binding.CLASS else member
    if isinstance(member, str):
        receiver.class_strings_read += 1
    if binding is Binding.STATIC:
        return member
    if binding is Binding.CLASS:
        return Partial(member, Arguments([receiver.of]))
    if binding is Binding.PROPERTY:
        return machine.call(member, Arguments([receiver]))
    return Partial(member, Arguments([receiver]))


def _binding_of(machine: Machine, member: Value) -> Binding:
    if isinstance(member, Function):
        return member.binding
    return Binding.INSTANCE if machine.host.is_method(member) else Binding.STATIC
