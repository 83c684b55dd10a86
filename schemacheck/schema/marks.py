"""Alias annotations, or marks, as PyTorch sees them. Its parser drops those inside a tuple, dict or union."""

from __future__ import annotations

from functools import lru_cache

from schemacheck.schema.parts import LIST, Alias, Argument, Type


@lru_cache(maxsize=16384)
def seen_marks(type_: Type) -> tuple[Alias, ...]:
    """The marks that PyTorch keeps, outermost first."""
    type_ = type_.required
    inner: tuple[Alias, ...] = ()
    if type_.name == LIST:
        inner = seen_marks(type_.args[0])
    if type_.alias is not None:
        return (type_.alias, *inner)
    if not inner:
        return ()
    # An unmarked list is written to when its elements are.
    return (Alias(before=frozenset(), after=frozenset(), write=inner[0].write), *inner)


def is_written(argument: Argument) -> bool:
    marks = seen_marks(argument.type)
    return bool(marks) and marks[0].write


def is_out(argument: Argument) -> bool:
    """Any keyword-only argument that is written to is an out argument, whatever its name."""
    return argument.keyword_only and is_written(argument)
