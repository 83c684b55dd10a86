"""Holds TorchScript code to schemas. The loader compiles the code, and picks any overload whose types fit."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from schemacheck.library.declarations import Declaration
from schemacheck.library.uses.models import CallValue, ResultUse, ScriptedOperator, Sites
from schemacheck.rules.problems.faults import Judgement
from schemacheck.rules.problems.models.misfits import (
    Misfit,
    PlacedMisfit,
    as_judgement,
    differs,
    fails_to_load,
    may_fail,
)
from schemacheck.rules.problems.models.saving_side import baseline_signatures, changed_defaults, counterpart
from schemacheck.rules.problems.models.script_matching import (
    UNKNOWN,
    Match,
    TypedCall,
    WrongType,
    fits,
    match,
    matches,
    result_type,
)
from schemacheck.rules.problems.models.script_typing import ScriptTypes, is_upgraded, signatures_for, types_of
from schemacheck.rules.problems.subject import Subject
from schemacheck.schema.binding import Refused
from schemacheck.schema.printer import show_type
from schemacheck.schema.subtyping import NONE, erase
from schemacheck.schema.values import LIST, TUPLE, Type

_NEVER_UNPACKED = ("Tensor", "int", "float", "complex", "bool", "Scalar", NONE.name)


def check_scripted(use: ScriptedOperator, declarations: Sequence[Declaration], subject: Subject) -> Judgement:
    types = types_of(use.script, subject.declared)
    signatures = signatures_for(use.op, declarations, use.script, subject.declared)
    upgraded = is_upgraded(use.op, use.script)
    # An upgrader keeps the old meaning, whatever has become of the schema.
    saved_with = () if upgraded else tuple(baseline_signatures(use, subject))
    found = []
    for (typed, result_use), sites in _by_types(use, types).items():
        now = matches(signatures, typed)
        if not now:
            declaration, misfit = _refusal(typed, declarations)
            found.append(PlacedMisfit(misfit, sites, declaration))
            continue
        declaration = next((one for one in declarations if one.signature == now[0].signature), declarations[0])
        for misfit in _misfits(result_use, now, matches(saved_with, typed)):
            found.append(PlacedMisfit(misfit, sites, declaration))
    if found and upgraded and all(side.upgraders is None for side in subject.declared.sides):
        return Judgement(unchecked="it may fit an upgrader, and the schemas that were given record none")
    return as_judgement(use, found)


def _by_types(use: ScriptedOperator, types: ScriptTypes) -> dict[tuple[TypedCall, ResultUse], Sites]:
    """Thousands of calls on distinct values come down to a few on distinct types."""
    folded: dict[tuple[TypedCall, ResultUse], Sites] = {}
    for call, sites in use.calls:
        value = use.script.values[call.call]
        assert isinstance(value, CallValue)
        key = types.typed(value), call.result
        if key in folded:
            sites = folded[key] + sites
        folded[key] = sites
    return folded


def _refusal(call: TypedCall, declarations: Sequence[Declaration]) -> tuple[Declaration, Misfit]:
    """Explain the refusal by the overload that came nearest: the one that took the most arguments."""
    nearest, why = max(
        ((one, match(one.signature, call, converts=True)) for one in declarations),
        key=lambda attempt: _progress(attempt[0], attempt[1]),
    )
    assert not isinstance(why, Match)
    if isinstance(why, WrongType):
        cause: object = "type", why.argument.name, why.given
        clause = f"passes {_a(why.given)} for `{why.argument.name}`, which is `{show_type(why.argument.type)}`"
    else:
        cause = why.reason, why.names
        clause = why.describe()
    if len({one.name for one in declarations}) > 1:
        clause += ", and it fits no other overload"
    return nearest, fails_to_load(cause, clause)


def _progress(declaration: Declaration, why: Match | Refused | WrongType) -> tuple[int, int]:
    arguments = declaration.signature.arguments
    if isinstance(why, WrongType):
        return arguments.index(why.argument), 0
    # Right types in a wrong number are nearer than a wrong type in the first place. `out` variants are far.
    is_out_variant = any(one.keyword_only and one.default is None for one in arguments)
    if is_out_variant:
        return -1, 0
    return 0, 1


def _a(type_: Type) -> str:
    shown = show_type(type_.map(_with_unknown_as_any))
    article = "an" if shown[0] in "aeiouA" else "a"
    return f"{article} `{shown}`"


def _with_unknown_as_any(type_: Type) -> Type:
    return Type("Any") if type_ == UNKNOWN else type_


def _misfits(result_use: ResultUse, now: Sequence[Match], then: Sequence[Match]) -> list[Misfit]:
    """Where more than one overload may be picked, only what is wrong with every choice is certain."""
    by_choice = []
    for new in now:
        if not then:
            by_choice.append(list(_result_misfits(result_use, new, None)))
        for old in then:
            by_choice.append([*_argument_changes(old, new), *_result_misfits(result_use, new, old)])
    return min(by_choice, key=len)


def _argument_changes(old: Match, new: Match) -> Iterator[Misfit]:
    for was, now in zip(old.receivers, new.receivers, strict=False):
        earlier = counterpart(now, new.signature, old.signature)
        is_still_there = any(argument.name == was.name for argument in new.signature.arguments)
        if earlier is not was and (earlier is not None or is_still_there):
            yield differs(("slid", was.name, now.name), f"passes `{was.name}` by position, where `{now.name}` now is")
            break  # the arguments after it have moved for the same reason
    given_then = {argument.name for argument in old.receivers}
    given_now = {argument.name for argument in new.receivers}
    yield from changed_defaults(old.signature, given_then, new.signature, given_now)


def _result_misfits(result_use: ResultUse, new: Match, old: Match | None) -> Iterator[Misfit]:
    result = result_type(new.signature)
    returns = "nothing" if result == NONE else _a(result)
    if result_use.unpacked is not None:
        is_wrong_length = result.name == TUPLE and len(result.args) != result_use.unpacked
        if is_wrong_length or result.name in _NEVER_UNPACKED:
            clause = f"is unpacked into {result_use.unpacked}, and the schema returns {returns}"
            yield fails_to_load(("unpacked", result_use.unpacked, result), clause)
            return
    if result_use.returned_as is not None and not fits(result, erase(result_use.returned_as), converts=True):
        clause = f"is returned as {_a(result_use.returned_as)}, and the schema returns {returns}"
        yield fails_to_load(("returned", result), clause)
        return
    if old is None or not result_use.is_used:
        return
    expected = result_type(old.signature)
    if result_use.returned_as is not None or fits(result, expected, converts=True):
        return
    clause = f"was saved when it returned {_a(expected)}, and the schema returns {returns}"
    if expected.name == "Tensor" and result.name in (TUPLE, NONE.name):
        yield fails_to_load(("result", result), clause)
    elif not (result_use.unpacked is not None and {expected.name, result.name} == {TUPLE, LIST}):
        yield may_fail(("result", result), clause)
