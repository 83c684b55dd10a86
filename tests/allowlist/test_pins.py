"""Pins for the schemas that C++ infers, and for those that cannot be read."""

import tomllib

import pytest

from tests.support.project import entry

HEAD = "--against git:HEAD --allowlist a.toml"


def library(parameters):
    text = 'TORCH_LIBRARY_FRAGMENT(m, m) { m.def("keep() -> int"); }\n'
    if parameters is not None:
        text += f'int64_t f({parameters}) {{ return 0; }}\nTORCH_LIBRARY_FRAGMENT(m, m) {{ m.def("f", &f); }}\n'
    return {"ops.cpp": text}


@pytest.mark.parametrize(
    ("becomes", "new", "status"),
    [("removed", None, "allowed"), ("removed", "int64_t a, int64_t b", "open"), ("name-only", None, "open")],
)
def test_a_pin_from_when_only_the_name_was_known(project, becomes, new, status):
    project.commit(library("int64_t a") | {"a.toml": entry("m::f", "was = 'name-only'", f"becomes = '{becomes}'")})
    assert project.write(library(new)).statuses(f"check {HEAD}") == {"m::f": status}


def test_a_written_schema_that_became_name_only_is_still_excused(project):
    pins = ["was = 'm::f(int a) -> int'", "becomes = 'name-only'"]
    written = 'TORCH_LIBRARY(m, m) { m.def("keep() -> int"); m.def("f(int a) -> int"); }'
    project.commit({"ops.cpp": written, "a.toml": entry("m::f", *pins)})
    assert project.write(library("int64_t a")).statuses(f"check {HEAD}") == {"m::f": "allowed"}


def test_name_only_does_not_stand_for_a_written_schema(project):
    project.sides("m::keep() -> ()\nm::f(int a) -> int", "m::keep() -> ()")
    project.write({"a.toml": entry("m::f", "was = 'name-only'", "becomes = 'removed'")})
    assert project.broken("check new.txt --against old.txt --allowlist a.toml") == {"m::f"}


def test_accepting_one_order_of_cpp_parameters_accepts_no_other(project):
    project.commit(library("int64_t a, int64_t b, int64_t c")).write(library("int64_t b, int64_t a, int64_t c"))
    assert project.run(f"allow add {HEAD} --reason r").status == 0
    assert tomllib.loads(project.read("a.toml"))["allow"][0]["becomes"].startswith("m::f(int b, int a, int c)")
    assert project.statuses(f"check {HEAD}") == {"m::f": "allowed"}
    assert project.write(library("int64_t c, int64_t a, int64_t b")).statuses(f"check {HEAD}") == {"m::f": "open"}


def test_accepting_that_an_operator_became_unreadable_does_not_accept_its_removal(project):
    def with_line(line):
        return {"ops.cpp": f'TORCH_LIBRARY(m, m) {{ m.def("keep() -> int"); {line} }}'}

    project.commit(with_line('m.def("f(int a) -> int");')).write(with_line("m.def(schema_of_f());"))
    assert project.run(f"allow add {HEAD} --reason r").status == 0
    assert project.statuses(f"check {HEAD}") == {"m::f": "allowed"}
    assert project.write(with_line("")).statuses(f"check {HEAD}") == {"m::f": "open"}
