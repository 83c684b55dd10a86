"""The names of torch's dtypes, and what `torch.finfo` and `torch.iinfo` say about them."""

from __future__ import annotations

import re

from schemacheck.readers.python.interpreter.values import Class, Instance, Value, unknown
from schemacheck.readers.python.torch_api.names import dotted_name

_ALIASES = {
    "float": "float32",
    "double": "float64",
    "half": "float16",
    "short": "int16",
    "int": "int32",
    "long": "int64",
    "chalf": "complex32",
    "cfloat": "complex64",
    "cdouble": "complex128",
    "bit": "uint1",
}
_DTYPE = re.compile(r"(?:b?float|q?u?int|complex|bits)\d\w*|bool")


def _float_limits(bits: int, eps: float, largest: float, tiny: float) -> dict[str, Value]:
    return {"bits": bits, "eps": eps, "max": largest, "min": -largest, "tiny": tiny, "smallest_normal": tiny}


def _integer_limits(bits: int, lowest: int) -> dict[str, Value]:
    return {"bits": bits, "min": lowest, "max": lowest + 2**bits - 1}


# For each of the two functions, the attributes of its result for each dtype.
LIMITS: dict[str, dict[str, dict[str, Value]]] = {
    "torch.finfo": {
        "float8_e4m3fn": _float_limits(8, 2.0**-3, 448.0, 2.0**-6),
        "float8_e4m3fnuz": _float_limits(8, 2.0**-3, 240.0, 2.0**-7),
        "float8_e5m2": _float_limits(8, 2.0**-2, 57344.0, 2.0**-14),
        "float16": _float_limits(16, 2.0**-10, 65504.0, 2.0**-14),
        "bfloat16": _float_limits(16, 2.0**-7, (2 - 2.0**-7) * 2.0**127, 2.0**-126),
        "float32": _float_limits(32, 2.0**-23, (2 - 2.0**-23) * 2.0**127, 2.0**-126),
        "float64": _float_limits(64, 2.0**-52, (2 - 2.0**-52) * 2.0**1023, 2.0**-1022),
    },
    "torch.iinfo": {
        **{f"int{bits}": _integer_limits(bits, -(2 ** (bits - 1))) for bits in (8, 16, 32, 64)},
        **{f"uint{bits}": _integer_limits(bits, 0) for bits in (8, 16, 32, 64)},
    },
}


def dtype_name(value: Value) -> str:
    """`float32` for `torch.float`, and empty for what is no dtype."""
    module, _, name = dotted_name(value).rpartition(".")
    name = _ALIASES.get(name, name)
    return name if module == "torch" and _DTYPE.fullmatch(name) else ""


def limits_of(function: str, dtype: Value) -> Value:
    """The result of `torch.finfo(dtype)` or `torch.iinfo(dtype)`."""
    name = dtype_name(dtype)
    if name not in LIMITS[function]:
        return unknown(function, dtype)
    return Instance(Class(f"{function} {name}"), attributes=dict(LIMITS[function][name]))
