"""The numbers that defaults are made of: `math`, the limits of dtypes, and the members of enums."""

from __future__ import annotations

import math
import sys
from functools import partial

from schemacheck.readers.python import calls, defaults, methods, operations
from schemacheck.readers.python.machine import Machine
from schemacheck.readers.python.values import MISSING, Arguments, Class, Imported, Instance, Unknown, Value, unknown

CONSTANTS: dict[str, Value] = {
    **{f"math.{name}": getattr(math, name) for name in ("inf", "nan", "pi", "e", "tau")},
    **{f"{module}.{name}": getattr(math, name) for module in ("torch", "numpy") for name in ("inf", "nan", "pi", "e")},
    **{f"sys.float_info.{name}": getattr(sys.float_info, name) for name in ("epsilon", "max", "min")},
    "sys.maxsize": 2**63 - 1,
}
# None of these takes long, whatever it is given, as `factorial` or `round` would.
_MATH = (
    *("sqrt", "isqrt", "cbrt", "pow", "exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "ldexp", "hypot"),
    *("sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "erf", "radians", "degrees"),
    *("ceil", "floor", "trunc", "fabs", "fmod", "copysign", "gcd"),
)
_FUNCTIONS = {
    **{f"math.{name}": getattr(math, name) for name in _MATH},
    **{f"builtins.{one.__name__}": one for one in (abs, min, max)},
}
# Bits, eps, the largest number and the smallest normal one.
_FLOATS = {
    "float8_e4m3fn": (8, 2.0**-3, 448.0, 2.0**-6),
    "float8_e4m3fnuz": (8, 2.0**-3, 240.0, 2.0**-7),
    "float8_e5m2": (8, 2.0**-2, 57344.0, 2.0**-14),
    "float16": (16, 2.0**-10, 65504.0, 2.0**-14),
    "bfloat16": (16, 2.0**-7, (2 - 2.0**-7) * 2.0**127, 2.0**-126),
    "float32": (32, 2.0**-23, (2 - 2.0**-23) * 2.0**127, 2.0**-126),
    "float64": (64, 2.0**-52, (2 - 2.0**-52) * 2.0**1023, 2.0**-1022),
}
_LIMITS: dict[tuple[str, str], dict[str, Value]] = {
    **{
        ("torch.finfo", name): {"bits": bits, "eps": eps, "max": top, "min": -top, "tiny": low, "smallest_normal": low}
        for name, (bits, eps, top, low) in _FLOATS.items()
    },
    **{
        ("torch.iinfo", f"{name}{bits}"): {"bits": bits, "min": low, "max": low + 2**bits - 1}
        for bits in (8, 16, 32, 64)
        for name, low in (("int", -(2 ** (bits - 1))), ("uint", 0))
    },
}
_AUTO = Imported("enum", ("auto",))


def call(machine: Machine, callee: Imported, arguments: Arguments) -> Value:
    """The result of a numeric function, or MISSING if it is not one."""
    if arguments.keywords or arguments.rest is not None:
        return MISSING
    if callee.dotted in ("torch.finfo", "torch.iinfo") and len(arguments.positional) == 1:
        return operations.each(machine, partial(_limits, callee), arguments.positional[0])
    if callee.dotted in _FUNCTIONS:
        work = partial(methods.apply, machine, _FUNCTIONS[callee.dotted])
        return operations.each(machine, work, *arguments.positional)
    return MISSING


def _limits(callee: Imported, dtype: Value) -> Value:
    key = (callee.dotted, defaults.dtype_name(dtype))
    return Instance(Class(" ".join(key)), attributes=dict(_LIMITS[key])) if key in _LIMITS else unknown(key[0], dtype)


def number_members(made: Class) -> None:
    """Give each `enum.auto()` of a class its value. An enum's member is held as its value alone."""
    kinds = {base.dotted if isinstance(base, Imported) else "" for base in made.bases} - {
        "builtins.int",
        "builtins.str",
    }
    kind = kinds.pop() if len(kinds) == 1 and "_generate_next_value_" not in made.attributes else ""
    last: Value = 0
    for name, value in made.attributes.items():
        if isinstance(value, Unknown) and value.parts and value.parts[0] == _AUTO:
            if kind == "enum.StrEnum":
                value = name.lower()
            elif kind in ("enum.Enum", "enum.IntEnum") and isinstance(last, int):
                value = last + 1
            else:
                value = unknown("auto", last, *map(calls.name_of, made.bases))
            made.attributes[name] = value
        if isinstance(value, int | Unknown | Imported) and not name.startswith("_"):
            last = max(last, value) if isinstance(last, int) and isinstance(value, int) else value
