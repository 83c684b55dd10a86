"""Schemas that are inferred from Python source are the ones that `torch.library.infer_schema` gives."""

import random

import pytest
import torch

from schemacheck.readers.python.torch_api import dtypes
from tests.readers.python.reading import read_files

HEAD = """
import collections.abc, enum, math, sys, typing, torch
import typing as t
from typing import List, Optional, Sequence, Tuple, Union
from torch import Tensor, device, dtype
from torch.types import Number
Maybe = Optional[Tensor]
Shape: typing.TypeAlias = list[int]
EPS, MODE = 1e-6, "max"
class Kind(enum.IntEnum):
    A = 4
    B = enum.auto()
class Word(enum.StrEnum):
    UP = enum.auto()
"""
FUTURE = "from __future__ import annotations"


def both(signature, mutates="()", tags="()", first=""):
    """PyTorch's schemas for a signature (none if it refuses it), and ours."""
    code = f"{first}{HEAD}def f{signature}: ...\n"
    names = {}
    exec(code, names)
    try:
        theirs = [torch.library.infer_schema(names["f"], mutates_args=eval(mutates), op_name="m::f", tags=eval(tags))]
    except ValueError:
        theirs = []
    code += f"torch.library.custom_op('m::f', f, mutates_args={mutates}, tags={tags})"
    return theirs, [found.text for found in read_files({"a.py": code}).schemas]


def test_quoted_annotations():
    theirs, ours = both("(x: 'Tensor', y: list['torch.Tensor'], z: 'Maybe' = None) -> tuple['Tensor', int]")
    assert ours
    assert ours == theirs


@pytest.mark.parametrize("first", ["", FUTURE])
@pytest.mark.parametrize(
    "case",
    [
        ("() -> None",),
        ("(*, k: int) -> int",),
        ("(x: Maybe, s: Shape, u: Union[None, Shape]) -> Tuple[Tensor]",),
        ("(x: List[Maybe], n: Union[bool, float, int], m: Number | None) -> tuple[Tensor, list[Tensor], Number]",),
        ("(x: Tensor) -> tuple[()]",),
        ("(a: float = EPS, b: float = -1e30, c: float = float('inf'), d: float = -math.inf) -> bool",),
        ("(a: int = 1 << 4, b: bool = not True, c: float = 1 / 8, d: float = math.pi, e: float = -0.0) -> float",),
        ("(a: float = 1 / math.sqrt(2), b: int = math.ceil(math.log2(9)), c: float = sys.float_info.max) -> None",),
        ("(a: int = Kind.A.value, b: int = Kind.B, c: str = Word.UP.value, d: int = max(1, abs(-2))) -> None",),
        ("(x: Tensor, g: torch.Generator) -> None",),
        ("(a: str = MODE, b: str = '', c: device = torch.device('cuda', 1), d: device = 'cpu') -> None",),
        ("(a: Tensor, b: List[Tensor], k: int, c: Maybe, *, d: Sequence[Maybe]) -> None", "'unknown'"),
        ("(a: Tensor, k: int, b: Maybe = None) -> None", "{'b'}"),
        ("(a: Tensor, k: int) -> Tensor", "['a']", "torch.Tag.inplace"),
        ("(a: Tensor, *, out: Tensor) -> Tensor", "['out']", "[torch.Tag.out]"),
        ("(a: Tensor, *, p: Tensor, q: Tensor) -> tuple[Tensor, Tensor]", "('q', 'p')", "(torch.Tag.out,)"),
    ],
)
def test_table(case, first):
    theirs, ours = both(*case, first=first)
    assert ours
    assert ours == theirs


@pytest.mark.parametrize(
    "case",
    [
        ("(x) -> None",),
        ("(x: Tensor)",),
        ("(*x: Tensor) -> None",),
        ("(x: Tensor, /) -> None",),
        ("(x: tuple[int, int]) -> None",),
        ("(x: int | str) -> None",),
        ("(x: List[int] = [1]) -> None",),
        ("(x: Tensor) -> Tuple[Tensor, ...]",),
        ("(x: int) -> None", "['x']"),
        ("(x: Tensor) -> None", "['y']"),
    ],
)
def test_what_has_no_schema_is_not_given_one(case):
    assert both(*case) == ([], [])


@pytest.mark.parametrize("name", sorted(name for name, value in vars(torch).items() if isinstance(value, torch.dtype)))
def test_every_dtype_as_a_default(name):
    theirs, ours = both(f"(k: dtype = torch.{name}) -> None")
    assert ours == theirs


@pytest.mark.parametrize(("function", "dtype"), [(one, dtype) for one in dtypes.LIMITS for dtype in dtypes.LIMITS[one]])
def test_the_limits_of_a_dtype(function, dtype):
    fields = dtypes.LIMITS[function][dtype]
    theirs, ours = both(f"({', '.join(f'{one}: float = {function}(torch.{dtype}).{one}' for one in fields)}) -> None")
    assert ours
    assert ours == theirs


BASES = ["Tensor", "torch.Tensor", "int", "float", "bool", "str", "Number", "dtype", "torch.device"]
LAYERS = ["{}", "{}", "Optional[{}]", "{} | None", "t.Union[None, {}]", "List[{}]", "list[{}]", "Sequence[{}]"]
DEFAULTS = ["None", "0", "-3", "2.50", "1e-5", "True", "'a b'", "EPS", "torch.half", "torch.device('cpu')"]
RETURNS = ["None", "Tensor", "int", "List[Tensor]", "Tuple[Tensor, float]", "tuple[bool]", "Number"]


def generated(chance):
    parameters, tensors = [], []
    count = chance.randrange(5)
    first_default, star = chance.randint(0, count), chance.randint(0, count)
    for index in range(count):
        kind = chance.choice(LAYERS).format(chance.choice(BASES))
        kind = chance.choice(LAYERS).format(kind) if chance.random() < 0.3 else kind
        tensors += [f"p{index}"] if "Tensor" in kind and chance.random() < 0.5 else []
        default = f" = {chance.choice(DEFAULTS)}" if index >= first_default else ""
        parameters.append(f"{'*, ' if index == star else ''}p{index}: {kind}{default}")
    return f"({', '.join(parameters)}) -> {chance.choice(RETURNS)}", repr(chance.choice([tensors, tensors, "unknown"]))


def test_generated_signatures():
    chance = random.Random(0)
    results = [both(*generated(chance), first=chance.choice(["", FUTURE])) for _ in range(1000)]
    accepted = [(theirs, ours) for theirs, ours in results if theirs]
    assert len(accepted) > 500
    assert [ours for _, ours in accepted] == [theirs for theirs, _ in accepted]
