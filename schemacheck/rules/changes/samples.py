"""Python values to try an argument with in an example call."""

from __future__ import annotations

import keyword
from functools import lru_cache

from schemacheck.schema.call_values import NONE, Value, dictionary, literal, sequence
from schemacheck.schema.conversion import LONGEST_LIST, NOT_A_DEVICE, broadcasts
from schemacheck.schema.values import LIST, OPTIONAL, TUPLE, Type

_MOST_SAMPLES = 6
_BOOLEANS = [literal(True), literal(False)]
_FIXED_SAMPLES = {
    "NoneType": [NONE],
    "bool": _BOOLEANS,
    "SymBool": _BOOLEANS,
    "str": [NOT_A_DEVICE],
    "Device": [Value("Device", 'torch.device("cpu")'), literal("cpu")],
    "ScalarType": [Value("ScalarType", "torch.float64", 7)],
    "Layout": [Value("Layout", "torch.strided", 0)],
    "MemoryFormat": [Value("MemoryFormat", "torch.channels_last", 2)],
    "Generator": [Value("Generator", "torch.Generator()")],
}


@lru_cache(maxsize=1 << 14)
def samples(type_: Type, name: str, number: int) -> list[Value]:
    """Values that an argument's type accepts, the most usual first. `number` keeps the values of one call distinct."""
    if type_.args or type_.name == TUPLE:
        parts = [samples(part, name, number) for part in type_.args]
        return _compound_samples(type_, name, parts)[:_MOST_SAMPLES]
    if type_.name in _FIXED_SAMPLES:
        return _FIXED_SAMPLES[type_.name]
    whole, real, imaginary = literal(number), literal(number + 0.5), literal(number * 1j)
    numeric_samples = {
        "int": [whole],
        "SymInt": [whole],
        "float": [real, whole],
        "complex": [imaginary, real],
        "Scalar": [whole, real, imaginary],
        "Any": [whole, _placeholder("Tensor", name), NOT_A_DEVICE, real],
    }
    return numeric_samples.get(type_.name) or [_placeholder(type_.name, name)]


def _placeholder(kind: str, name: str) -> Value:
    """A variable named after the argument. For a tensor it stands for one of several elements, which is no number."""
    if keyword.iskeyword(name) or name == "torch":
        name += "_"
    return Value(kind, name)


def _compound_samples(type_: Type, name: str, parts: list[list[Value]]) -> list[Value]:
    """`parts` are the samples of each of the types inside."""
    if type_.name == OPTIONAL:
        usual, *others = parts[0]
        return [usual, NONE, *others]
    if type_.name == "Union":
        return [values[0] for values in parts]
    if type_.name == LIST:
        return _list_samples(type_, parts[0])
    if type_.name == TUPLE:
        return _tuple_samples(parts)
    if type_.name == "Dict":
        keys, items = parts
        return [dictionary(keys[0], item) for item in items]
    return [_placeholder(type_.name, name)]


def _list_samples(type_: Type, elements: list[Value]) -> list[Value]:
    length = 1
    if type_.size and not type_.args[0].args:
        length = min(type_.size, LONGEST_LIST)
    values = [sequence(LIST, [element] * length) for element in elements]
    if broadcasts(type_, elements[0]):
        values.append(elements[0])
    return values


def _tuple_samples(parts: list[list[Value]]) -> list[Value]:
    """The usual tuple, and then those that differ from it in one place."""
    usual = [values[0] for values in parts]
    tuples = [sequence(TUPLE, usual)]
    for index, values in enumerate(parts):
        if len(tuples) >= _MOST_SAMPLES:
            break
        tuples += [sequence(TUPLE, [*usual[:index], value, *usual[index + 1 :]]) for value in values[1:]]
    return tuples
