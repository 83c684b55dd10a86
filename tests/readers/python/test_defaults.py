"""A default that cannot be evaluated costs only itself: the rest of the schema is still compared."""

import pytest

import schemacheck
from tests.readers.python.reading import read_files


def read(parameters, before=""):
    code = f"import enum, torch\n{before}\n@torch.library.custom_op('m::f', mutates_args=())\n"
    return read_files({"a.py": f"{code}def f({parameters}) -> None: ..."})


def schema(parameters, before=""):
    (found,) = read(parameters, before).schemas
    return found.text


def test_the_schema_is_kept_and_listed_once():
    reading = read("s: float = SCALE, t: float = SHIFT")
    assert [found.text for found in reading.schemas] == ["m::f(float s=computed_SCALE, float t=computed_SHIFT) -> ()"]
    assert reading.names == []
    (gap,) = reading.gaps
    assert "'s'" in gap.reason


@pytest.mark.parametrize("kind", ["int", "float", "bool", "str", "torch.dtype", "torch.device", "list[int] | None"])
def test_other_arguments_are_still_compared(kind):
    old = schema(f"x: torch.Tensor, k: int = 1, s: {kind} = make('é', -1)")
    assert schemacheck.compare(schema("x: torch.Tensor, k: int = 1"), old).backward_compatible
    assert not schemacheck.compare(old, schema(f"x: torch.Tensor, s: {kind} = make('é', -1)")).backward_compatible


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ("make(1, 'a')", 'make(  # why\n  1,\n  "a",\n)', True),
        ("make(1)", "make(2)", False),
        ("make(1)", "make(-1)", False),
        ("a * b", "a / b", False),
        ("cfg.a_b", "cfg_a.b", False),
        ("torch.finfo(kind).min", "torch.finfo(kind).max", False),
        ("F.A.value", "F.B.value", False),
    ],
)
def test_a_stand_in_changes_only_with_its_expression(old, new, same):
    flags = "class F(enum.IntFlag):\n  A = enum.auto()\n  B = enum.auto()"
    before, after = schema(f"s: float = {old}", flags), schema(f"s: float = {new}", flags)
    assert (not schemacheck.compare(before, after).findings) is same


def test_a_stand_in_follows_a_constant():
    assert schema("s: float = S", "S = make(1)") != schema("s: float = S", "S = make(2)")


def test_the_gap_does_not_change_with_other_arguments():
    assert read("s: float = S").gaps == read("s: float = S, k: int = 1").gaps


@pytest.mark.parametrize("default", ["math.log(2, 1)", "math.sqrt(-1)", "math.factorial(10**9)", "max()"])
def test_what_fails_or_takes_long_is_not_evaluated(default):
    assert "=computed_" in schema(f"s: float = {default}", "import math")
