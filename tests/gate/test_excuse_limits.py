"""Where blame, upgraders and entries must stop."""

import pytest

from tests.support.project import CHECK, cpp, entry, ours

KEEP = "m::keep() -> ()\n"


def statuses(project, command=CHECK):
    return {finding["rule"]: finding["status"] for finding in project.report(command)["findings"]}


def with_base(project, nightly, base, checked, options=""):
    project.sides(f"m::f({nightly}) -> ()", f"m::f({checked}) -> ()").write({"base.txt": f"m::f({base}) -> ()"})
    return statuses(project, f"{CHECK} --base base.txt {options}")


def test_a_warning_that_the_change_brings_to_a_broken_operator_is_open(project):
    found = with_base(project, "int a, float b", "int z, float b", "int z, Scalar b")
    assert (found["argument-renamed"], found["conversion-lost"]) == ("inherited", "open")


@pytest.mark.parametrize(("last", "options"), [("Scalar b", ""), ("float? b", "--forward error")])
def test_only_a_backward_error_makes_a_change_harmful(project, last, options):
    found = with_base(project, "int a, float b", "str a, float b", f"str? a, {last}", options)
    assert found["argument-type-changed"] == "inherited"


def test_a_break_that_takes_two_steps_is_not_inherited_from_a_warning(project):
    found = with_base(project, "ScalarType a", "int a", "Layout a")
    assert found["enum-changed"] == "open"


def test_an_upgrader_does_not_excuse_a_forward_error(project):
    project.sides(ours("m::f(int a) -> ()"), ours("m::f(int? a) -> ()\n# upgrader: m::f(int a) -> ()"))
    assert statuses(project, f"{CHECK} --forward error") == {"forward-argument-changed": "open"}


def test_an_entry_is_cited_before_an_upgrader(project):
    project.sides(ours("m::f(int a) -> ()"), ours("m::f(int b) -> ()\n# upgrader: m::f(int a) -> ()"))
    project.write({"a.toml": entry("m::f", "permanent = true")})
    assert statuses(project, f"{CHECK} --allowlist a.toml") == {"argument-renamed": "allowed"}


def test_a_siblings_upgrader_does_not_excuse_a_capture(project):
    old = "m::f.old(int k) -> ()"
    project.sides(ours(old), ours(f"m::f.new(Scalar k) -> ()\n{old}\n# upgrader: {old}"))
    assert statuses(project) == {"overload-captures": "open"}


def test_no_upgrader_excuses_an_operator_whose_schema_was_not_known(project):
    project.sides(ours(f"{KEEP}# name-only: m::f"), ours(f"{KEEP}# upgrader: m::f(int a) -> ()"))
    assert statuses(project, f"{CHECK} --profile torch") == {"operator-removed": "open"}


def test_the_baselines_core_tag_protects_an_operator_from_removal(project):
    project.sides(ours(f"{KEEP}m::f() -> ()\n# tags: m::f core"), ours(KEEP))
    project.write({"a.toml": entry("m::f", "permanent = true")})
    assert statuses(project, f"{CHECK} --allowlist a.toml") == {"operator-removed": "open"}


@pytest.mark.parametrize(
    "keys",
    [
        ["permanent = true"],
        ["was = 'm::f() -> ()'", "permanent = true"],
        ["was = 'm::f() -> ()'", "becomes = 'm::f() -> ()'"],
    ],
)
def test_an_entry_that_pins_no_change_of_schema_covers_a_dropped_tag(project, keys):
    project.sides(ours("m::f() -> ()\n# tags: m::f core"), ours("m::f() -> ()"))
    project.write({"a.toml": entry("m::f", "protected = true", *keys)})
    assert statuses(project, f"{CHECK} --allowlist a.toml") == {"core-tag-dropped": "allowed"}


def inferred(types):
    arguments = ", ".join(f"{type_} _{place}" for place, type_ in enumerate(types.split()))
    return f"m::f({arguments}) -> ()"


@pytest.mark.parametrize(
    ("old", "new", "was", "becomes", "found"),
    [
        # The pinned schemas show this swap.
        ("int64_t a, bool b", "bool b, int64_t a", "int bool", "bool int", {"arguments-reordered": "allowed"}),
        # They do not show this one, so an entry for the new parameter does not cover it.
        (
            "int64_t a, int64_t b",
            "int64_t b, int64_t a, bool c",
            "int int",
            "int int bool",
            {"arguments-reordered": "open", "required-argument-added": "allowed"},
        ),
    ],
)
def test_a_pin_covers_a_swap_of_cpp_parameters_only_if_it_shows_it(project, old, new, was, becomes, found):
    for name, parameters in (("old.cpp", old), ("new.cpp", new)):
        project.write({name: f'void f({parameters});\nTORCH_LIBRARY(m, m) {{ m.def("f", &f); }}'})
    project.write({"a.toml": entry("m::f", f"was = '{inferred(was)}'", f"becomes = '{inferred(becomes)}'")})
    assert statuses(project, "check new.cpp --against old.cpp --allowlist a.toml") == found


