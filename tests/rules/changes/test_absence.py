"""An operator or a tag that the new side does not show is not always gone."""

import pytest
from msgspec.structs import replace

from schemacheck.rules.changes.differences import differences
from schemacheck.rules.levels import make_levels
from tests.rules.changes.sides import declared, dump, findings, fired, gap, source

F = "m::f(Tensor x) -> Tensor"


@pytest.mark.parametrize(
    ("old_gaps", "new_gaps", "rule"),
    [
        ([], [gap("new")], "schema-lost"),
        ([], [gap("new", "moved.cpp")], "schema-lost"),
        ([gap("old")], [gap("edited")], "schema-lost"),
        ([gap("old")], [gap("old")], "operator-removed"),
        ([gap("old", "other.cpp")], [gap("edited", "other.cpp")], "operator-removed"),
        ([gap("old", "other.cpp")], [gap("edited", "moved.cpp")], "operator-removed"),
        ([], [gap("new", name="m::g")], "operator-removed"),
        (
            [gap("old", "a"), gap("twin", "b")],
            [gap("edited", "a"), gap("twin", "b"), gap("twin", "b")],
            "operator-removed",
        ),
    ],
)
def test_an_operator_may_hide_in_a_declaration_that_has_become_unreadable(old_gaps, new_gaps, rule):
    assert fired(source(F, unresolved=old_gaps), source(unresolved=new_gaps)) == rule


def test_a_hidden_operator_is_not_called_removed():
    old, new = source(F), source(unresolved=[gap("new")])
    (finding,) = findings(old, new)
    assert finding.message.endswith("It may be in the one at ops.cpp:7, which cannot: the schema is computed.")
    assert finding.example is None
    assert [(one.change, one.breaking) for one in differences(old, new, make_levels())] == [("changed", True)]


def test_a_likely_successor_explains_it_better_than_a_gap_in_another_file():
    renamed = "m::g(Tensor x) -> Tensor"
    assert fired(source(F), source(renamed, unresolved=[gap("new", "other.cpp")])) == "operator-removed"
    (finding,) = findings(source(F), source(renamed, unresolved=[gap("new")]))
    assert finding.rule == "schema-lost"
    assert finding.message.endswith("It may have been renamed: `m::g` is new, with the same signature.")


def test_a_gap_that_belongs_to_another_operator_hides_nothing():
    def new(reason):
        other = declared("m::g() -> ()")
        return source(other, unresolved=[replace(gap("new"), location=other.location, reason=reason)])

    assert fired(source(F), new("the default of 'k' in m::g is not known")) == "operator-removed"
    assert fired(source(F), new("the schema is computed")) == "schema-lost"


def test_a_new_gap_among_other_operators_hides_nothing():
    other = declared("m::g() -> ()", path="other.cpp")
    assert fired(source(F, other), source(other, unresolved=[gap("new", "other.cpp")])) == "operator-removed"


@pytest.mark.parametrize(
    ("has_earlier_digests", "earlier", "rule"),
    [(True, [gap("stored")], "operator-removed"), (False, [gap("stored")], "schema-lost"), (True, None, "schema-lost")],
)
def test_an_earlier_releases_snapshot_is_held_to_that_releases_digests(has_earlier_digests, earlier, rule):
    old, new = source(F, unresolved=[gap("stored")]), source(unresolved=[gap("todays")])
    old.has_earlier_digests, new.earlier_unresolved = has_earlier_digests, earlier
    assert fired(old, new) == rule


def test_one_of_several_declarations_may_lose_its_schema():
    mixed = source(F, declared("m::f", path="other.cpp"))
    assert fired(source(F), mixed) == "schema-lost"
    assert fired(dump(F), mixed) == ""
    assert fired(mixed, source("m::f(Tensor? x) -> Tensor", declared("m::f", path="other.cpp"))) == ""


def test_a_dump_cannot_tell_that_a_gap_is_new():
    assert fired(dump(F), source(unresolved=[gap("any")])) == "operator-removed"


def test_a_changed_macro_is_named():
    new = source(declared("two::f(Tensor x) -> Tensor", name_macros=("EXT",)))
    for old in (source(declared(F, name_macros=("EXT",))), dump(F)):
        (finding,) = findings(old, new)
        assert (finding.rule, finding.level) == ("operator-removed", "error")
        assert "now named `two::f`" in finding.message
        assert "the macro `EXT`" in finding.message
    (finding,) = findings(source(F), new)
    assert finding.message == "The operator was removed. It may have moved to `two::f`."


def test_a_macro_is_not_blamed_for_one_operator_that_moves():
    def side(*names):
        return source(*(declared(f"{name}() -> ()", name_macros=("EXT",)) for name in names))

    (finding,) = findings(side("m::f", "m::g"), side("m_cache::f", "m::g"))
    assert finding.message == "The operator was removed. It may have moved to `m_cache::f`."


def test_tags_that_became_unknown_were_not_dropped():
    core = source(declared(F, tags=["core"]))
    assert fired(core, source(F)) == "core-tag-dropped"
    assert fired(core, core) == ""
    assert fired(core, source()) == "operator-removed"
    unknown = source(declared(F, tags_known=False))
    assert fired(core, unknown) == ""
    assert differences(core, unknown, make_levels()) == []


def test_another_operators_unknown_default_does_not_hide_a_removal(project):
    def module(name, default):
        declare = f'@torch.library.custom_op("m::{name}", mutates_args=())'
        return f"import torch, outside\n{declare}\ndef op(x: torch.Tensor, {default}) -> torch.Tensor: ...\n"

    project.commit({"ops.py": module("f", "k: int = 1")}).write({"ops.py": module("g", "e: float = outside.E")})
    report = project.report("check --against git:HEAD")
    assert ([finding["rule"] for finding in report["findings"]], len(report["unresolved"])) == (["operator-removed"], 1)
