"""Decides what it means that a use names an operator which nothing declares."""

from __future__ import annotations

from msgspec import Struct

from schemacheck.library.declarations import Declaration
from schemacheck.library.uses.use import Use
from schemacheck.readers import builtin
from schemacheck.rules.problems.faults import Fault, Judgement
from schemacheck.rules.problems.kind import UseKind
from schemacheck.rules.problems.subject import PYTORCH_NAMESPACES, Subject
from schemacheck.rules.rule import problem_rule
from schemacheck.schema.names import family, namespace_of, split_name
from schemacheck.wording import format_names

OPERATOR_UNDEFINED = problem_rule(
    id="operator-undefined",
    summary="A use names an operator or overload that is not there.",
    why="A call to it raises, a kernel for it is never run, and a model that needs it does not load. This is an error "
    "if a baseline, the base or another release of PyTorch has the operator, or if a model needs it. Otherwise it "
    "only warns, since a template or a dependency may declare it.",
    fix="Correct the name, delete the use, or name the library that declares the operator with `--with`.",
    example='torch.library.define("m::scale", "(Tensor x) -> Tensor")\n\ndef run(x):\n    return torch.ops.m.scaled(x)',
    example_language="python",
)


class _Evidence(Struct, frozen=True):
    """What is known about the missing operator."""

    # Follows "m::f is not declared".
    clause: str
    fix: str
    certain: bool = True
    declaration: Declaration | None = None


def is_pytorch_operator(op: str) -> bool:
    return namespace_of(op) in PYTORCH_NAMESPACES or bool(builtin.releases_having_family(op))


def judge_missing(use: Use, kind: UseKind, subject: Subject) -> Judgement:
    if use.may_be_missing or _needs_another_missing_operator(use, subject):
        return Judgement(unchecked=use.unchecked or "its operator is not declared, which the code around it allows")
    evidence = _weigh(use, kind, subject)
    if evidence is None:
        return Judgement(unchecked=use.unchecked or f"the schemas of `{namespace_of(use.op)}` were not given")
    user = f"The {kind.noun} names"
    if kind.is_model:
        # A model has no line, so only the message can say where in it the use is.
        user = f"At {kind.show(use)}, the model needs"
    fault = Fault(
        rule=OPERATOR_UNDEFINED,
        op=use.op,
        message=f"{user} {_describe(use.op, subject)}{evidence.clause}.",
        fix=evidence.fix,
        location=use.location,
        cause=kind.noun,
        declaration=evidence.declaration,
        certain=evidence.certain,
    )
    return Judgement((fault,))


def _needs_another_missing_operator(use: Use, subject: Subject) -> bool:
    """Under `if hasattr(torch.ops.m, "f")`, a use of `m::g` is reached only where `m::f` is declared."""
    return any(not subject.declared.of_family(f"{namespace_of(use.op)}::{name}") for name in use.needs)


def _weigh(use: Use, kind: UseKind, subject: Subject) -> _Evidence | None:
    any_overload = kind.takes_any_overload(use)
    earlier = subject.declared_earlier
    declarations = earlier.of_family(use.op) if any_overload else earlier.of_overload(use.op)
    if declarations:
        fix = "Keep the operator until its uses have moved, or bring this one up to date."
        return _Evidence(", though it was before this change", fix, declaration=declarations[0])

    if subject.has_pytorch:
        releases = builtin.releases_having_family(use.op) if any_overload else builtin.releases_having(use.op)
        if releases:
            fix = "Use a release that has it, or another operator."
            if not kind.is_model:
                fix = "Use another operator, or put this under a `hasattr` or a test of torch's version."
            return _Evidence(f", though it is in PyTorch {builtin.format_ranges(releases)}", fix)

    if not subject.knows_namespace(namespace_of(use.op)):
        return None
    if kind.is_model:
        return _Evidence("", "Declare the operator, or save the model again without it.")
    first = _suggestion(use.op, subject).strip() or "Correct the name."
    fix = f"{first} If a template or a dependency declares it, give that library's schemas with `--with`."
    return _Evidence("", fix, certain=False)


def _describe(op: str, subject: Subject) -> str:
    siblings = dict.fromkeys(split_name(one.name).overload or "default" for one in subject.declared.of_family(op))
    if not siblings:
        return f"{op}, which is not declared"
    overload = split_name(op).overload or "default"
    return f"the overload `{overload}` of {family(op)}, which is not declared (it has only {format_names(siblings)})"


def _suggestion(op: str, subject: Subject) -> str:
    if subject.declared.of_family(op):
        return ""
    return subject.declared.suggestion_for(op)
