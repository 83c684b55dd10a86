"""A Python function that is registered as an operator's kernel, real or fake."""

from __future__ import annotations

import enum

from msgspec import Struct

from schemacheck.library.places import Location
from schemacheck.library.uses.use import Use


class Passing(enum.Enum):
    """How a Python parameter takes its value."""

    POSITIONAL_ONLY = enum.auto()
    POSITIONAL_OR_KEYWORD = enum.auto()
    KEYWORD_ONLY = enum.auto()
    EXTRA_POSITIONALS = enum.auto()  # *args
    EXTRA_KEYWORDS = enum.auto()  # **kwargs


class Parameter(Struct, frozen=True, cache_hash=True):
    name: str
    passing: Passing
    has_default: bool = False


class PythonKernel(Use, frozen=True, kw_only=True):
    """Where the function could not be followed, `unchecked` says why and the other fields are empty."""

    # The `def` or the `lambda`.
    function_at: Location | None = None
    function_name: str = ""
    # The dispatch key or device, such as "CUDA", or "fake". Empty if it serves all, or is not known.
    key: str = ""
    # Those that the dispatcher fills. A bound `self`, and what `functools.partial` gave by position, are left out.
    parameters: tuple[Parameter, ...] = ()
    # Registered with `with_keyset=True`, so the first parameter takes the dispatch keys.
    takes_keyset: bool = False
    # If every `return` is a tuple written out, the length of each. Otherwise empty.
    returned_lengths: tuple[int, ...] = ()
