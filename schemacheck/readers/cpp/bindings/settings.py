"""What one reading of a side looks for."""

from __future__ import annotations

from msgspec import Struct


class Settings(Struct, frozen=True):
    # The macros that expand to a declaration, and those that expand to a block of kernels.
    declaring_macros: frozenset[str]
    kernel_macros: frozenset[str]
    wants_kernels: bool
    # Leave unresolved just what the first release did, and spell it alike. Its snapshots hold digests of those
    # spellings, which must still match. Every difference between the two ways to read tests this flag.
    as_first_release: bool
