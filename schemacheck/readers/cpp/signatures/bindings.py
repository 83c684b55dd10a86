"""What the reader of bindings hands over: the calls whose meaning lies in a C++ function's signature."""

from __future__ import annotations

from collections.abc import Sequence

import attrs

from schemacheck.library.conditions import Condition
from schemacheck.readers.cpp.language.tokens import Token
from schemacheck.readers.reading import Found


@attrs.frozen(kw_only=True)
class BindingCall:
    """A call such as `m.def("f", &f)`, with its macros expanded."""

    # The method's name: `def`, `impl`, `op`, `def_pickle` and so on. Its place says which C++ names are in scope.
    method: Token
    # All that stands between the brackets, the operator's name and the marks of conditionals included.
    arguments: Sequence[Token]
    # The file that is being compiled. The call itself may stand in a file that this one includes.
    compiled_path: str
    condition: Condition


@attrs.frozen(kw_only=True)
class BoundClass:
    """`class_<T>("ns", "Name")` or `m.class_<T>("Name")`."""

    # `ns.Name`
    name: str
    # The tokens of `T`.
    cpp_type: Sequence[Token]
    # The word `class_`.
    at: Token
    compiled_path: str


@attrs.frozen(kw_only=True)
class NamedBinding:
    """An operator or a method that is declared by name alone. A property or `def_pickle` gives two of these."""

    # The declaration as it stands if no schema can be inferred: `ns::op.overload` or `ns.Class::method`.
    found: Found
    # The spelling of its gap in that case. The function's signature is added to it.
    spelling: str
    call: BindingCall
    # The class, if this is a method.
    owner: BoundClass | None = None


@attrs.frozen(kw_only=True)
class KernelBinding:
    """`m.impl(name, ...)`, or a function given beside a written schema."""

    # `ns::name.overload`, or empty if the name is computed.
    op: str
    line: int
    # The dispatch key of the `TORCH_LIBRARY_IMPL` block, if there is one.
    key: str = ""
    call: BindingCall


@attrs.define
class Bindings:
    """All of one side's. They are read together, because a function may take a class that another file binds."""

    named: list[NamedBinding] = attrs.Factory(list)
    classes: list[BoundClass] = attrs.Factory(list)
    kernels: list[KernelBinding] = attrs.Factory(list)
