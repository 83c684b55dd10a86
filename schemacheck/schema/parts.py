"""The parts of a schema, as frozen values. They keep all that was written, also what PyTorch's own parser drops."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import attrs

# The names of the compound types that are written with punctuation.
LIST, OPTIONAL, TUPLE = "[]", "?", "()"
# The names of those that are written with brackets, as in `Future(t)`.
GENERICS = ("Dict", "Union", "Future", "Await", "RRef")
ENUMS = frozenset({"ScalarType", "Layout", "MemoryFormat"})
CLASS_PREFIX = "__torch__.torch.classes."
# The alias set that may be any other.
WILDCARD = "*"


@attrs.frozen
class Alias:
    """An alias annotation, or mark, such as `(a! -> a|b)`: the sets before and after the call, and the `!`."""

    before: frozenset[str]
    after: frozenset[str]
    write: bool

    @property
    def fresh(self) -> bool:
        """Whether it comes from a bare `!`, which writes to a set of its own. Those are named `$0`, `$1` and so on."""
        return any(name.startswith("$") for name in self.before)


@attrs.frozen(cache_hash=True)
class Type:
    """A named type, or a compound of `args`: a list, an optional, a tuple, `Dict`, `Union`, `Future` and the like.

    An optional never holds the mark itself: `Tensor(a!)?` is an optional of a marked tensor.
    """

    name: str
    args: tuple[Type, ...] = ()
    alias: Alias | None = None
    # The N of a list `T[N]`.
    size: int | None = None

    @property
    def required(self) -> Type:
        """This type less an outer `?`."""
        return self.args[0] if self.name == OPTIONAL else self

    @property
    def list_size(self) -> int | None:
        """The N of `T[N]` or `T[N]?`."""
        return self.required.size

    def walk(self) -> Iterator[Type]:
        """Every part, in the order in which its mark would be written."""
        for arg in self.args:
            yield from arg.walk()
        yield self

    def map(self, change: Callable[[Type], Type]) -> Type:
        """Change every part, from the inside out."""
        if not self.args:
            return change(self)
        args = tuple(arg.map(change) for arg in self.args)
        return change(Type(self.name, args, self.alias, self.size))


@attrs.frozen
class Default:
    """A default value. Kind counts as well as value: 1, 1.0 and True are three different defaults.

    The kinds are none, bool, int, float, nan, complex, str, device, list and repeat. A list's value is a tuple of
    defaults. A repeat's value is the one element that PyTorch prints for a list of equal ones, whose length is lost.
    """

    kind: str
    value: object
    # The author's spelling, such as `float16` for 5.
    written: str = attrs.field(default="", eq=False)
    # What torch registers in its place, where its parser misreads the spelling: 0 for `0x1F`, and 1 for `1E-5`.
    misread_as: Default | None = attrs.field(default=None, eq=False, repr=False)


@attrs.frozen
class Argument:
    """An argument or a return. A return's name may be empty."""

    name: str
    type: Type
    default: Default | None = None
    keyword_only: bool = False


def marked(type_: Type, alias: Alias | None) -> Type:
    """The type with this mark. With None, it keeps any mark that it has."""
    if alias is None:
        return type_
    if type_.name == OPTIONAL:
        return Type(OPTIONAL, (marked(type_.required, alias),))
    return Type(type_.name, type_.args, alias, type_.size)
