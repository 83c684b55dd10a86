import re

import pytest
from hypothesis import given

from schemacheck import Error, compare, parse
from schemacheck.rules.catalogue import CHANGE_RULES, RULES
from schemacheck.rules.demonstration import demonstrate
from tests.rules.changes.sides import declared, dump, findings, source
from tests.support.project import CHECK, cpp, ours
from tests.support.strategies import edits, seeded


def schema(text):
    arguments, _, returns = text.partition(" => ")
    return f"m::f({arguments}) -> {returns or '()'}"


def fired(old, new, profile="default", direction="backward"):
    findings = compare(schema(old), schema(new), profile).findings
    return " ".join(finding.rule for finding in findings if finding.direction == direction)


@pytest.mark.parametrize("rule", [rule for rule in CHANGE_RULES if rule.old], ids=lambda rule: rule.id)
def test_each_rules_example_fires_it_and_no_other(rule):
    assert [finding.rule for finding in demonstrate(rule) if finding.direction == rule.direction] == [rule.id]
    assert re.fullmatch("[a-z]+(-[a-z]+)+", rule.id)
    assert bool(rule.departure) == (rule.default != rule.torch)


SAME = object()
# Old, new, the rules of the default profile, and those of torch. A harmless near miss follows each break.
BACKWARD = [
    ("int a, int b, int c", "int a, int c", "argument-removed", SAME),
    ("int a, int b", "int a, str c", "argument-removed", SAME),
    ("int a, int b", "int p, int? q", "argument-renamed argument-renamed", SAME),
    ("int a, int b, int c", "int z, int a, int b, int c", "argument-inserted", SAME),
    ("int a, int b", "int a, int b, int z=0", "", SAME),
    ("int a, *, int b=0", "int a, int z=0, *, int b=0", "keyword-inserted", SAME),
    ("int a, *, Tensor(o!) o", "int a, int z=0, *, Tensor(o!) o", "", SAME),
    ("int a, *, Tensor(o!) o", "int a, int z, *, Tensor(o!) o", "required-argument-added", SAME),
    ("*, Tensor(o!) o", "*, Tensor(p!)? p=None, Tensor(o!) o", "keyword-inserted", SAME),
    ("int a", "int a, *, Tensor(o!)[] o", "required-out-added", ""),
    ("int a => Tensor", "int a, *, Tensor(o!) o => Tensor(o!)", "required-out-added", "aliasing-changed"),
    ("Tensor(p!) a", "int a", "argument-type-changed", SAME),
    ("int a", "int a, *, Tensor(o!)? o=None", "", SAME),
    ("int a, int b, int c", "int c, int a, int b", "arguments-reordered", SAME),
    ("*, Tensor(o!) o, int b=0", "*, int b=0, Tensor(o!) o", "keywords-reordered", SAME),
    ("int a, int b, int c", "int a, *, int b, int c", "argument-made-keyword-only", SAME),
    ("*, int b, int c", "int b, int c", "", SAME),
    ("*, Tensor(o!) o, Tensor(p!) p", "Tensor(o!) o, *, Tensor(p!) p", "", "out-made-positional"),
    ("int a=1", "float a=1", "argument-type-changed", SAME),
    ("int a=1", "float a=2", "argument-type-changed default-changed", SAME),
    ("int[2] a=1", "int[3] a=1", "list-size-changed", SAME),
    ("float a=1", "float? a=1", "default-changed", SAME),
    ("float a=1", "float? a=1.", "", SAME),
    ("int[] a=4", "int[] a=[4, 4, 4]", "", SAME),
    ("int[] a=4", "int[] a=[4]", "default-changed", SAME),
    ("SymInt?[] a", "int?[]? a", "symint-narrowed", ""),
    ("(str, SymInt[]) a", "(str, int[]) a", "symint-narrowed", ""),
    ("SymInt a", "Union(int, str) a", "symint-narrowed", ""),
    ("SymInt a", "Scalar? a", "", SAME),
    ("*, int[3] a=1", "*, SymInt[3] a=1", "broadcast-lost", ""),
    ("int[3] a", "SymInt[3]? a", "broadcast-lost", ""),
    ("int[] a", "SymInt[] a", "", SAME),
    ("Layout[]? a", "MemoryFormat[]? a", "enum-changed", ""),
    ("Layout? a", "Scalar? a", "enum-reinterpreted", ""),
    ("ScalarType a", "SymInt a", "enum-changed", ""),
    ("Layout[] a", "int[] a", "enum-changed", ""),
    ("MemoryFormat a", "Union(MemoryFormat, str) a", "enum-changed", ""),
    ("Layout a", "Layout? a", "", SAME),
    ("float? a", "Scalar? a", "conversion-lost", ""),
    ("Device a", "Any a", "conversion-lost", ""),
    ("Union(float, str) a", "Union(float, str, bool) a", "", SAME),
    ("Tensor?[] a, int b", "Any a, int b", "dispatch-tensor-lost", ""),
    ("Tensor[] a, Tensor b", "Tensor[]? a, Tensor b", "", SAME),
    ("Tensor a => Tensor", "Tensor(p!) a => Tensor(p!)", "mutation-changed", SAME),
    ("Tensor a, Tensor! b", "Tensor! a, Tensor! b", "mutation-changed", SAME),
    ("Tensor a => Tensor", "Tensor(p) a => Tensor(p)", "aliasing-changed", SAME),
    ("Tensor(p) a, Tensor(q) b", "Tensor(p) a, Tensor(p) b", "aliasing-changed", SAME),
    ("Tensor(p) a, Tensor(q) b => Tensor(p)", "Tensor(q) a, Tensor(p) b => Tensor(p)", "aliasing-changed", SAME),
    ("Tensor(p) a, Tensor(q) b => Tensor(p)", "Tensor(q) a, Tensor(p) b => Tensor(q)", "", "alias-renamed"),
    ("Tensor(p!)[] a", "Tensor[](p!) a", "aliasing-changed", SAME),
    ("Tensor(p!)? a", "Tensor!? a", "write-mark-unnamed", SAME),
    ("Tensor![] a", "Tensor(p!)[] a", "", "alias-renamed"),
    ("Tensor(p) a => Tensor(p)", " => Tensor", "argument-removed", SAME),
    ("(int, Tensor[]) a", "(int, Tensor(p!)[]) a", "nested-mutation-changed", ""),
    ("Dict(str, Tensor(p!)) a", "Dict(str, Tensor(q!)) a", "", SAME),
    (" => (int, int)", " => (float, int, int)", "return-count-changed", SAME),
    (" => (int p, int q)", " => (int q, int p)", "return-renamed", SAME),
    (" => int p", " => int", "", "return-named"),
    (" => int[2]", " => int[3]", "return-type-changed", SAME),
    (" => int", " => (int, ...)", "return-count-changed", SAME),
    ("Tensor(p -> q) a, Tensor(q) b", "Tensor(q -> p) a, Tensor(q) b", "aliasing-changed", SAME),
    ("Tensor(p -> *) a", "Tensor(q -> *) a", "", "alias-renamed"),
    ("Tensor(p -> q) a", "Tensor(r -> s) a", "", "alias-renamed"),
    ("Tensor(p -> q) a => Tensor(p)", "Tensor(p -> q) a => Tensor(q)", "aliasing-changed", SAME),
    ("Tensor(p|q) a => (Tensor(p), Tensor(q))", "Tensor(p|q) a => (Tensor(p), Tensor(p))", "aliasing-changed", SAME),
    ("Tensor(p! -> ) a", "Tensor(p!) a", "aliasing-changed", SAME),
    ("Tensor(p -> *) a => Tensor(p)[]", " => Tensor[]", "argument-removed", SAME),
    ("Dict(str, Tensor) a", "Dict(str, Tensor(p)) a", "", SAME),
    ("(Tensor(p!), Tensor) a", "(Tensor, Tensor(p!)) a", "nested-mutation-changed", ""),
    ("Union(Tensor(p!), str) a", "Union(str, Tensor(p!)) a", "", SAME),
    ("Tensor(p) a, Tensor(p) b", "Tensor(p!) a, Tensor(p!) b", "mutation-changed mutation-changed", SAME),
    ("Tensor(p!) a, Tensor(q!)[](p) b", "Tensor(q!)[](p) b", "argument-removed", SAME),
    ("int a, int a, *, Tensor(o!) o", "int a, int a, *, Tensor(o!) o, int z=0", "", SAME),
    ("Tensor(p -> q) a => Tensor(p)", "Tensor(q -> p) a => Tensor(q)", "", "alias-renamed"),
    ("int a", "int a, ...", "varargs-changed", SAME),
    ("int a, ...", "int? a, ...", "", SAME),
    ("int a, *, int b=0", "int a, int z, *, int b=0", "required-argument-added", SAME),
    ("*, Tensor(o!) o", "*, Tensor(p!) p, Tensor(o!) o", "required-argument-added", SAME),
    ("*, Tensor o", "*, int z=0, Tensor(o!) o", "keyword-inserted mutation-changed", SAME),
    ("*, Tensor(o!) o", "Tensor o", "mutation-changed", SAME),
    ("*, Tensor x", "*, Tensor(o!) o", "argument-removed required-out-added", "argument-removed"),
    ("int a=0, *, Tensor(o!) o", "int a=0, int a=1, *, Tensor(o!) o", "duplicate-argument", ""),
    ("*, Tensor(o!) o, int a=0", "int a=0, *, Tensor(o!) o, int a=0", "duplicate-argument", ""),
    ("int a", "ScalarType a", "enum-reinterpreted", ""),
    ("SymInt[2] a", "SymInt[2]? a", "", SAME),
    ("Union(SymInt, str) a", "Union(int, str) a", "symint-narrowed", ""),
    ("Device a", "Union(Device, str) a", "conversion-lost", ""),
    ("float[] a", "Any a", "conversion-lost", ""),
    ("Tensor[] a, Tensor? b", "Tensor[]? a, Tensor? b", "dispatch-tensor-lost", ""),
    ("int[1] a=1", "int[2] a=1", "list-size-changed", SAME),
    ("int[] a=[1, 2]", "float[] a=[1, 3]", "argument-type-changed default-changed", SAME),
    ("Tensor(p!)[](q) a", "Tensor(p!)[](q!) a", "mutation-changed", SAME),
    ("Tensor(p!)[](q)[] a", "Tensor(p!)[](q!)[] a", "mutation-changed", SAME),
    (" => Tensor(p)?", " => Tensor", "aliasing-changed", SAME),
    (" => Tensor(p)", " => Tensor?", "return-type-changed", SAME),
    ("Tensor a, Tensor b", "Tensor(p) a, Tensor(p -> *) b", "aliasing-changed aliasing-changed", SAME),
    ("Tensor(p) a, Tensor(q) b", "Tensor(p!) a, Tensor(p) b", "mutation-changed", SAME),
    ("Tensor(p) a, Tensor(q) b", "Tensor(p) b", "argument-removed", SAME),
    ("Dict(str, Tensor) a", "Dict(int, Tensor(p!)) a", "argument-type-changed", SAME),
    ("Dict(str, Tensor) a", "Dict(str, Tensor(p!))(q!) a", "mutation-changed", SAME),
]


