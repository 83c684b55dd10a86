import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemacheck.library.conditions import ALWAYS, NEVER, comparison, unknown_test

A, B, C = map(unknown_test, "abc")
BUILDS = list(itertools.product((False, True), repeat=3))
EVERY_BUILD = frozenset(BUILDS)

# Each formula comes with the builds in which it holds, worked out with sets.
simple = st.sampled_from(
    [(ALWAYS, EVERY_BUILD), (NEVER, frozenset())]
    + [(test, frozenset(build for build in BUILDS if build[index])) for index, test in enumerate((A, B, C))]
)
formulas = st.recursive(
    simple,
    lambda inner: st.one_of(
        st.builds(lambda one: (~one[0], EVERY_BUILD - one[1]), inner),
        st.builds(lambda one, other: (one[0] & other[0], one[1] & other[1]), inner, inner),
        st.builds(lambda one, other: (one[0] | other[0], one[1] | other[1]), inner, inner),
    ),
    max_leaves=12,
)


@given(formulas, formulas)
def test_conditions_agree_with_a_truth_table(one, other):
    assert one[0].can_hold() == bool(one[1])
    assert one[0].implies(other[0]) == (one[1] <= other[1])
    assert one[0].excludes(other[0]) == one[1].isdisjoint(other[1])


def test_opposite_comparisons_exclude_each_other():
    assert comparison("V", "<", "2").excludes(comparison("V", ">=", "2"))
    assert not comparison("V", "<", "2").excludes(comparison("V", "<", "3"))


@pytest.mark.parametrize(
    ("condition", "text"),
    [(A & ~B, "a and not b"), (~(A & B) & C, "(not a or not b) and c"), (comparison("V", "<", "2"), "not (V >= 2)")],
)
def test_wording(condition, text):
    assert str(condition) == text


# One macro's values, where None is "not defined". Each test comes with the values that pass it.
VALUES = frozenset([None, *range(-3, 5)])
RELATIONS = {"<": int.__lt__, "<=": int.__le__, ">": int.__gt__, ">=": int.__ge__, "==": int.__eq__, "!=": int.__ne__}
TESTS_OF_A_MACRO = [
    (unknown_test("defined(V)"), VALUES - {None}),
    (unknown_test("V"), VALUES - {None, 0}),
    *[
        (comparison("V", relation, str(number)), frozenset(v for v in VALUES if holds(v or 0, number)))
        for relation, holds in RELATIONS.items()
        for number in range(-1, 3)
    ],
]


def test_what_is_certain_about_one_integer_is_true():
    for (one, first), (other, second), (last, third) in itertools.product(
        TESTS_OF_A_MACRO[::2], TESTS_OF_A_MACRO, TESTS_OF_A_MACRO[:5]
    ):
        if (one & ~other).implies(last):
            assert first - second <= third


@pytest.mark.parametrize(
    ("narrow", "wide"),
    [
        (comparison("V", ">=", "12"), comparison("V", ">=", "11")),
        (comparison("V", ">", "11"), comparison("V", ">=", "12")),
        (comparison("V", "==", "1"), comparison("V", "!=", "2")),
        (comparison("V", "<", "5"), comparison("V", "<=", "7")),
        (comparison("V", ">=", "12"), unknown_test("defined(V)")),
        (unknown_test("V"), unknown_test("defined(V)") & unknown_test("V")),
    ],
)
def test_tests_of_one_integer_are_related(narrow, wide):
    assert narrow.implies(wide)


def test_a_part_that_adds_nothing_is_dropped():
    assert (A & (~A | B), A & (A | B), A | (~A & B)) == (A & B, A, A | B)
