"""What the inspection must be told about one kind of use."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from msgspec import Struct

from schemacheck.library.declarations import Declaration
from schemacheck.rules.problems.faults import Judgement
from schemacheck.rules.problems.subject import Subject


def names_one_overload(use: object) -> bool:
    return False


class UseKind(Struct, frozen=True, kw_only=True):
    """One row of the table in `judging`. Each function takes a use of that row's class."""

    # As in "call" or "C++ kernel".
    noun: str
    # Holds the use to the declarations that it can reach, of which it need only fit one. There is at least one, each
    # has a schema that parses, and each can be in one build with the use.
    check: Callable[[Any, Sequence[Declaration], Subject], Judgement]
    # The use on one line.
    show: Callable[[Any], str]
    # Whether torch picks among all the overloads, as for `torch.ops.ns.f(x)`.
    takes_any_overload: Callable[[Any], bool] = names_one_overload
    # A model cannot load without its operators, so a missing one is an error wherever its namespace is known.
    is_model: bool = False
    # False for a use that is about a whole file. Nothing is looked up, and `check` is given no declarations.
    names_operator: bool = True