@pytest.mark.parametrize(("old", "new", "default", "torch"), BACKWARD)
def test_one_cause_gives_one_finding(old, new, default, torch):
    assert fired(old, new) == default
    assert fired(old, new, "torch") == (default if torch is SAME else torch)


@pytest.mark.parametrize(
    ("old", "new", "rules"),
    [
        ("int a", "int a=1", "forward-argument-changed"),
        ("int a", "int a, bool[2] b=True", "forward-argument-added"),
        ("int a", "int a, int[2]? b=None", ""),
        ("int a=1", "int a=2", ""),
        ("int a=1, int b=1", "int a=2, int? b=1", "forward-argument-changed"),
        ("Tensor(p) a", "Tensor(q) a", ""),
        ("int a", "int a, int z", ""),
        ("int a=1", "int? a=1, int z", "forward-argument-changed"),
        ("*, Tensor(o!) o", "*, Tensor(p!) p, Tensor(o!) o", ""),
    ],
)
def test_a_forward_finding_is_for_a_cause_of_its_own(old, new, rules):
    assert fired(old, new, direction="forward") == rules


def test_a_finding_says_what_changed_and_where():
    def described(old, new):
        return [(finding.argument, finding.message) for finding in compare(schema(old), schema(new)).findings]

    assert described("Tensor(p!) a", "Tensor a") == [
        ("a", "Argument `a` is no longer written to: `Tensor(p!)` became `Tensor`.")
    ]
    assert described("Tensor(p) a => (Tensor, Tensor(p))", "Tensor(p) a => (Tensor, Tensor)") == [
        ("return 2", "Return 2 is aliased differently: `Tensor(p)` became `Tensor`.")
    ]
    assert described("(int, Tensor(p!)) a", "(int, Tensor) a") == [
        ("a", "What is inside `a` is no longer written to: `(int, Tensor(p!))` became `(int, Tensor)`.")
    ]
    assert described("int a, int b", "*, int a, int b") == [("a", "`a` and `b` can no longer be passed by position.")]
    assert described(" => int", "") == [(None, "It now returns nothing instead of 1 value.")]
    assert described(" => int", " => str") == [("return 1", "The return changed from `int` to `str`.")]
    assert described(" => (int, int)", " => (int, str)") == [("return 2", "Return 2 changed from `int` to `str`.")]
    assert described("int? a", "int a") == [("a", "Argument `a` changed from `int?` to `int`.")]


