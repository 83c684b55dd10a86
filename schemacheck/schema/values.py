"""A schema as frozen values. They keep all that was written, also what PyTorch's own parser drops."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import attrs

LIST, OPTIONAL, TUPLE = "[]", "?", "()"
ENUMS = frozenset({"ScalarType", "Layout", "MemoryFormat"})
CLASS_PREFIX = "__torch__.torch.classes."
WILDCARD = "*"


@attrs.frozen
class Alias:
    """An alias annotation, or mark. A bare `!` writes to a fresh set, named `$0`, `$1` and so on."""

    before: frozenset[str]
    after: frozenset[str]
    write: bool

    @property
    def fresh(self) -> bool:
        return any(name.startswith("$") for name in self.before)


@attrs.frozen(cache_hash=True)
class Type:
    """A named type, or a compound of `args`: a list, an optional, a tuple, `Dict`, `Union`, `Future` and the like.

    An optional never holds the mark itself: `Tensor(a!)?` is an optional of a marked tensor.
    """

    name: str
    args: tuple[Type, ...] = ()
    alias: Alias | None = None
    size: int | None = None

    @property
    def required(self) -> Type:
        """This type less an outer `?`."""
        return self.args[0] if self.name == OPTIONAL else self

    @property
    def list_size(self) -> int | None:
        """The N of `int[N]` or `int[N]?`."""
        return self.required.size

    def walk(self) -> Iterator[Type]:
        """Every part, in the order in which its mark would be written."""
        for arg in self.args:
            yield from arg.walk()
        yield self

    def map(self, change: Callable[[Type], Type]) -> Type:
        """Rebuild from the inside out."""
        if not self.args:
            return change(self)
        return change(Type(self.name, tuple(arg.map(change) for arg in self.args), self.alias, self.size))


@attrs.frozen
class Default:
    """A default value. Kind counts as well as value: 1, 1.0 and True are three different defaults.

    Kinds are none, bool, int, float, nan, complex, str, device, list (a tuple of defaults) and repeat: the one
    element that PyTorch prints for a list of equal ones, whose length is then lost.
    """

    kind: str
    value: object
    written: str = attrs.field(default="", eq=False)


@attrs.frozen
class Argument:
    """An argument or a return. A return's name may be empty."""

    name: str
    type: Type
    default: Default | None = None
    keyword_only: bool = False


@attrs.frozen(cache_hash=True)
class Signature:
    """A parsed schema. `str(signature)` parses back to an equal one."""

    name: str
    overload: str
    arguments: tuple[Argument, ...]
    returns: tuple[Argument, ...]
    more_arguments: bool = False
    more_returns: bool = False

    def __str__(self) -> str:
        from schemacheck.schema.printer import show_signature

        return show_signature(self)


def marked(type_: Type, alias: Alias | None) -> Type:
    if alias is None:
        return type_
    if type_.name == OPTIONAL:
        return Type(OPTIONAL, (marked(type_.required, alias),))
    return Type(type_.name, type_.args, alias, type_.size)


def full_name(signature: Signature) -> str:
    return f"{signature.name}.{signature.overload}" if signature.overload else signature.name


def operator_name(signature: Signature) -> str:
    """The name that reports and patterns use. A method is `ns.Class::method`, after its first argument."""
    if "::" not in signature.name and signature.arguments:
        first = signature.arguments[0].type.name
        if first.startswith(CLASS_PREFIX):
            return f"{first.removeprefix(CLASS_PREFIX)}::{full_name(signature)}"
    return full_name(signature)


def map_arguments(signature: Signature, change: Callable[[Argument], Argument]) -> Signature:
    """Change the arguments and then the returns, in order."""
    arguments = tuple(map(change, signature.arguments))
    return attrs.evolve(signature, arguments=arguments, returns=tuple(map(change, signature.returns)))


def map_types(signature: Signature, change: Callable[[Type], Type]) -> Signature:
    return map_arguments(signature, lambda a: Argument(a.name, a.type.map(change), a.default, a.keyword_only))
