"""The rule for a new or widened overload that accepts calls which went to a sibling."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache

from schemacheck.rules.calls import Call, accepts, calls_passing, make_call, show_call
from schemacheck.rules.findings import Change
from schemacheck.schema.values import Signature
from schemacheck.sources.side import Declaration

# Each newcomer is tried against this many siblings, so that thousands of overloads of one name take linear time.
MOST_SIBLINGS = 100
_MOST_VARIED = 12


@lru_cache(maxsize=1024)
def _usual_calls(signature: Signature) -> list[Call]:
    """The shortest call, and those that also pass one more of the arguments."""
    calls = [make_call(signature)]
    for argument in signature.arguments[:_MOST_VARIED]:
        if argument.default is not None:
            calls.append(next(calls_passing(signature, argument)))
    calls.append(make_call(signature, len(signature.arguments)))
    return [call for call in dict.fromkeys(calls) if accepts(signature, call)]


def _registered_later(newcomer: Declaration, sibling: Declaration) -> bool:
    """Only one source file tells the order of registration. A snapshot is sorted."""
    same_file = newcomer.origin.is_source and newcomer.origin == sibling.origin
    return same_file and (newcomer.line or 0) > (sibling.line or 0)


def captures(
    newcomer: Declaration, was: Sequence[Declaration], siblings: Sequence[tuple[Declaration, Declaration]]
) -> Iterator[tuple[Change, Declaration, str | None]]:
    """`was` is the newcomer in the baseline, if it is there, and `siblings` are pairs of old and new declarations."""
    signature = newcomer.signature
    for old, new in siblings[:MOST_SIBLINGS]:
        if old.name == newcomer.name or _registered_later(newcomer, new):
            continue
        for call in _usual_calls(old.signature):
            if accepts(signature, call) and all(accepts(earlier.signature, call) is False for earlier in was):
                message = (
                    f"This overload {'now also' if was else 'is new, and'} accepts calls that went to `{old.name}`."
                )
                code = show_call(newcomer.name, call, exact=False)
                example = code and f"{code}  # now runs this overload, if it is registered first"
                yield Change("overload-captures", None, message, old.name), old, example
                return
