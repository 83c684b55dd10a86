"""Holds one use to its operator's declarations, with the check for its kind."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from msgspec.structs import replace

from schemacheck.library.declarations import Declaration
from schemacheck.library.uses.use import Use
from schemacheck.rules.problems.faults import Judgement
from schemacheck.rules.problems.kind import UseKind
from schemacheck.rules.problems.subject import Overloads, Subject
from schemacheck.rules.problems.undefined import is_pytorch_operator, judge_missing


@cache
def _kind_of_class(use_class: type[Use]) -> UseKind:
    # A run pays for importing only the checks that it needs. YAML has no uses, and most runs have no model.
    from schemacheck.rules.problems.source_kinds import SOURCE_KINDS

    if use_class in SOURCE_KINDS:
        return SOURCE_KINDS[use_class]
    from schemacheck.rules.problems.models.kinds import MODEL_KINDS

    return MODEL_KINDS[use_class]


def kind_of(use: Use) -> UseKind:
    use_class: type = type(use)
    return _kind_of_class(use_class)


def reachable(use: Use, overloads: Overloads) -> list[Declaration]:
    """The declarations that the use names: those of one overload, or of all where torch picks among them."""
    if kind_of(use).takes_any_overload(use):
        return overloads.of_family(use.op)
    return overloads.of_overload(use.op)


def judge(use: Use, declarations: Sequence[Declaration], subject: Subject) -> Judgement:
    """Whether the use fits one of `declarations`, which are what `reachable` gave. Levels are not applied."""
    kind = kind_of(use)
    if not kind.names_operator:
        return _about(use, kind.check(use, (), subject))
    if use.under_version_test and is_pytorch_operator(use.op):
        return Judgement(unchecked="it stands under a test of torch's version")
    if use.op and not declarations:
        return _about(use, judge_missing(use, kind, subject))
    if use.unchecked is not None:
        return Judgement(unchecked=use.unchecked)

    in_its_build = [one for one in declarations if not one.details.condition.excludes(use.condition)]
    if not in_its_build:
        return Judgement(unchecked="its operator is declared only for other builds")
    whole = [one for one in in_its_build if one.known_signature is not None]
    if not whole:
        return Judgement(unchecked="its operator's schema is not known")
    judgement = kind.check(use, whole, subject)
    if judgement.faults and use.doubt is not None:
        return Judgement(unchecked=f"it does not fit, but {use.doubt}")
    if judgement.faults and len(whole) < len(in_its_build):
        return Judgement(unchecked="it may fit a declaration whose schema is not known")
    return _about(use, judgement)


def _about(use: Use, judgement: Judgement) -> Judgement:
    """Puts the use into its faults, so that no check has to."""
    if not judgement.faults:
        return judgement
    text = kind_of(use).show(use)
    faults = tuple(replace(fault, use=use, use_text=text) for fault in judgement.faults)
    return replace(judgement, faults=faults)
