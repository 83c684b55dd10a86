"""The rule for a new or widened overload that accepts calls which went to a sibling."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from schemacheck.library.declarations import Declaration
from schemacheck.library.side import Side
from schemacheck.rules.changes.calls import Call, accepts, calls_passing, make_call, show_call
from schemacheck.rules.findings import Change
from schemacheck.schema.names import family
from schemacheck.schema.values import Signature

# Pairs of overloads tried for one name: all of them up to 100 overloads, and in linear time for thousands.
_MOST_PAIRS = 10_000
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


def captures(
    newcomers: Sequence[Declaration], old: Side, new: Side
) -> Iterator[tuple[Change, Declaration, Declaration, str | None]]:
    """The change, the newcomer, what to show as its old schema, and a call."""
    newcomers = [d for d in newcomers if d.text and all(_differs(was, d) for was in old.operators.get(d.name, ()))]
    wanted = Counter(family(declaration.name) for declaration in newcomers)
    ranks = {name: rank for rank, name in enumerate(new.operators) if family(name) in wanted} if wanted else {}
    siblings = defaultdict(list)
    for name in ranks:
        if name in old.operators and (first := old.operators[name][0]).text and not first.parse_error():
            siblings[family(name)].append(name)
    for newcomer in newcomers:
        was = old.operators.get(newcomer.name, ())
        for name in siblings[family(newcomer.name)][: 2 + _MOST_PAIRS // wanted[family(newcomer.name)]]:
            known_order = newcomer.origin.in_order and newcomer.origin is new.operators[name][0].origin
            if name == newcomer.name or (known_order and ranks[name] < ranks[newcomer.name]):
                continue
            sibling = old.operators[name][0]
            if call := _captured(newcomer, was, sibling):
                message = f"This overload {'now also' if was else 'is new, and'} accepts calls that went to `{name}`."
                code = show_call(newcomer.name, call, exact=False)
                example = (
                    code and f"{code}  # now runs this overload{', if it is registered first' * (not known_order)}"
                )
                yield Change("overload-captures", None, message, name), newcomer, was[0] if was else sibling, example
                break


def _differs(was: Declaration, now: Declaration) -> bool:
    return was.text is not None and was.signature != now.signature


def _captured(newcomer: Declaration, was: Sequence[Declaration], sibling: Declaration) -> Call | None:
    signature = newcomer.signature
    # Most newcomers are out variants, which need a keyword that their siblings do not have.
    needed = {argument.name for argument in signature.arguments if argument.keyword_only and argument.default is None}
    if needed - {argument.name for argument in sibling.signature.arguments}:
        return None
    for call in _usual_calls(sibling.signature):
        if accepts(signature, call) and all(accepts(earlier.signature, call) is False for earlier in was):
            return call
    return None
