"""The rules about problems, in the order in which the manual lists them."""

from __future__ import annotations

from schemacheck.rules.problems.calls import CALL_MISMATCH
from schemacheck.rules.problems.declarations import (
    DECLARATIONS_DIFFER,
    OPERATOR_REDEFINED,
    SCHEMA_INVALID,
    WRITE_MARK_MISSING,
)
from schemacheck.rules.problems.kernels import KERNEL_MISMATCH
from schemacheck.rules.problems.models.rules import MODEL_DIFFERS, MODEL_FORMAT
from schemacheck.rules.problems.undefined import OPERATOR_UNDEFINED
from schemacheck.rules.rule import Rule

PROBLEM_RULES: tuple[Rule, ...] = (
    SCHEMA_INVALID,
    OPERATOR_REDEFINED,
    DECLARATIONS_DIFFER,
    WRITE_MARK_MISSING,
    KERNEL_MISMATCH,
    CALL_MISMATCH,
    OPERATOR_UNDEFINED,
    MODEL_DIFFERS,
    MODEL_FORMAT,
)
