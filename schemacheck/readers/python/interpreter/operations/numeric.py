"""The numbers that defaults are made of: `math`, `sys` and the members of enums."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable

from schemacheck.readers.python.interpreter.values import Class, Imported, Unknown, Value, name_of, unknown

NAMED_NUMBERS: dict[str, Value] = {
    **{f"math.{name}": getattr(math, name) for name in ("inf", "nan", "pi", "e", "tau")},
    **{f"numpy.{name}": getattr(math, name) for name in ("inf", "nan", "pi", "e")},
    **{f"sys.float_info.{name}": getattr(sys.float_info, name) for name in ("epsilon", "max", "min")},
    "sys.maxsize": 2**63 - 1,
}
# None of these takes long, whatever it is given, as `factorial` or `round` would.
_MATH = (
    *("sqrt", "isqrt", "cbrt", "pow", "exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "ldexp", "hypot"),
    *("sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "erf", "radians", "degrees"),
    *("ceil", "floor", "trunc", "fabs", "fmod", "copysign", "gcd"),
)
FUNCTIONS: dict[str, Callable[..., Value]] = {
    **{f"math.{name}": getattr(math, name) for name in _MATH},
    "builtins.abs": abs,
    "builtins.min": min,
    "builtins.max": max,
}
_AUTO = Imported("enum", ("auto",))


def number_enum_members(enumeration: Class) -> None:
    """Give each `enum.auto()` of a class its value. An enum's member is held as its value alone."""
    kind = _enum_kind(enumeration)
    highest: Value = 0
    for name, value in enumeration.attributes.items():
        if isinstance(value, Unknown) and value.parts and value.parts[0] == _AUTO:
            if kind == "enum.StrEnum":
                value = name.lower()
            elif kind in ("enum.Enum", "enum.IntEnum") and isinstance(highest, int):
                value = highest + 1
            else:
                value = unknown("auto", highest, *map(name_of, enumeration.bases))
            enumeration.attributes[name] = value
        if name.startswith("_"):
            continue
        if isinstance(value, int) and isinstance(highest, int):
            highest = max(highest, value)
        elif isinstance(value, (int, Unknown, Imported)):
            highest = value


def _enum_kind(enumeration: Class) -> str:
    """The one base class that decides how `auto()` counts, or empty if that is not known."""
    if "_generate_next_value_" in enumeration.attributes:
        return ""
    kinds = {base.dotted if isinstance(base, Imported) else "" for base in enumeration.bases}
    kinds -= {"builtins.int", "builtins.str"}
    return kinds.pop() if len(kinds) == 1 else ""
