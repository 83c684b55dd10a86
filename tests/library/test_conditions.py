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
