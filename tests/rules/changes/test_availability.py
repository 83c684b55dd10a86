"""Operators that are declared under conditions, or in several files."""

import pytest

from schemacheck.errors import LimitError
from schemacheck.library.conditions import ALWAYS, unknown_test
from tests.rules.changes.sides import declared, dump, findings, fired, source

ROCM, FP8 = unknown_test("defined(USE_ROCM)"), unknown_test("HAS_FP8")
X, Y = "m::f(Tensor x) -> Tensor", "m::f(Tensor y) -> Tensor"
WIDER = "m::f(Tensor x, int k=0) -> Tensor"
NARROWED = "availability-narrowed?"


def side(declarations):
    """Each is a schema, a condition and perhaps a file."""
    return source(*(declared(*declaration) for declaration in declarations))


@pytest.mark.parametrize(
    ("old", "new", "rules"),
    [
        ([(X, ALWAYS)], [(X, ~ROCM)], NARROWED),
        ([(X, ~ROCM)], [(X, ALWAYS)], ""),
        ([(X, ROCM)], [(X, ROCM & FP8)], NARROWED),
        ([(X, ROCM)], [(X, ROCM | FP8)], ""),
        ([(X, ROCM & FP8)], [(X, FP8 & ROCM)], ""),
        ([("m::f", ALWAYS)], [("m::f", ROCM)], NARROWED),
        ([(X, ALWAYS)], [(Y, ROCM)], f"argument-renamed {NARROWED}"),
        ([(X, ROCM)], [(Y, ~ROCM)], f"argument-renamed {NARROWED}"),
        # Arms.
        ([(X, ALWAYS)], [(X, ROCM), (WIDER, ~ROCM)], ""),
        ([(X, ALWAYS)], [(X, ROCM), (Y, ~ROCM)], "argument-renamed"),
        ([(X, ROCM), (Y, ~ROCM)], [(X, ~ROCM), (Y, ROCM)], "argument-renamed argument-renamed"),
        ([(X, ROCM), (Y, ~ROCM)], [(Y, ~ROCM), (X, ROCM)], ""),
        ([(X, ROCM), (Y, ~ROCM)], [(X, FP8), (Y, ~FP8)], ""),
        ([(X, ROCM), (Y, FP8)], [(Y, ROCM), (X, FP8)], "argument-renamed argument-renamed"),
        ([(X, ROCM), (Y, ~ROCM)], [(X, ROCM)], NARROWED),
        ([(X, ROCM), (Y, ~ROCM)], [(X, ALWAYS)], "argument-renamed"),
        ([(X, ROCM), (WIDER, ~ROCM)], [(X, ROCM), (X, ~ROCM)], "argument-removed"),
        ([(X, ROCM)], [(X, ROCM), (Y, ~ROCM)], ""),
        ([(X, ROCM)], [(X, ROCM), (Y, FP8)], "argument-renamed"),
        ([(X, ROCM), (WIDER, FP8)], [(X, ROCM & FP8), (WIDER, FP8)], NARROWED),
        ([(WIDER, ROCM), (WIDER, FP8)], [(X, ALWAYS), (WIDER, FP8)], "argument-removed"),
        ([(X, ALWAYS), (Y, ROCM)], [(X, ALWAYS)], "argument-renamed"),
        ([(WIDER, ROCM), (X, FP8), (WIDER, ALWAYS)], [(X, ~FP8), (X, FP8), (WIDER, ALWAYS)], "argument-removed"),
        # Copies.
        ([(X, ALWAYS, "cpu"), (Y, ALWAYS, "gpu")], [(X, ALWAYS, "cpu")], f"argument-renamed {NARROWED}"),
        ([(X, ALWAYS, "a"), (Y, ALWAYS, "b")], [(X, ALWAYS, "a"), (Y, ALWAYS, "b"), (X, ALWAYS, "c")], ""),
        (
            [(X, ALWAYS, "cpu"), (WIDER, ALWAYS, "gpu"), (WIDER, ALWAYS, "xpu")],
            [(X, ALWAYS, "host"), (X, ALWAYS, "cuda"), (WIDER, ALWAYS, "sycl")],
            "argument-removed",
        ),
        ([(X, ALWAYS, "cpu"), (X, ALWAYS, "gpu")], [(X, ALWAYS, "cpu")], NARROWED),
        ([(X, ALWAYS, "cpu")], [(X, ALWAYS, "cpu"), (X, ALWAYS, "gpu")], ""),
        ([(X, ALWAYS, "cpu"), (X, ALWAYS, "gpu")], [(X, ALWAYS, "cpu"), (X, FP8, "gpu")], NARROWED),
        ([(X, ALWAYS, "cpu"), (X, FP8, "gpu")], [(X, ALWAYS, "cpu"), (X, ALWAYS, "gpu")], ""),
        ([(X, ALWAYS, "cpu"), (Y, ALWAYS, "gpu")], [(X, ALWAYS, "host"), (Y, ALWAYS, "device")], ""),
        ([(X, ROCM, "hip"), (X, ~ROCM, "cuda")], [(X, ALWAYS, "gpu")], ""),
        ([(X, ALWAYS, "gpu")], [(X, ROCM, "hip"), (X, ~ROCM, "cuda")], ""),
        ([(X, ALWAYS, "cpu"), (X, ALWAYS, "gpu")], [(Y, ALWAYS, "cpu"), (Y, ALWAYS, "gpu")], "argument-renamed"),
        (
            [(X, ALWAYS, "cpu"), (WIDER, ALWAYS, "gpu"), (WIDER, ALWAYS, "xpu")],
            [(X, ALWAYS, "cpu"), (X, ALWAYS, "gpu"), (WIDER, ALWAYS, "xpu")],
            "argument-removed",
        ),
    ],
)
def test_declarations_are_paired_by_condition(old, new, rules):
    assert fired(side(old), side(new)) == rules
    assert fired(side(old), side(old)) == ""


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ([(X, ALWAYS)], [(X, FP8)], "It is now declared only if `HAS_FP8`, so it may be gone from other builds."),
        ([(X, ALWAYS)], [(X, ROCM), (Y, ~ROCM)], "to `y`. This is in builds where `not defined(USE_ROCM)`."),
        ([(X, ROCM)], [(X, FP8)], "may be gone from other builds. The condition was `defined(USE_ROCM)`."),
        ([(X, ALWAYS, "a"), (X, ALWAYS, "b")], [(X, ALWAYS, "a")], "Its copy in b is gone, so"),
        ([(X, ALWAYS, "a"), (X, ALWAYS, "b")], [(X, ALWAYS, "a"), (X, FP8, "b")], "in b is now declared only if `HAS"),
    ],
)
def test_the_message_names_the_condition_or_the_copy(old, new, message):
    (finding,) = findings(side(old), side(new))
    assert message in finding.message


