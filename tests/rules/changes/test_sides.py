"""Comparing two whole sides."""

import pytest
from msgspec.structs import replace

from schemacheck import Error
from schemacheck.library.conditions import unknown_test
from schemacheck.library.places import Origin
from schemacheck.library.side import BUILT, Side
from schemacheck.rules.changes.sides import require_parsed
from tests.rules.changes.sides import declared, dump, findings, fired, source

X, Y = "m::f(Tensor x) -> ()", "m::f(Tensor y) -> ()"


def with_text(text):
    """A dump of one line, which is not parsed until it has to be."""
    side = Side("dump", kinds={BUILT})
    side.add(replace(declaration, text=text) for declaration in dump(X).declarations())
    return side


def test_only_a_line_that_differs_must_parse():
    broken = "m::f(Tensor x y) -> ()"
    require_parsed([(with_text(broken), with_text(broken))])
    assert findings(with_text(broken), with_text(broken)) == []
    for pair in ((with_text(broken), dump(X)), (dump(X), with_text(broken))):
        with pytest.raises(Error, match="but found 'y'"):
            require_parsed([pair])


def test_each_schema_of_a_removed_operator_is_reported_and_so_is_a_mere_name():
    assert [finding.old for finding in findings(source(X, Y, X), source())] == [X, Y]
    assert [(finding.op, finding.example) for finding in findings(source("m::f", "m::f"), source())] == [("m::f", None)]


def test_a_finding_stands_at_the_new_declaration():
    (finding,) = findings(source(declared(X, path="old.cpp")), source(declared(Y, path="new.cpp")))
    assert finding.location.path == "new.cpp"


def test_a_bare_name_in_source_is_no_static_method():
    assert fired(source("version() -> int"), source("m.Box::version() -> int")) == "operator-removed"


@pytest.mark.parametrize(("is_from_an_earlier_release", "rules"), [(False, "argument-renamed"), (True, "")])
def test_a_snapshot_of_source_has_every_arm_unless_an_earlier_release_wrote_it(is_from_an_earlier_release, rules):
    snapshot = Side("snapshot", kinds={BUILT}, has_earlier_digests=is_from_an_earlier_release)
    snapshot.add([replace(declared(X), origin=Origin("snapshot.txt"))])
    hip = unknown_test("torch.version.hip")
    assert fired(snapshot, source(declared(X, hip), declared(Y, ~hip))) == rules


def test_an_unchanged_line_that_does_not_parse_is_no_sibling_to_capture():
    old, new = with_text("m::f(Tensor x y) -> ()"), with_text("m::f(Tensor x y) -> ()")
    new.add(dump("m::f.new(Tensor x) -> ()").declarations())
    assert findings(old, new) == []


def test_a_name_in_an_earlier_snapshot_matches_whatever_schemas_are_read_now():
    snapshot = Side("snapshot", kinds={BUILT}, has_earlier_digests=True)
    snapshot.add([replace(declared("m::f"), origin=Origin("snapshot.txt"))])
    hip = unknown_test("torch.version.hip")
    assert fired(snapshot, source(X)) == fired(snapshot, source(declared(X, hip), declared(Y, ~hip))) == ""


def test_a_removal_does_not_hide_the_operators_after_it():
    found = findings(source("m::a() -> ()", X), source(Y))
    assert [(finding.op, finding.rule) for finding in found] == [
        ("m::a", "operator-removed"),
        ("m::f", "argument-renamed"),
    ]