def link(was, becomes, *rules):
    """An entry from one list of arguments to another. None stands for a removed operator."""
    keys = [
        f"was = 'm::f({was}) -> ()'",
        "becomes = 'removed'" if becomes is None else f"becomes = 'm::f({becomes}) -> ()'",
    ]
    return entry("m::f", "protected = true", *keys, *([f"rules = {list(rules)}"] if rules else []))


FIRST = "int a, float b=1"


@pytest.mark.parametrize(
    ("links", "last", "still_open"),
    [
        (
            [
                (FIRST, "int a, float b=2", "default-changed"),
                ("int a, float b=2", "int z, float b=2", "argument-renamed"),
            ],
            "int z, float b=2",
            [],
        ),
        # The first step breaks more than its entry names.
        (
            [(FIRST, "str a, float b=2", "default-changed"), ("str a, float b=2", "str a, float z=2")],
            "str a, float z=2",
            ["argument-type-changed", "argument-renamed"],
        ),
        (
            [(FIRST, "int a, Scalar b=2.0", "default-changed"), ("int a, Scalar b=2.0", "int z, Scalar b=2.0")],
            "int z, Scalar b=2.0",
            ["conversion-lost"],
        ),
        ([(FIRST, "int z"), ("int z", None, "operator-removed")], None, []),
        ([(FIRST, "int z"), ("int z", None, "default-changed")], None, ["operator-removed"]),
    ],
)
def test_an_entry_for_some_rules_is_a_link_only_for_those(project, links, last, still_open):
    project.sides(f"m::f({FIRST}) -> ()", KEEP if last is None else f"m::f({last}) -> ()")
    project.write({"a.toml": "".join(link(*one) for one in links)})
    found = statuses(project, f"{CHECK} --allowlist a.toml --forward off")
    assert {rule for rule, status in found.items() if status == "open"} == set(still_open)


def test_an_entry_with_one_pin_is_no_link(project):
    project.sides("m::f(int a) -> ()", "m::f(int c) -> ()")
    halves = entry("m::f", "was = 'm::f(int b) -> ()'", "permanent = true")
    halves += entry("m::f", "becomes = 'm::f(int z) -> ()'", "permanent = true")
    project.write({"a.toml": link("int a", "int b") + halves})
    assert statuses(project, f"{CHECK} --allowlist a.toml") == {"argument-renamed": "open"}


def test_a_chain_of_schemas_does_not_cover_a_dropped_tag(project):
    project.sides(ours("m::f(int a) -> ()\n# tags: m::f core"), ours("m::f(int c) -> ()"))
    project.write({"a.toml": link("int a", "int b") + link("int b", "int c")})
    assert statuses(project, f"{CHECK} --allowlist a.toml") == {
        "argument-renamed": "allowed",
        "core-tag-dropped": "open",
    }


def test_one_entry_for_another_rule_is_no_chain(project):
    project.sides("m::f(ScalarType a) -> ()", "m::f(Layout a) -> ()")
    project.write({"a.toml": link("ScalarType a", "int a", "enum-reinterpreted") + link("str s", "str t")})
    assert statuses(project, f"{CHECK} --allowlist a.toml")["enum-changed"] == "open"


def test_an_argument_that_the_base_removed_does_not_excuse_removing_the_operator(project):
    project.sides(f"{KEEP}m::f(int a) -> ()", KEEP).write({"base.txt": f"{KEEP}m::f() -> ()"})
    assert statuses(project, f"{CHECK} --base base.txt") == {"operator-removed": "open"}


def test_an_operator_that_the_base_only_hides_is_not_gone_already(project):
    hidden = cpp("keep() -> ()") + "TORCH_LIBRARY_FRAGMENT(m, m) { m.def(computed()); }\n"
    project.commit({"ops.cpp": cpp("keep() -> ()", "f(int a) -> ()")}).commit({"ops.cpp": hidden})
    project.write({"ops.cpp": cpp("keep() -> ()")})
    assert statuses(project, "check --against git:HEAD~1 --base git:HEAD") == {"operator-removed": "open"}
