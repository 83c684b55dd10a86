from pathlib import Path

import pytest

from schemacheck.allowlist.patterns import Patterns
from schemacheck.trees.selection import Glob
from tests.support.project import CHECK, cpp

OLD, NEW = "m::a() -> ()\nm::b() -> ()\nm::c() -> ()", "m::a() -> ()"
SIDES = "sources = ['new.txt']\nagainst = 'old.txt'\n"


def test_the_nearest_file_counts_and_its_paths_are_relative_to_it(project, monkeypatch):
    project.sides(OLD, NEW).write({"pyproject.toml": f"[tool.schemacheck]\n{SIDES}", "sub/pyproject.toml": "[tool.x"})
    monkeypatch.chdir("sub")
    assert project.broken("check") == {"m::b", "m::c"}
    project.write({"schemacheck.toml": f"{SIDES}ignore = ['m::b']".encode("utf-16")})
    assert project.broken("check") == {"m::c"}
    assert project.broken("check --ignore m::c") == {"m::b"}
    assert project.broken("check --config ../pyproject.toml") == {"m::b", "m::c"}
    assert "no baseline" in project.refusal("check --no-config")


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("ignores = []", "unknown key 'ignores'. Did you mean 'ignore'?"),
        ("allow-empty = true", "only be given as the flag"),
        ("python = './evil'", "only be given as the flag"),
        ("strict = 'yes'", "true or false"),
        ("strict = True", "lower case"),
        ("profile = \u201ctorch\u201d", "straight quotes"),
        ('sources = ["src\\ops"]', "Write a path with '/'"),
        ("level = { default-change = 'off' }", "Did you mean 'default-changed'?"),
        ("level = { default-changed = 'low' }", "error, warning, note, off"),
        ("only = ['aten::.*']", "not an operator pattern"),
        ("against = [3]", "'against' must be some text"),
        ("[paths]\nglob = 'x'", "headed [[paths]]"),
        ("[[paths]]\nglob = 'x'\ndefine = {}\nexclude = []", "'exclude' in [[paths]]. If it is for the whole run"),
        ("[[wrappers]]\nfunction = 'f'\nnamespace = 'my-lib'", "'namespace' in [[wrappers]] must be a name"),
        ("report = { pdf = 'x' }", "not 'pdf'"),
    ],
)
def test_a_wrong_configuration_is_refused(project, text, says):
    said = project.sides(OLD, NEW).write({"schemacheck.toml": text}).refusal(CHECK)
    assert "schemacheck.toml" in said and says in said


def test_macros_for_each_path(project):
    config = "define = { NS = 'a' }\n[[paths]]\nglob = 'moe/**'\ndefine = { NS = 'b' }"
    files = dict.fromkeys(["x.cpp", "moe/deep/x.cpp", "skip/x.cpp"], cpp("f() -> ()", namespace="NS"))
    project.write(files | {"schemacheck.toml": config})
    assert project.run("snapshot --plain").out == "a::f() -> ()\nb::f() -> ()\n"
    assert project.run("snapshot --plain --define NS=c --exclude moe").out == "c::f() -> ()\n"


@pytest.mark.parametrize(
    ("pattern", "matched", "missed"),
    [
        ("m::f", "m::f m::f.out", "m::fo nm::f m::g.f"),
        ("m::f.out", "m::f.out", "m::f m::f.out_mode"),
        ("m::f.default", "m::f", "m::f.out"),
        ("m::f.*", "m::f m::f.out", "m::fo"),
        ("m::*", "m::f m::f.out m.C::get", "mm::f n.m::get"),
        ("m.C::*", "m.C::get", "m::f m.D::get"),
        ("*::_*", "m::_f n::_g.out", "m::f_"),
        ("m::*_", "m::f_ m::f_.out", "m::f"),
        ("m::*t", "m::cat", "m::f m.C::get"),
        ("*a*a*a*a*a*a*a*a*a*b*", "m::aaaaaaaaab", "m::" + "a" * 200),
    ],
)
def test_operator_patterns(pattern, matched, missed):
    names = matched.split() + missed.split()
    assert [name for name in names if Patterns(["x::y", pattern]).matching(name) == [1]] == matched.split()


@pytest.mark.parametrize(
    ("pattern", "matched", "missed"),
    [
        ("tests", "tests/a.py src/tests/x/a.py", "tests2/a.py"),
        ("*_test.cc", "a_test.cc src/a_test.cc", "a_test.ccc"),
        ("src/*.cc", "src/a.cc", "src/x/a.cc lib/src/a.cc"),
        ("./gen", "gen/a.cc", "src/gen/a.cc"),
        ("src/**/gen/*", "src/gen/a.cc src/x/y/gen/a.cc", "src/a.cc"),
        ("/top/here/src", "src/a.cc", "lib/src/a.cc"),
        ("../here/src/**", "src/a.cc", "lib/a.cc"),
    ],
)
def test_file_globs(pattern, matched, missed):
    glob, paths = Glob(Path("/top/here"), pattern), matched.split() + missed.split()
    assert [path for path in paths if glob.matches(f"/top/here/{path}", path)] == matched.split()


def test_a_change_can_mend_the_namespace_of_a_wrapper(project):
    wrong = "[[wrappers]]\nfunction = 'f'\nnamespace = 'my-lib'"
    project.commit({"a.cpp": cpp("f() -> int"), "schemacheck.toml": wrong})
    assert project.write({"schemacheck.toml": wrong.replace("-", "_")}).broken("check --against git:HEAD") == set()
