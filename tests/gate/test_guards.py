"""Never a silent miss."""

import sys

import pytest

from tests.support.project import cpp

KEPT = {"kept.cpp": cpp("kept() -> ()")}
HEAD = "check --against git:HEAD"


def computed(argument):
    return f"TORCH_LIBRARY_FRAGMENT(m, m) {{\n  m.def(make({argument}));\n}}\n"


def test_an_unresolved_declaration_is_listed_and_counted(project):
    run = project.commit(KEPT | {"x.cpp": computed(1)}).run(HEAD)
    assert run.out == "Passed: 1 operator checked against git:HEAD (1 unresolved).\n"
    assert project.run(f"{HEAD} --verbose").out.startswith("unresolved: x.cpp:2: ")


@pytest.mark.parametrize(
    ("files", "warnings"),
    [
        ({"x.cpp": None, "y.cpp": "\n\n" + computed(" 1 /* moved */ ")}, 0),
        ({"x.cpp": computed(2)}, 1),
        ({"y.cpp": computed(1)}, 1),
        ({"x.cpp": None}, 1),
    ],
)
def test_one_that_changed_is_a_warning_or_refused(project, files, warnings):
    project.commit(KEPT | {"x.cpp": computed(1)}).write(files)
    assert project.notices(HEAD) == ["unresolved-changed"] * warnings
    assert project.run(f"{HEAD} --strict").status == 2 * warnings


@pytest.mark.parametrize(
    ("name", "good", "bad", "says"),
    [
        ("x.cpp", cpp("a() -> ()"), cpp("a(int) -> ()"), "x.cpp:2: expected"),
        ("x.cpp", cpp("a() -> ()"), cpp("a() -> ()")[:-2], "x.cpp:"),
        ("x.yaml", "- func: a() -> ()", "- func: a() -> ()\n func: [", "x.yaml:2: the file does not parse as YAML"),
        (
            "x.py",
            "import torch\ntorch.library.define('m::a', '() -> ()')",
            "import torch\ntorch.library.define('m::a', '() -> ()'",
            f"{sys.version_info.major}.{sys.version_info.minor}",
        ),
    ],
)
def test_a_file_that_stops_parsing_is_refused_and_one_that_never_did_is_unresolved(project, name, good, bad, says):
    assert says in project.commit(KEPT | {name: good}).write({name: bad}).refusal(HEAD)
    assert [gap["path"] for gap in project.commit({}).report(HEAD)["unresolved"]] == [name]
    assert project.write({name: good}).broken(HEAD) == set()


def test_one_of_two_declarations_cannot_hide_behind_the_other(project):
    project.commit({"cpu.cpp": cpp("a(int k) -> ()"), "gpu.cpp": cpp("a(int k) -> ()")})
    assert project.write({"gpu.cpp": cpp("a(float k) -> ()")}).broken(HEAD) == {"m::a"}
    assert project.write({"gpu.cpp": 'TORCH_LIBRARY(m, m) { m.def("a", &a); }'}).broken(HEAD) == {"m::a"}
    assert project.write({"gpu.cpp": None}).broken(HEAD) == set()


def test_a_lower_case_type_is_a_warning_at_its_line(project):
    project.write({"x.cpp": cpp("a(my.Opaque k) -> ()", "b(int64_t k) -> ()") + cpp("c(t x) -> t", namespace="prim")})
    (notice,) = project.report("check --against . --profile torch")["notices"]
    assert (notice["level"], notice["location"]["line"]) == ("warning", 3)
    assert notice["message"].endswith("'int64_t' is not a type, and registration would refuse it. Did you mean 'int'?")


def test_neither_a_second_baseline_nor_a_neighbour_on_its_line_hides_a_change(project):
    project.commit(KEPT).git("tag v1")
    project.commit({"x.cpp": 'TORCH_LIBRARY(m, m) { m.def(make()); m.def("a", &a); }'})
    project.write({"x.cpp": 'TORCH_LIBRARY(m, m) { m.def("a", &a); }'})
    assert "was removed" in project.refusal(f"{HEAD} --against git:v1 --strict")
