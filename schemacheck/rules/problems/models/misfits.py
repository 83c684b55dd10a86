"""What is wrong with one call in a model, and how like misfits become one fault."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import NamedTuple

from msgspec import Struct

from schemacheck.library.declarations import Declaration
from schemacheck.library.uses.models import ModelUse, Sites
from schemacheck.rules.problems.calls import CALL_MISMATCH
from schemacheck.rules.problems.faults import Fault, Judgement
from schemacheck.rules.problems.models.rules import MODEL_DIFFERS
from schemacheck.rules.rule import Rule

_SAVE_AGAIN = "Use the schema that the model was saved with, or save the model again with this one."


class Misfit(Struct, frozen=True):
    rule: Rule
    # Misfits of one operator with the same cause are one fault.
    cause: Hashable
    # What the call does, to follow its place: "passes `k`, which the schema does not have".
    clause: str
    # What comes of that, as a sentence.
    effect: str
    certain: bool = True


def fails_to_load(cause: Hashable, clause: str) -> Misfit:
    return Misfit(CALL_MISMATCH, cause, clause, "The model does not load.")


def fails_to_run(cause: Hashable, clause: str) -> Misfit:
    return Misfit(CALL_MISMATCH, cause, clause, "The model loads, and fails when it runs.")


def may_fail(cause: Hashable, clause: str) -> Misfit:
    return Misfit(CALL_MISMATCH, cause, clause, "The model fails unless what follows takes that too.", certain=False)


def differs(cause: Hashable, clause: str) -> Misfit:
    return Misfit(MODEL_DIFFERS, cause, clause, "The model runs with no error, and computes something else.")


class PlacedMisfit(NamedTuple):
    misfit: Misfit
    sites: Sites
    declaration: Declaration


def as_judgement(use: ModelUse, found: Iterable[PlacedMisfit]) -> Judgement:
    """One fault for each cause, which names the first call that has it and counts the rest."""
    by_cause: dict[Hashable, PlacedMisfit] = {}
    for placed in found:
        key = placed.misfit.rule.id, placed.misfit.cause
        if key in by_cause:
            placed = by_cause[key]._replace(sites=by_cause[key].sites + placed.sites)
        by_cause[key] = placed
    return Judgement(tuple(_as_fault(use, placed) for placed in by_cause.values()))


def _as_fault(use: ModelUse, placed: PlacedMisfit) -> Fault:
    misfit, sites, declaration = placed
    message = f"{sites.first[0].upper()}{sites.first[1:]} {misfit.clause}."
    if sites.count == 2:
        message += " So does one more."
    elif sites.count > 2:
        message += f" So do {sites.count - 1:,} more."
    return Fault(
        rule=misfit.rule,
        op=use.op,
        message=f"{message} {misfit.effect}",
        fix=_SAVE_AGAIN,
        location=use.location,
        cause=misfit.cause,
        declaration=declaration,
        certain=misfit.certain,
    )
