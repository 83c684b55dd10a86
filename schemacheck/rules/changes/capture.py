"""The rule for a new or widened overload that accepts calls which went to a sibling."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from msgspec import Struct

from schemacheck.library.declarations import Declaration
from schemacheck.library.side import Side
from schemacheck.rules.change import Change
from schemacheck.rules.changes.calls import calls_passing, make_call, make_full_call, show_call, try_call
from schemacheck.rules.rule import KEYWORD, OFF, POSITIONAL, SCRIPT, WARNING, Rule
from schemacheck.schema.binding import Call, Fits, Refused
from schemacheck.schema.names import family
from schemacheck.schema.values import Signature

OVERLOAD_CAPTURES = Rule(
    id="overload-captures",
    summary="A new or widened overload accepts calls that went to a sibling.",
    why=(
        "A call that names no overload goes to the first one registered that accepts it, so it may silently run "
        "another kernel."
    ),
    callers=(POSITIONAL, KEYWORD, SCRIPT),
    fix="Register it after its sibling, or make sure that the two agree on such calls.",
    old="m::f.whole(Tensor x, int k) -> Tensor\nm::f.real(Tensor x, float k) -> Tensor",
    new="m::f.whole(Tensor x, Scalar k) -> Tensor\nm::f.real(Tensor x, float k) -> Tensor",
    default=WARNING,
    torch=OFF,
    departure="PyTorch looks at one overload at a time.",
)

RULES = (OVERLOAD_CAPTURES,)

# Pairs of overloads tried for one name: all of them up to 100 overloads, and in linear time for thousands.
_MOST_PAIRS = 10_000
_MOST_VARIED_ARGUMENTS = 12


class Capture(Struct, frozen=True):
    change: Change
    newcomer: Declaration
    # The newcomer's old self, or for a new overload the sibling whose calls it takes.
    shown_as_old: Declaration
    example: str | None


def captures(respelt: Sequence[Declaration], old: Side, new: Side) -> Iterator[Capture]:
    """`respelt` are the new side's declarations whose text the old side lacks."""
    newcomers = [declaration for declaration in respelt if _has_new_schema(declaration, old)]
    if not newcomers:
        return
    newcomers_in = Counter(family(newcomer.name) for newcomer in newcomers)
    ranks = {name: rank for rank, name in enumerate(new.operators) if family(name) in newcomers_in}
    siblings_in = defaultdict(list)
    for name in ranks:
        if name in old.operators and old.operators[name][0].known_signature is not None:
            siblings_in[family(name)].append(name)
    for newcomer in newcomers:
        most_siblings = 2 + _MOST_PAIRS // newcomers_in[family(newcomer.name)]
        earlier_selves = old.operators.get(newcomer.name, [])
        for name in siblings_in[family(newcomer.name)][:most_siblings]:
            is_order_known = newcomer.origin.in_order and newcomer.origin is new.operators[name][0].origin
            if name == newcomer.name or (is_order_known and ranks[name] < ranks[newcomer.name]):
                continue
            if capture := _capture(newcomer, earlier_selves, old.operators[name][0], is_order_known=is_order_known):
                yield capture
                break


def _has_new_schema(declaration: Declaration, old: Side) -> bool:
    if declaration.text is None:
        return False
    earlier_selves = old.operators.get(declaration.name, [])
    return all(earlier.text is not None and earlier.signature != declaration.signature for earlier in earlier_selves)


def _capture(
    newcomer: Declaration, earlier_selves: Sequence[Declaration], sibling: Declaration, *, is_order_known: bool
) -> Capture | None:
    call = _captured_call(newcomer.signature, earlier_selves, sibling.signature)
    if call is None:
        return None
    how, shown_as_old = "is new, and", sibling
    if earlier_selves:
        how, shown_as_old = "now also", earlier_selves[0]
    message = f"This overload {how} accepts calls that went to `{sibling.name}`."
    comment = "now runs this overload"
    if not is_order_known:
        comment += ", if it is registered first"
    example = show_call(newcomer.name, call, comment, names_overload=False)
    return Capture(Change(OVERLOAD_CAPTURES, None, message, values=sibling.name), newcomer, shown_as_old, example)


def _captured_call(newcomer: Signature, earlier_selves: Sequence[Declaration], sibling: Signature) -> Call | None:
    """A usual call to the sibling that the newcomer accepts, and did not accept before."""
    # A short cut: most newcomers are out variants, which need a keyword that their siblings do not have.
    needed = {argument.name for argument in newcomer.arguments if argument.keyword_only and argument.default is None}
    if needed - {argument.name for argument in sibling.arguments}:
        return None
    for call in _usual_calls(sibling):
        if not isinstance(try_call(newcomer, call), Fits):
            continue
        if all(isinstance(try_call(earlier.signature, call), Refused) for earlier in earlier_selves):
            return call
    return None


@lru_cache(maxsize=1024)
def _usual_calls(signature: Signature) -> list[Call]:
    """The shortest call, those that also pass one more of the arguments, and the longest."""
    calls = [make_call(signature)]
    for argument in signature.arguments[:_MOST_VARIED_ARGUMENTS]:
        if argument.default is not None:
            calls.append(next(calls_passing(signature, argument)))
    calls.append(make_full_call(signature))
    return [call for call in dict.fromkeys(calls) if isinstance(try_call(signature, call), Fits)]
