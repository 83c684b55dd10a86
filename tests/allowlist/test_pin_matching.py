"""Which declarations a pin stands for. A pin that matches too much would excuse a break that nobody reviewed."""

import pytest

from schemacheck.allowlist.pins import has_become, leads_to, names_cpp_parameters, pin_for, pin_is, pin_matches
from schemacheck.rules.changes.sides import compare_sides
from schemacheck.rules.levels import make_levels
from tests.rules.changes.sides import declared, dump, source

LEVELS = make_levels()
WRITTEN, NUMBERED = "m::f(int rows, int cols) -> ()", "m::f(int _0, int _1) -> ()"
NAME = declared("m::f")
INFERRED = declared(NUMBERED, parameter_names=("rows", "cols"))


def dumped(text):
    return next(dump(text).declarations())


def verdict_on(old, new):
    return compare_sides(source(old), source(new), LEVELS)[0]


def test_cpp_names_are_pinned_only_when_asked_for():
    assert (pin_for(INFERRED), pin_for(INFERRED, with_cpp_names=True)) == (NUMBERED, WRITTEN)
    assert pin_for(declared("m::f(int  k) -> ()"), with_cpp_names=True) == "m::f(int  k) -> ()"


@pytest.mark.parametrize(
    ("pin", "declaration", "matches"),
    [
        ("name-only", NAME, True),
        ("name-only", INFERRED, True),
        ("name-only", dumped(NUMBERED), True),
        ("name-only", dumped(WRITTEN), False),
        ("name-only", declared(NUMBERED), False),
        (WRITTEN, NAME, False),
        (WRITTEN, INFERRED, True),
        ("m::f(int height, int cols) -> ()", INFERRED, True),
        ("m::f(int cols, int rows) -> ()", INFERRED, False),
        (WRITTEN, dumped(NUMBERED), False),
        ("m::f(int  rows, int cols) -> ()", declared(WRITTEN, parameter_names=("rows", "cols")), True),
    ],
)
def test_what_a_pin_matches(pin, declaration, matches):
    assert pin_matches(pin, declaration) == matches


@pytest.mark.parametrize(
    ("pin", "schema", "matches"),
    [
        ("removed", None, True),
        ("removed", WRITTEN, False),
        ("name-only", None, False),
        (WRITTEN, None, False),
        (WRITTEN, "m::f(int rows,int cols)->()", True),
        (WRITTEN, "m::f(int rows", False),
    ],
)
def test_what_a_pin_matches_in_a_problem(pin, schema, matches):
    assert pin_is(pin, schema) == matches


def test_an_operator_has_not_become_another_one_or_a_schema_that_it_has_lost():
    assert not has_become(WRITTEN, verdict_on(WRITTEN, NAME), LEVELS)
    renamed = verdict_on("m::f(int a) -> ()", "m::f(int b) -> ()")
    assert has_become("m::f(int  b) -> ()", renamed, LEVELS)
    assert not has_become("m::g(int b) -> ()", renamed, LEVELS)


@pytest.mark.parametrize(("schema", "follows"), [(NUMBERED, True), (WRITTEN, False)])
def test_a_name_only_pin_chains_with_an_inferred_schema_alone(schema, follows):
    verdict = verdict_on("m::f(int a) -> ()", "m::f(int b) -> ()")
    assert leads_to("name-only", schema, verdict, LEVELS) == leads_to(schema, "name-only", verdict, LEVELS) == follows


def test_only_a_schema_with_real_names_says_where_the_cpp_parameters_stand():
    pins = [WRITTEN, NUMBERED, "removed", "name-only", None]
    assert [pin for pin in pins if names_cpp_parameters(pin)] == [WRITTEN]