def test_advice_to_add_an_argument_mentions_the_kernels():
    for new in ("int a, int z", "int z=0, int a=0", "int a, *, Tensor(z!) z"):
        assert "the fake kernel" in compare(schema("int a"), schema(new)).findings[0].fix


def test_a_long_run_of_one_rule_is_folded_and_still_fails():
    old, new = (schema(", ".join(f"int a{index}={default}" for index in range(22))) for default in (1, 2))
    findings = [finding for finding in compare(old, new).findings if finding.direction == "backward"]
    assert [finding.argument for finding in findings] == [f"a{index}" for index in range(20)]
    assert findings[-1].message == "The default of `a19` changed from `1` to `2`. The like holds for `a20` and `a21`."


def test_each_direction_has_its_own_verdict():
    def verdicts(old, new):
        result = compare(parse(old), new)
        return result.backward_compatible, result.forward_compatible

    assert verdicts(schema("int a=1"), schema("int a=2")) == (False, False)
    assert verdicts(schema("int a"), schema("")) == (False, True)
    assert verdicts(schema("int a"), schema("int? a")) == (True, False)
    assert verdicts(schema("int a"), schema("int a, ...")) == (False, False)
    assert verdicts(schema("int[2] a"), schema("int[3] a")) == (False, False)
    assert verdicts("m::f() -> ()", "m::g() -> ()") == (False, False)
    with pytest.raises(Error, match="default, torch"):
        compare(schema(""), schema(""), profile="strict")


