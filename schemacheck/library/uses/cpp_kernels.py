"""A C++ function that is registered as an operator's kernel."""

from __future__ import annotations

import enum

from msgspec import Struct

from schemacheck.library.places import Location
from schemacheck.library.uses.use import Use
from schemacheck.schema.values import Type


class Boxing(enum.Enum):
    """How a kernel gets its arguments, which decides what torch holds it to."""

    # As C++ parameters. On loading, torch compares their types with the schema's.
    UNBOXED = enum.auto()
    # Through the stable ABI's `TORCH_BOX`, which compares only how many there are, and on each call.
    STABLE = enum.auto()
    # On a stack, so that it fits any schema.
    BOXED = enum.auto()


class KernelParameter(Struct, frozen=True, cache_hash=True):
    # Empty if it has none.
    name: str
    # As it is written, such as `const at::Tensor& x`.
    text: str
    # What torch infers from its C++ type, or None if that is not known.
    type: Type | None


class KernelSignature(Struct, frozen=True):
    # Those that the schema should have, so less a first `DispatchKeySet`.
    parameters: tuple[KernelParameter, ...]
    # None if not even their number is known.
    returns: tuple[Type | None, ...] | None
    # The C++ type that it returns.
    result_text: str
    takes_keyset: bool
    # It takes a `SymInt` in some form. Torch then lets none of its `int64_t` stand for one.
    is_symbolic: bool


class CppKernel(Use, frozen=True, kw_only=True):
    function_name: str = ""
    # None for a lambda, and where the function is not found.
    function_at: Location | None = None
    # The dispatch key, such as "CUDA". Empty if it serves all, or is not known.
    key: str = ""
    boxing: Boxing = Boxing.UNBOXED
    # None where the function is boxed or could not be followed.
    signature: KernelSignature | None = None
