"""Gathers a model's calls by operator, and folds like calls into one."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import Generic, TypeVar

from schemacheck import limits
from schemacheck.library.uses.models import Sites
from schemacheck.readers.models.archive import Allowance

Form = TypeVar("Form", bound=Hashable)
_LONGEST_NAME = 120


class Tally(Generic[Form]):
    """For each operator, the distinct forms of its calls and where each stands."""

    def __init__(self) -> None:
        self._forms: dict[str, dict[Form, Sites]] = {}
        self._operators = Allowance(limits.MODEL_OPERATORS, "distinct operators")

    def add(self, op: str, form: Form, where: str) -> None:
        if op not in self._forms:
            self._operators.spend()
            self._forms[op] = {}
        forms = self._forms[op]
        if form in forms:
            forms[form] += Sites(where)
        else:
            forms[form] = Sites(where)

    def operators(self) -> Iterator[str]:
        return iter(self._forms)

    def forms(self, op: str) -> tuple[tuple[Form, Sites], ...]:
        return tuple(self._forms[op].items())

    def sites(self, op: str) -> Sites:
        first, *others = self._forms[op].values()
        return sum(others, first)


def shortened(name: str) -> str:
    """A name from a model, fit for a message. Its end says the most."""
    if len(name) <= _LONGEST_NAME:
        return name
    return "..." + name[-_LONGEST_NAME:]
