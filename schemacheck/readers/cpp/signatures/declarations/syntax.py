"""Types, expressions and declarations as they are written, before any name in them is looked up."""

from __future__ import annotations

from msgspec import Struct


class NamePart(Struct, frozen=True):
    word: str
    # The template arguments, or None if there are no angle brackets.
    arguments: tuple[Syntax, ...] | None = None


class Name(Struct, frozen=True):
    """The name of a type or a value, such as `std::vector<int>`. After a leading `::`, the first word is empty."""

    parts: tuple[NamePart, ...]

    def __str__(self) -> str:
        return "::".join(part.word for part in self.parts)


class Literal(Struct, frozen=True):
    """A number, a string or a truth value, as it is spelt."""

    text: str


class Compound(Struct, frozen=True):
    """An operator with its operands. Types use `*`, `&` and `DECLTYPE`; expressions use C++'s own and those below."""

    operator: str
    operands: tuple[Syntax, ...] = ()


# `f(a, b)` has the operands f, a and b. So has `T{a, b}`, whose operator is BRACES.
CALL, BRACES = "()", "{}"
# `{a, b}` with no type before it.
LIST = "{,}"
# The operands are the type and the value.
CAST = "cast"
# Adjacent string literals.
CONCATENATION = '""'
DECLTYPE = "decltype"
AUTO = Compound("auto")
# Anything else. It can be part of a declaration that is otherwise understood.
UNREAD = Compound("unread")


class ParameterSyntax(Struct, frozen=True):
    type: Syntax
    name: str
    # The parameter as it is written, less its default.
    text: str


class FunctionSyntax(Struct, frozen=True):
    """A function's type, or a lambda."""

    # None if their number is not fixed, as with `...`.
    parameters: tuple[ParameterSyntax, ...] | None
    result: Syntax
    # Where the result is `AUTO`, what each `return` gives. None if the body was not read.
    returned: tuple[Syntax, ...] | None = None
    # The names that such a body declares.
    local_names: frozenset[str] = frozenset()


Syntax = Name | Literal | Compound | FunctionSyntax


class TemplateParameter(Struct, frozen=True):
    name: str
    default: Syntax | None = None
    is_pack: bool = False


class Declared(Struct, frozen=True):
    """One name that a statement declares."""

    # One of the kinds below.
    kind: str
    name: str
    # The `a::b` of a definition such as `void a::b::f() {}`.
    qualifier: tuple[str, ...] = ()
    type: Syntax = UNREAD
    # A variable's initializer.
    value: Syntax | None = None
    template: tuple[TemplateParameter, ...] | None = None
    bases: tuple[Syntax, ...] = ()
    is_static: bool = False
    is_constant: bool = False


FUNCTION, VARIABLE, ALIAS, CLASS = "function", "variable", "alias", "class"
# `using a::b;` and `namespace b = a;`. The type is the name on the other side.
IMPORT = "import"
# `template <> struct A<int>`
SPECIALIZATION = "specialization"


def plain_name(text: str) -> Name:
    """A name that has no template arguments."""
    return Name(tuple(NamePart(word.strip()) for word in text.split("::")))
