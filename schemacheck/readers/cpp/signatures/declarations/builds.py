"""Asks a question about a translation unit once for each kind of build that answers it differently."""

from __future__ import annotations

from collections.abc import Callable
from typing import Generic, TypeVar

from msgspec import Struct

from schemacheck.library.conditions import Condition, any_of
from schemacheck.readers.cpp.signatures.declarations.lookup import Lookup, UndecidedError, UndeclaredError, Unit
from schemacheck.readers.cpp.signatures.declarations.types import UnknownError

_T = TypeVar("_T")

_MOST_BUILDS = 32
TOO_MANY_BUILDS = "it depends on too many conditionals"


class Answer(Struct, Generic[_T], frozen=True):
    """What a question came to in the builds where `condition` holds: a value, or else why there is none."""

    condition: Condition
    value: _T | None = None
    doubt: str = ""


def in_each_build(unit: Unit, condition: Condition, question: Callable[[Lookup], _T]) -> list[Answer[_T]]:
    """The different answers that builds give. Builds that lack a declaration do not compile, and are left out."""
    builds: dict[tuple[_T | None, str], list[Condition]] = {}
    undeclared = ""
    pending = [condition]
    for _ in range(_MOST_BUILDS):
        assumed = pending.pop()
        try:
            builds.setdefault((question(Lookup(unit, assumed)), ""), []).append(assumed)
        except UndecidedError as undecided:
            pending += [assumed & ~undecided.condition, assumed & undecided.condition]
        except UndeclaredError as error:
            undeclared = str(error)
        except UnknownError as error:
            builds.setdefault((None, str(error)), []).append(assumed)
        except RecursionError:
            return [Answer(condition, doubt="its declarations nest too deeply")]
        if not pending:
            break
    else:
        return [Answer(condition, doubt=TOO_MANY_BUILDS)]

    if not builds:
        return [Answer(condition, doubt=undeclared)]
    if len(builds) == 1:
        return [Answer(condition, *next(iter(builds)))]
    return [Answer(any_of(conditions), value, doubt) for (value, doubt), conditions in builds.items()]