@pytest.mark.parametrize(
    ("old", "new", "call"),
    [
        ("Tensor from, int a=1", "Tensor from, int a=2", "(from_)  # now runs with a=2"),
        ("int[2] a=1", "int[2]? a=1", "()  # now runs with a=1 instead of [1, 1]"),
        ("Tensor a", "Tensor[] a", "(a)  # now raises"),
        ("*, int from", "*, int to", '(**{"from": 1})  # now raises'),
        ("int a, int b", "int b, int a", "(1, 2)  # the kernel now gets another value for a"),
        ("Tensor x, int[2] a=1", "Tensor x, SymInt[2] a=1", "(x, a=2)  # now raises"),
    ],
)
def test_example_calls(old, new, call):
    assert compare(schema(old), schema(new)).findings[0].example == f"torch.ops.m.f.default{call}"


def test_a_removal_has_no_example_if_the_call_would_repeat_a_keyword():
    # Torch refuses every call to this operator: `v=1` counts as given twice, and neither `v` goes by position.
    (finding,) = compare(schema("Tensor x, *, int v, int v"), "m::g() -> ()").findings
    assert (finding.rule, finding.example) == ("operator-removed", None)
    (finding,) = compare(schema("int v, *, int v"), "m::g() -> ()").findings
    assert finding.example == "torch.ops.m.f.default(1, v=2)  # now raises"


def test_a_break_of_saved_models_alone_says_so():
    (finding,) = compare(schema("*, int a, int b"), schema("*, int b, int a")).findings
    assert finding.example is None
    assert "Only saved mobile models break" in finding.message


@seeded(400)
@given(edits())
def test_the_profiles_differ_only_by_their_listed_rules(pair):
    default, torch = (
        {f.rule for f in compare(*pair, profile).findings if f.direction == "backward"}
        for profile in ("default", "torch")
    )
    assert all(RULES[rule].departure for rule in default ^ torch) or "required-out-added" in default
    assert compare(pair[1], str(parse(pair[1]))).findings == ()


