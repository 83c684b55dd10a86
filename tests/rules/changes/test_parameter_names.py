"""Schemas that torch infers from C++ functions."""

import pytest

from schemacheck import compare
from schemacheck.rules.changes.differences import differences
from schemacheck.rules.levels import make_levels
from tests.rules.changes.sides import declared, dump, findings, fired, source


def inferred(parameters):
    """The source that binds a function with these parameters, such as `Tensor x, int`."""
    types, names = zip(*(parameter.partition(" ")[::2] for parameter in parameters.split(", ")), strict=True)
    arguments = ", ".join(f"{type_} _{index}" for index, type_ in enumerate(types))
    return source(declared(f"m::f({arguments}) -> Tensor _0", parameter_names=names))


PLAN = "Tensor x, int rows, int cols"


@pytest.mark.parametrize(
    ("new", "rule", "message"),
    [
        ("Tensor x, int cols, int rows", "arguments-reordered", "Argument `cols` now comes before `rows`."),
        ("int rows, Tensor x, int cols", "arguments-reordered", "Argument `rows` now comes before `x`."),
        (f"{PLAN}, int stream", "required-argument-added", "New argument `int stream` has no default."),
        (f"{PLAN}, int", "required-argument-added", "New argument `int _3` has no default."),
        ("Tensor x, int n, int rows, int cols", "argument-inserted", "Argument `n` was inserted before `rows`."),
        ("Tensor input, int cols", "argument-removed", "Argument `rows` was removed."),
        ("Tensor x, int rows, str mode", "argument-type-changed", "Argument `cols` changed from `int` to `str`."),
    ],
)
def test_a_break_is_told_by_the_cpp_names(new, rule, message):
    (finding,) = findings(inferred(PLAN), inferred(new))
    assert (finding.rule, finding.level) == (rule, "error")
    assert finding.message.startswith(message)
    assert "=" not in finding.example


@pytest.mark.parametrize("profile", ["default", "torch"])
@pytest.mark.parametrize(
    "new", ["Tensor input, int n_rows, int n_cols", "Tensor, int, int cols", "Tensor y, int? h, int w"]
)
def test_a_cpp_name_that_changes_is_no_finding(new, profile):
    assert fired(inferred(PLAN), inferred(new), profile) == ""


def test_the_advice_says_that_a_cpp_default_is_lost():
    def method(*types):
        arguments = "".join(f", {type_} _{index}" for index, type_ in enumerate(types, 1))
        text = f"f(__torch__.torch.classes.m.C _0{arguments}) -> int _0"
        return source(declared(text, parameter_names=("self", *("k" for _ in types))))

    assert "Write the schema out" in findings(inferred(PLAN), inferred(f"{PLAN}, bool fast"))[0].fix
    assert "`torch::arg`" in findings(method(), method("int"))[0].fix
    assert findings(inferred(PLAN), inferred("Tensor x, int cols, int rows"))[0].fix == "Restore the order."


def test_a_dump_takes_the_names_of_the_source():
    built = dump("m::f(Tensor _0, int _1, int _2) -> Tensor _0")
    assert fired(built, inferred(PLAN), "torch") == fired(inferred(PLAN), built, "torch") == ""
    (finding,) = findings(built, inferred("Tensor x, int rows, str mode"))
    assert finding.message.startswith("Argument `mode` changed from `int` to `str`.")
    (finding,) = findings(inferred("Tensor x, int rows, str mode"), built)
    assert finding.message.startswith("Argument `mode` changed from `str` to `int`.")


def test_writing_the_schema_out_only_warns():
    written = source("m::f(Tensor x, int rows, int n, int stream=0) -> Tensor")
    (finding,) = findings(inferred(PLAN), written)
    assert (finding.rule, finding.level) == ("argument-renamed", "warning")
    assert "such as `_0`, are now named `x`, `rows` and `n`." in finding.message
    assert fired(inferred(PLAN), written, "torch") == "argument-renamed return-named"


def test_a_written_schema_must_keep_the_order_of_the_parameters():
    swapped = source("m::f(Tensor x, int cols, int rows) -> Tensor")
    assert fired(inferred(PLAN), swapped) == "argument-renamed? arguments-reordered"


def test_a_change_of_type_is_one_finding_when_names_come_or_go():
    (finding,) = findings(inferred("int k"), source("m::f(str mode) -> Tensor"))
    assert finding.message.startswith("Argument `mode` changed from `int` to `str`.")
    (finding,) = findings(source("m::f(str mode) -> Tensor"), inferred("int k"))
    assert finding.message.startswith("Argument `mode` changed from `str` to `int`.")


def test_real_names_that_become_numbers_are_a_break():
    (finding,) = findings(source("m::f(Tensor x) -> Tensor"), inferred("Tensor x"))
    assert (finding.level, finding.message) == ("error", "Argument `x` was renamed to `_0`.")


def test_names_that_torch_arg_gives_are_real():
    def method(name):
        text = f"f(__torch__.torch.classes.m.C _0, int {name}) -> int _0"
        return source(declared(text, parameter_names=("self", "k")))

    assert fired(method("by"), method("step")) == "argument-renamed"


@pytest.mark.parametrize(
    ("old", "new", "is_compatible"),
    [
        ("(int _0) -> (int _0, int _1)", "(int k) -> (int, int)", True),
        ("(int _0) -> (int _0, int _1)", "(int _0) -> (int lo, int hi)", True),
        ("(int _1) -> ()", "(int k) -> ()", False),
        ("() -> (int _1, int _0)", "() -> (int, int)", False),
    ],
)
def test_only_the_number_of_its_own_place_is_made_up(old, new, is_compatible):
    assert compare(f"m::f{old}", f"m::f{new}").backward_compatible == is_compatible
    assert not compare(f"m::f{old}", f"m::f{new}", "torch").backward_compatible


@pytest.mark.parametrize("profile", ["default", "torch"])
def test_a_dumps_bare_method_is_the_static_one(profile):
    built, static = dump("version() -> int _0"), source("m.Box::version() -> int _0")
    assert fired(built, static, profile) == fired(static, built, profile) == ""
    assert differences(built, static, make_levels()) == differences(static, built, make_levels()) == []
    assert fired(built, source("m.Box::version"), profile) == ""
    assert fired(built, source("m.Box::version() -> int _0", "m.Bag::version() -> str _0"), profile) == ""
    assert fired(built, source("m.Box::version() -> str _0"), profile) == "return-type-changed"
    assert fired(built, source("version(__torch__.torch.classes.m.Box _0) -> int _0"), profile) == "operator-removed"


def test_a_static_method_has_no_example_call():
    old = source("m.Box::make(int _0) -> int _0")
    for new in ("m.Box::make(str _0) -> int _0", "m::f() -> ()"):
        assert [finding.example for finding in findings(old, source(new))] == [None]


def test_only_a_written_schema_can_be_lost_against_a_dump():
    assert fired(dump("m::f(int _0) -> Tensor _0"), source("m::f")) == ""
    assert fired(dump("m::f(int k) -> Tensor"), source("m::f")) == "schema-lost"
    assert fired(inferred("int k"), source("m::f")) == "schema-lost"
    assert fired(source("m::f"), inferred("int k")) == ""
