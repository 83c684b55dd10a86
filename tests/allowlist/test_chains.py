import json
import tomllib

import pytest

from tests.support.project import CHECK, entry

KEEP = "m::keep() -> ()\n"
FLAGS = "new.txt --against old.txt --allowlist a.toml --today 2030-01-10"


def schema(arguments):
    return f"m::f({arguments}) -> ()"


def side(arguments):
    return KEEP if arguments is None else KEEP + schema(arguments)


def link(was, becomes, *more):
    end = "removed" if becomes is None else schema(becomes)
    return entry("m::f", f"was = '{schema(was)}'", f"becomes = '{end}'", *more)


A_TO_B, B_TO_C = link("int a", "int b"), link("int b", "int c")


@pytest.mark.parametrize(
    ("entries", "new", "status"),
    [
        ([A_TO_B, B_TO_C], "int c", "allowed"),
        ([B_TO_C, A_TO_B], "int c", "allowed"),
        ([A_TO_B, B_TO_C, link("int c", None)], None, "allowed"),
        ([A_TO_B, link("int b", "int a"), B_TO_C], "int c", "allowed"),
        # A harmless change may stand between two links, or after the last.
        ([A_TO_B, link("int b, int k=0", "int c, int k=0")], "int c, int k=0", "allowed"),
        ([A_TO_B, B_TO_C], "int c, int k=0", "allowed"),
        ([A_TO_B, link("int b, int k", "int c, int k")], "int c, int k", "open"),
        ([A_TO_B, B_TO_C], "int d", "open"),
        ([A_TO_B, B_TO_C], None, "open"),
        ([B_TO_C, link("int c", "int d")], "int d", "open"),
        ([A_TO_B, link("int c", "int d")], "int d", "open"),
        ([link("int a", None), B_TO_C], "int c", "open"),
        ([link("int a", "int b", "expires = 2030-01-09"), B_TO_C], "int c", "open"),
        ([link("int a", "int b", "rules = ['default-changed']"), B_TO_C], "int c", "open"),
    ],
)
def test_what_a_chain_covers(project, entries, new, status):
    project.sides(side("int a"), side(new)).write({"a.toml": "".join(entries)})
    assert project.statuses(f"check {FLAGS}") == {"m::f": status}


def test_a_link_that_is_not_in_force_is_pointed_out(project):
    project.sides(side("int a"), side("int c"))
    project.write({"a.toml": link("int a", "int b", "expires = 2030-01-09") + B_TO_C})
    assert project.notices(f"check {FLAGS}") == ["entry-expired"]
    project.write({"a.toml": link("int a", "int b", "protected = true") + B_TO_C})
    assert project.notices(f"check {FLAGS} --protect m::f") == ["operator-protected"]


def test_every_link_is_in_use_and_a_dead_end_is_not(project):
    project.sides(side("int a"), side("int c")).write({"a.toml": A_TO_B + link("int b", "int z") + B_TO_C})
    listed = json.loads(project.run(f"allow list {FLAGS} --format json").out)["entries"]
    assert [(one["state"], one["could_excuse"]) for one in listed] == [("active", 1), ("unused", 0), ("active", 1)]


def test_add_goes_on_from_the_last_accepted_break(project):
    for number, arguments in enumerate(["int a, int b", "int a, int b, int c", "int z, int b, int c"]):
        assert project.sides(side("int a"), side(arguments)).run(f"allow add {FLAGS} --reason r{number}").status == 0
    entries = tomllib.loads(project.read("a.toml"))["allow"]
    assert [table["was"] for table in entries] == list(map(schema, ["int a", "int a, int b", "int a, int b, int c"]))
    (change,) = json.loads(project.run("diff old.txt new.txt --allowlist a.toml --format json").out)["changes"]
    assert change["reasons"] == ["r0", "r1", "r2"]


def test_add_goes_on_from_a_break_that_the_base_has(project):
    project.sides(side("int a"), side("int b, int k")).write({"a.toml": A_TO_B, "base.txt": side("int b")})
    project.run(f"allow add {FLAGS} --base base.txt --reason r")
    assert tomllib.loads(project.read("a.toml"))["allow"][1]["was"] == schema("int b")


def test_add_starts_afresh_when_the_accepted_break_was_undone(project):
    project.sides(side("int a"), side("int a, int k")).write({"a.toml": A_TO_B}).run(f"allow add {FLAGS} --reason r")
    assert tomllib.loads(project.read("a.toml"))["allow"][1]["was"] == schema("int a")
    assert project.broken(f"{CHECK} --allowlist a.toml") == set()