def test_the_finding_stands_at_the_copy_that_narrowed():
    (finding,) = findings(side([(X, ALWAYS, "a"), (WIDER, ALWAYS, "b")]), side([(X, ALWAYS, "a"), (WIDER, FP8, "b")]))
    assert (finding.old, finding.new, finding.location.path) == (WIDER, WIDER, "b")
    (finding,) = findings(side([(X, ROCM), (Y, ~ROCM)]), side([(X, ROCM)]))
    assert finding.old == Y


def test_arms_that_are_swapped_do_not_pass_where_the_rule_is_off():
    old, new = side([(X, ROCM), (Y, ~ROCM)]), side([(Y, ROCM), (X, ~ROCM)])
    assert fired(old, new, "torch") == "argument-renamed argument-renamed"


def test_too_many_differing_declarations_are_refused():
    old, new = ([f"m::f(int {letter}{number}) -> ()" for number in range(129)] for letter in "ab")
    for make in (source, dump):
        with pytest.raises(LimitError, match="more differing declarations than the limit of 128"):
            findings(make(*old), make(*new))


def test_the_loss_of_many_copies_is_found():
    copies = [(X, ALWAYS, f"{number}.cpp") for number in range(20)]
    assert fired(side(copies), side(copies[:1])) == NARROWED


def test_a_snapshot_shows_no_conditions():
    assert fired(dump(X), side([(X, ROCM)])) == fired(side([(X, ALWAYS, "a"), (X, ALWAYS, "b")]), dump(X)) == ""


def test_a_build_shows_one_arm_of_a_constant():
    arms = side([(X, ROCM), (Y, ~ROCM)])
    for built in (dump(X), dump(Y)):
        assert fired(built, arms) == fired(arms, built) == ""
    assert (
        fired(side([(X, ROCM), (WIDER, ~ROCM)]), dump(X)) == fired(dump(WIDER), side([(X, ROCM), (WIDER, ~ROCM)])) == ""
    )
    widest = "m::f(Tensor x, int k=0, int n=0) -> Tensor"
    assert fired(side([(widest, ROCM), (X, ~ROCM)]), dump(WIDER)) == ""
    wider_first = side([(WIDER, ROCM), (Y, ~ROCM)])
    assert fired(dump(X), side([(Y, ROCM), (WIDER, ~ROCM)])) == fired(dump(X), wider_first) == ""
    assert fired(side([(Y, ROCM), (X, ~ROCM)]), dump(WIDER)) == ""
    assert fired(dump(X), side([("m::f", ROCM), (X, ~ROCM)])) == ""
    assert fired(dump("m::f(Tensor z) -> Tensor"), arms) == "argument-renamed"
    assert fired(dump(X), side([(X, ROCM), (Y, FP8)])) == "argument-renamed"


def test_each_written_arm_is_held_to_a_build():
    arms = side([(X, ROCM, "hip"), (Y, ~ROCM, "cuda")])
    assert fired(dump(X), arms) == fired(arms, dump(X)) == "argument-renamed"


def test_a_dropped_arm_with_its_own_schema_does_not_pass_where_the_rule_is_off():
    assert fired(side([(X, ROCM), (Y, ~ROCM)]), side([(X, ROCM)]), "torch") == "argument-renamed"
    assert fired(side([(X, ROCM), (X, ~ROCM)]), side([(X, ROCM)]), "torch") == ""
