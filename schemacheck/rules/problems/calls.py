"""Holds a call in Python source to the overloads that it can reach."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from schemacheck.library.declarations import Declaration
from schemacheck.library.uses.calls import CallSite
from schemacheck.rules.problems.faults import FITS, Fault, Judgement
from schemacheck.rules.problems.kind import UseKind
from schemacheck.rules.problems.subject import Subject
from schemacheck.rules.rule import problem_rule
from schemacheck.schema.binding import Reason, Refused, bind
from schemacheck.schema.marks import is_out
from schemacheck.schema.names import namespace_of
from schemacheck.schema.printer import show_type
from schemacheck.schema.values import Signature, all_types
from schemacheck.wording import format_count, format_names

CALL_MISMATCH = problem_rule(
    id="call-mismatch",
    summary="No overload accepts a call.",
    why="The call passes too many or too few arguments, a keyword that the schema does not have, or a literal of the "
    "wrong type. It raises as soon as it runs. In a saved model, the node fails when it is loaded or run.",
    fix="Bring the call up to date with the schema, or change the schema so that it accepts the call.",
    example='torch.library.define("m::f", "(Tensor x) -> Tensor")\n\ntorch.ops.m.f(x, fast=True)',
    example_language="python",
)

# A call that only has a wrong literal is nearer to fitting than one with the wrong count, and so on.
_NEAREST_FIRST = (Reason.WRONG_TYPE, Reason.MISSING, Reason.GIVEN_TWICE, Reason.KEYWORD_ONLY_BY_POSITION)

# Tests make the same call many times.
_bind_once = lru_cache(maxsize=4096)(bind)


class _Attempt(NamedTuple):
    declaration: Declaration
    refusal: Refused


def check_call(call: CallSite, declarations: Sequence[Declaration], subject: Subject) -> Judgement:
    attempts = []
    for declaration in declarations:
        binding = _bind_once(declaration.signature, call.arguments)
        if not isinstance(binding, Refused):
            return FITS
        attempts.append(_Attempt(declaration, binding))
    doubt = _doubt_about_overloads(call, declarations, subject)
    if doubt is not None:
        return Judgement(unchecked=f"it does not fit, but {doubt}")
    nearest = min(attempts, key=lambda attempt: _distance(attempt, call))
    overload_count = len({declaration.name for declaration in declarations})
    return Judgement((_fault(call, nearest, overload_count),))


def _doubt_about_overloads(call: CallSite, declarations: Sequence[Declaration], subject: Subject) -> str | None:
    """Why the call may be meant for an overload that another library declares."""
    if call.names_overload:
        return None
    if not subject.knows_namespace(namespace_of(call.op)):
        return "PyTorch may declare other overloads"
    declared = {declaration.name for declaration in declarations}
    if any(earlier.name not in declared for earlier in subject.declared_earlier.of_family(call.op)):
        return None
    # Back ends often add only the `out` forms of another library's operators.
    if all(_is_unasked_out_form(one.signature, call) for one in declarations):
        return "only `out` overloads are declared here"
    return None


def _is_unasked_out_form(signature: Signature, call: CallSite) -> bool:
    outs = {argument.name for argument in signature.arguments if is_out(argument)}
    return bool(outs) and outs.isdisjoint(name for name, _ in call.arguments.keywords)


def _distance(attempt: _Attempt, call: CallSite) -> tuple[bool, bool, int, int, str]:
    signature, refusal = attempt.declaration.signature, attempt.refusal
    # PyTorch has overloads on plain numbers for TorchScript's sake, which Python code hardly ever means.
    takes_no_tensor = not any(part.name == "Tensor" for part in all_types(signature))
    rank = len(_NEAREST_FIRST)
    if refusal.reason in _NEAREST_FIRST:
        rank = _NEAREST_FIRST.index(refusal.reason)
    return takes_no_tensor, _is_unasked_out_form(signature, call), rank, len(refusal.names), attempt.declaration.name


def _fault(call: CallSite, nearest: _Attempt, overload_count: int) -> Fault:
    declaration, refusal = nearest
    message = f"The call {refusal.describe()}."
    if overload_count > 1:
        message = (
            f"None of the {overload_count} overloads accepts the call: against the nearest, {declaration.name}, "
            f"it {refusal.describe()}."
        )
    return Fault(
        rule=CALL_MISMATCH,
        op=call.op,
        message=message,
        fix=_fix(refusal, declaration),
        location=call.location,
        cause=frozenset((refusal.reason, name) for name in refusal.names or ("",)),
        declaration=declaration,
    )


def _fix(refusal: Refused, declaration: Declaration) -> str:
    names = format_names(refusal.names)
    if refusal.passed is not None:
        return f"Pass a value of type `{show_type(refusal.passed.argument.type)}` for {names}."
    if refusal.reason is Reason.UNKNOWN_KEYWORD:
        known = format_names(argument.name for argument in declaration.signature.arguments)
        return f"Drop {names} from the call, or use the schema's names ({known or 'it has no arguments'})."
    if refusal.reason is Reason.TOO_MANY_POSITIONAL:
        extra = format_count(refusal.given - refusal.allowed, "positional argument")
        return f"Drop {extra} from the call."
    if refusal.reason is Reason.KEYWORD_ONLY_BY_POSITION:
        return f"Pass {names} by name."
    if refusal.reason is Reason.GIVEN_TWICE:
        return f"Pass {names} by position or by name, and check the arguments before it."
    if not declaration.origin.is_source:
        return f"Pass {names} in the call."
    return f"Pass {names} in the call, or add a default to the schema and to each Python kernel."


CALL = UseKind(
    noun="call",
    check=check_call,
    show=lambda call: call.text,
    takes_any_overload=lambda call: not call.names_overload,
)
REFERENCE = replace(CALL, noun="reference")
