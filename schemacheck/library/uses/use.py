"""What every use of an operator has."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any, Self

from msgspec import Struct
from msgspec.structs import fields, replace

from schemacheck.library.conditions import ALWAYS, Condition
from schemacheck.library.places import Location


class Use(Struct, frozen=True, kw_only=True):
    """A call, a kernel or a node of a saved model. Each kind is a subclass, and all are plain frozen data."""

    # `ns::name`, with `.overload` where the use names one other than the default. Empty if the name is not known.
    op: str
    # Where the operator is named: a call's first line, or a kernel's registration.
    location: Location
    condition: Condition = ALWAYS
    # It stands under a `hasattr` or a `try` that lets the operator be absent.
    may_be_missing: bool = False
    # The names in its namespace that a `hasattr` above it asks for. If one is missing, it is never reached.
    needs: tuple[str, ...] = ()
    # It stands under a test of torch's version, so it may be meant for another release.
    under_version_test: bool = False
    # Why it cannot be held to a schema, if it cannot. It is then counted as found and not as checked.
    unchecked: str | None = None
    # Why a misfit would not be certain, if it would not. Such a use counts as checked only when it fits.
    doubt: str | None = None

    def relocated(self, place: Callable[[Location], Location]) -> Self:
        """The use with each location changed. Readers give paths inside a tree, and reports need the user's."""
        moved: dict[str, Any] = {}
        use_class: type = type(self)
        for name in _location_fields(use_class):
            value = getattr(self, name)
            if isinstance(value, Location) and (placed := place(value)) is not value:
                moved[name] = placed
        if not moved:
            return self
        return replace(self, **moved)


@cache
def _location_fields(use_class: type[Use]) -> list[str]:
    return [field.name for field in fields(use_class) if Location.__name__ in str(field.type)]
