"""A call to an operator in Python source, such as `torch.ops.ns.f(x, k=1)`."""

from __future__ import annotations

from schemacheck.library.uses.use import Use
from schemacheck.schema.binding import Call


class CallSite(Use, frozen=True, kw_only=True):
    # The call on one line.
    text: str
    arguments: Call
    # True for `.default(...)` too. Otherwise torch tries each overload.
    names_overload: bool = False


class OperatorReference(CallSite, frozen=True):
    """Names an operator and does not call it, as a back end's table does. Its `arguments` fit any schema."""


class UnreadFile(Use, frozen=True):
    """Stands for the calls in a file that does not parse. `unchecked` says what is wrong with it."""
