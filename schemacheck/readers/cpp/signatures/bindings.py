"""What the reader of bindings hands over: the calls whose meaning lies in a C++ function's signature.

All of it is plain data, so it can be kept in the cache.
"""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct, field

from schemacheck.library.conditions import Condition
from schemacheck.readers.cpp.language.brackets import split_arguments
from schemacheck.readers.cpp.language.budget import Budget
from schemacheck.readers.cpp.language.logic import both
from schemacheck.readers.cpp.language.tokens import Token
from schemacheck.readers.cpp.language.variants import variants
from schemacheck.readers.cpp.signatures.declarations.text import text_of
from schemacheck.readers.reading import Found


class Arm(Struct, frozen=True):
    """A call's arguments as some builds see them, with their macros expanded."""

    arguments: tuple[str, ...]
    condition: Condition


class BindingCall(Struct, frozen=True):
    """A call such as `m.def("f", &f)`."""

    # `def`, `impl`, `op`, `def_pickle` and so on.
    method: str
    # Where the method is named. That says which C++ names are in scope.
    path: str
    offset: int
    # There are several where an `#if` stands among the arguments, and none if there would be too many.
    arms: tuple[Arm, ...]
    # The file that is being compiled. The call itself may stand in a file that this one includes.
    compiled_path: str
    condition: Condition


def binding_call(method: Token, arguments: Sequence[Token], compiled_path: str, condition: Condition) -> BindingCall:
    arms = []
    for build in variants(list(arguments), Budget()) or ():
        if not condition.excludes(build.condition):
            arms.append(Arm(tuple(map(text_of, split_arguments(build.tokens))), both(condition, build.condition)))
    return BindingCall(method.text, method.path, method.offset, tuple(arms), compiled_path, condition)


class BoundClass(Struct, frozen=True):
    """`class_<T>("ns", "Name")` or `m.class_<T>("Name")`."""

    # `ns.Name`
    name: str
    # The text of `T`.
    cpp_type: str
    # Where the word `class_` stands.
    path: str
    offset: int
    compiled_path: str


def bound_class(name: str, cpp_type: Sequence[Token], at: Token, compiled_path: str) -> BoundClass:
    return BoundClass(name, text_of(cpp_type), at.path, at.offset, compiled_path)


class NamedBinding(Struct, frozen=True):
    """An operator or a method that is declared by name alone. A property or `def_pickle` gives two of these."""

    # The declaration as it stands if no schema can be inferred: `ns::op.overload` or `ns.Class::method`.
    found: Found
    # The spelling of its gap in that case. The function's signature is added to it.
    spelling: str
    call: BindingCall
    # The class, if this is a method.
    owner: BoundClass | None = None


class KernelBinding(Struct, frozen=True):
    """`m.impl(name, ...)`, or a function given beside a written schema."""

    # `ns::name.overload`, or empty if the name is computed.
    op: str
    line: int
    call: BindingCall
    # The dispatch key of the `TORCH_LIBRARY_IMPL` block, if there is one.
    key: str = ""


class Bindings(Struct):
    """All of one side's. They are read together, because a function may take a class that another file binds."""

    named: list[NamedBinding] = field(default_factory=list)
    classes: list[BoundClass] = field(default_factory=list)
    kernels: list[KernelBinding] = field(default_factory=list)
