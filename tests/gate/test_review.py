import pytest

from schemacheck.gate import first_config
from schemacheck.gate.comparison import compare
from tests.support.project import cpp

HEAD = "check --against git:HEAD"
LIBRARY = {"src/a.cpp": cpp("f() -> int", "_p() -> int"), "tests/t.py": "", "tests/more/t.py": ""}
IGNORE = "# schemacheck: ignore[call-mismatch]"
OFF = "[[overrides]]\nop = '*::_*'\nbreaks = 'off'\n"
WRAPPER = "[[wrappers]]\nfunction = 'register'\n"
WARN = OFF.replace("off", "warning")
WARN_OF_ONE = WARN.replace("*::_*", "m::_p")


def loosenings(project, command=HEAD):
    said = project.notices(command, "config-loosened")
    return [message.removeprefix("This change loosens the gate: it ").removesuffix(".") for message in said]


@pytest.mark.parametrize(
    ("tight", "loose", "edit"),
    [
        ("", WARN, "adds an override that sets `breaks` for *::_* to warning"),
        (WARN, OFF, "lowers the override of `breaks` for *::_* from warning to off"),
        (OFF, OFF.replace("'*::_*'", "['*::_*', 'lab::*']"), "adds an override that sets `breaks` for lab::* to off"),
        (
            "",
            "[[overrides]]\nglob = 'lab/**'\nlevel.default-changed = 'note'",
            "adds an override that sets default-changed for lab/** to note",
        ),
        ("used-by = ['tests']", "", "drops tests from `used-by`"),
        ("used-by = ['tests']", "used-by = ['tests/more']", "drops tests from `used-by`"),
        (f"{WRAPPER}fake = 'fake_impl'", WRAPPER, "drops the `fake` of register from `wrappers`"),
        ("with = ['torch:2.13']", "", "drops torch:2.13 from `with`"),
    ],
)
def test_a_loosening_is_reported_and_its_reverse_is_not(project, tight, loose, edit):
    assert loosenings(project.commit(LIBRARY | {"schemacheck.toml": tight}).write({"schemacheck.toml": loose})) == [
        edit
    ]
    assert loosenings(project.commit({}).write({"schemacheck.toml": tight})) == []


def test_an_override_that_held_an_earlier_one_back_cannot_go_unseen(project):
    project.commit(LIBRARY | {"schemacheck.toml": OFF + WARN_OF_ONE}).write({"schemacheck.toml": WARN_OF_ONE + OFF})
    assert loosenings(project) == ["reorders the overrides, of which later ones win"]
    project.write({"schemacheck.toml": OFF})
    assert loosenings(project) == ["drops the override that sets `breaks` for m::_p to warning"]


def test_moving_to_another_release_of_a_dependency_is_no_loosening(project):
    project.commit(LIBRARY | {"schemacheck.toml": "with = 'torch:2.12'"})
    assert loosenings(project.write({"schemacheck.toml": "with = 'torch:2.13'"})) == []


@pytest.mark.parametrize(
    ("config", "edit"),
    [
        ("ignore = '*::_*'", "adds *::_* to `ignore`"),
        ("exclude = 'lab/'", "adds lab/ to `exclude`"),
        (WARN, "adds an override that sets `breaks` for *::_* to warning"),
        ("level.operator-removed = 'off'", "lowers operator-removed from error to off"),
    ],
)
def test_a_first_configuration_is_a_loosening_only_where_it_hides_a_finding(project, config, edit):
    project.commit({"a.cpp": cpp("f() -> int"), "lab/a.cpp": cpp("_p() -> int")})
    assert loosenings(project.write({"schemacheck.toml": f"forward = 'off'\n{config}"})) == []
    assert loosenings(project.write({"lab/a.cpp": ""})) == [f"{edit}, which hides what it does to m::_p"]


def test_a_change_that_only_adopts_the_gate_is_not_compared_again(project, monkeypatch):
    compared = []
    monkeypatch.setattr(first_config, "compare", lambda *arguments: compared.append(1) or compare(*arguments))
    project.commit(LIBRARY).write({"schemacheck.toml": "exclude = 'tests/'", ".github/workflows/schemas.yml": "a: b"})
    assert (loosenings(project), compared) == ([], [])
    assert (loosenings(project.write({"src/list.def": ""})), compared) == ([], [1])


@pytest.mark.parametrize("config", ["define.OFF = '1'", "[[paths]]\nglob = '*.cpp'\ndefine.OFF = '1'"])
def test_a_new_macro_is_a_loosening_if_it_switches_an_operator_off(project, config):
    code = cpp("f() -> int") + f"#ifndef OFF\n{cpp('g() -> int')}#endif\n" + cpp("h() -> int", namespace="NS")
    project.commit({"a.cpp": code, "schemacheck.toml": ""})
    assert loosenings(project.write({"schemacheck.toml": "define.NS = 'ext'"})) == []
    assert loosenings(project.write({"schemacheck.toml": config})) == [
        "gives a macro its first value, which leaves m::g out of the check"
    ]


def test_two_loosenings_cannot_hide_each_other(project):
    project.commit(LIBRARY).write({"src/a.cpp": cpp("f() -> int"), "schemacheck.toml": f"ignore = 'm::_p'\n{OFF}"})
    assert len(loosenings(project)) == 2


BAD_CALL = "import torch\ntorch.ops.m.f(1)"


@pytest.mark.parametrize(
    ("edit", "places"),
    [
        ({}, []),
        ({"tests/t.py": f"\n\n{BAD_CALL}    {IGNORE} It must raise.\n"}, []),
        ({"tests/t.py": None, "src/t.py": f"{BAD_CALL}  {IGNORE}\n"}, []),
        ({"src/t.py": f"{BAD_CALL}  {IGNORE}\n"}, [("src/t.py", 2)]),
        ({"tests/t.py": f"import torch\ntorch.ops.m._p(1)  {IGNORE}\n"}, [("tests/t.py", 2)]),
        ({"src/b.cpp": cpp("g() -> ()").replace(";", "; // schemacheck: ignore[schema-invalid]")}, [("src/b.cpp", 2)]),
    ],
)
def test_a_new_ignore_is_a_loosening_and_one_that_moves_is_not(project, edit, places):
    config = "sources = 'src'\nused-by = 'tests'"
    project.commit(LIBRARY | {"schemacheck.toml": config, "tests/t.py": f"{BAD_CALL}  {IGNORE}\n"}).write(edit)
    notices = project.report(HEAD)["notices"]
    assert [(notice["location"]["path"], notice["location"]["line"]) for notice in notices] == places
    assert all("adds `schemacheck: ignore[" in notice["message"] for notice in notices)