@pytest.mark.parametrize(
    ("new", "hint"),
    [
        ("n::old_pack(Tensor x, int k) -> Tensor", "It may have moved to `n::old_pack`."),
        ("m::squeeze(Tensor x) -> Tensor", "It may have been renamed: `m::squeeze` is new, with the same signature."),
        ("m::squeeze(Tensor x) -> Tensor\nm::pack(Tensor x) -> Tensor", "`m::pack` is new, with the same signature."),
        ("m::squeeze(Tensor x) -> Tensor\nm::other(Tensor x) -> Tensor", "The operator was removed."),
        ("m::old_pack.x(int k) -> Tensor", "The overload was removed."),
    ],
)
def test_a_removal_points_to_a_likely_successor(project, new, hint):
    (finding,) = project.sides("m::old_pack(Tensor x) -> Tensor", new).report()["findings"]
    assert finding["message"].endswith(hint)


def test_capture_is_no_warning_when_the_source_shows_a_harmless_order(project):
    old, newcomer = "f.any(Tensor x, Scalar k) -> ()", "f.whole(Tensor x, int k) -> ()"
    project.write({"old.cpp": cpp(old), "first.cpp": cpp(newcomer, old), "last.cpp": cpp(old, newcomer)})
    (finding,) = project.report("check first.cpp --against old.cpp")["findings"]
    assert (finding["op"], finding["rule"], finding["level"]) == ("m::f.whole", "overload-captures", "warning")
    assert project.report("check last.cpp --against old.cpp")["findings"] == []
    assert len(project.sides(f"m::{old}", f"m::{old}\nm::{newcomer}").report()["findings"]) == 1
    assert project.sides(f"m::{old}", f"m::f.text(Tensor x, str k) -> ()\nm::{old}").report()["findings"] == []


@pytest.mark.parametrize(
    ("sibling", "newcomer", "call"),
    [
        ("Tensor x", "Tensor y", "(x)"),
        ("Tensor x", "Tensor x, *, int z=0", "(x)"),
        ("Tensor x", "Tensor x, *, int z", None),
        ("Tensor x, int a=0, int b=0", "Tensor x, *, int b", "(x, b=3)"),
    ],
)
def test_a_new_overload_captures_a_usual_call_to_its_sibling(sibling, newcomer, call):
    old = f"m::f.old({sibling}) -> ()"
    found = findings(source(old), source(declared(old, path="a"), declared(f"m::f.new({newcomer}) -> ()", path="b")))
    examples = [f"torch.ops.m.f{call}  # now runs this overload, if it is registered first"] if call else []
    assert [finding.example for finding in found] == examples


def test_a_capture_is_reported_once_and_needs_two_schemas():
    siblings, newcomer = ["m::f.a(int k) -> ()", "m::f.b(int n) -> ()"], "m::f.new(Scalar k) -> ()"
    assert len(findings(dump(*siblings), dump(newcomer, *siblings))) == 1
    assert findings(source("m::f.a"), source(newcomer, "m::f.a")) == []
    assert findings(source(*siblings), source("m::f.new", *siblings)) == []


def test_a_core_tag_is_missed_only_by_a_side_that_carries_tags(project):
    line = "m::f() -> ()"
    assert project.sides(ours(f"{line}\n# tags: m::f core"), ours(line)).broken() == {"m::f"}
    assert project.broken(f"{CHECK} --profile torch") == set()
    assert project.write({"new.txt": line}).broken() == set()


@pytest.mark.parametrize(
    ("dumped", "declared", "is_found"),
    [
        ("f(Dict(str, Tensor) d, (int, int) p) -> ()", "f(Dict(str, Tensor(a!)) d, (SymInt, Layout) p) -> ()", False),
        ("f(Tensor[](!)[] d) -> ()", "f(Tensor(a!)[][] d) -> ()", False),
        ("f(int[2] d=7) -> ()", "f(int[2] d=[7, 7, 7]) -> ()", False),
        ("f(PyObject d) -> ()", "f(Opaque d) -> ()", False),
        ("f(int? dtype) -> (Tensor)", "f(ScalarType? dtype) -> Tensor", False),
        ("f(int? dtype) -> Tensor", "f(ScalarType? dtype) -> Tensor", True),
        ("f(Dict(str, Tensor(a!)) d) -> ()", "f(Dict(str, Tensor) d) -> ()", True),
    ],
)
def test_what_a_dump_could_not_show_is_no_finding(project, dumped, declared, is_found):
    project.write({"dump.txt": f"m::{dumped}", "ops.cpp": cpp(declared)})
    for command in ("check ops.cpp --against dump.txt", "check dump.txt --against ops.cpp"):
        assert bool(project.report(command)["findings"]) == is_found
