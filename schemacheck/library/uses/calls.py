"""A call to an operator in Python source, such as `torch.ops.ns.f(x, k=1)`."""

from __future__ import annotations

import attrs

from schemacheck.library.uses.use import Use
from schemacheck.schema.binding import Call


@attrs.frozen(kw_only=True)
class CallSite(Use):
    # The call on one line.
    text: str
    arguments: Call
    # True for `.default(...)` too. Otherwise torch tries each overload.
    names_overload: bool = False
    # Other names in its namespace that a `hasattr` above it asks for. If one is missing, the call never runs.
    needs: tuple[str, ...] = ()


class OperatorReference(CallSite):
    """Names an operator and does not call it, as a back end's table does. Its `arguments` fit any schema."""

    __slots__ = ()


class UnreadFile(Use):
    """Stands for the calls in a file that does not parse. `unchecked` says what is wrong with it."""

    __slots__ = ()
