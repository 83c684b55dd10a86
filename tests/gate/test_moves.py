"""A file that only one side reads is still compared, or else the report says that it is not."""

import sys

import pytest

from tests.support.project import cpp

A, BROKEN_A, B = "a(int k=1) -> ()", "a(int k=2) -> ()", "b() -> ()"
KEPT = {"src/kept.cpp": cpp("kept() -> ()")}
HEAD = "check --against git:HEAD"


@pytest.mark.parametrize("new_path", ["src/x.cpp", "src/renamed.cu"])
def test_a_file_that_moves_into_the_checked_folder(project, new_path):
    project.commit(KEPT | {"old/x.cpp": cpp(A, B, "c() -> ()")}).write({"old/x.cpp": None})
    assert project.write({new_path: cpp(A, B, "c() -> ()")}).report(f"{HEAD} src")["findings"] == []
    assert project.write({new_path: cpp(BROKEN_A, "c() -> ()")}).broken(f"{HEAD} src") == {"m::a", "m::b"}


def test_one_declaration_that_moves_in_leaves_its_neighbours_unchecked(project):
    project.commit(KEPT | {"old/x.cpp": cpp(A, B)}).write({"old/x.cpp": cpp(), "src/y.cpp": cpp(BROKEN_A)})
    assert project.broken(f"{HEAD} src") == {"m::a"}


def test_a_namesake_outside_the_sources_has_not_moved(project):
    project.commit(KEPT | {"tests/x.cpp": cpp(A)}).write({"tests/x.cpp": cpp(A, B), "src/x.cpp": cpp(BROKEN_A)})
    assert project.broken(f"{HEAD} src") == set()


def test_a_folder_that_is_renamed_in_the_change_that_breaks_it(project):
    project.commit({"old/x.cpp": cpp(A, B)}).git("mv old src")
    assert project.write({"src/x.cpp": cpp(BROKEN_A, B)}).broken(f"{HEAD} src") == {"m::a"}


def test_a_file_that_is_no_longer_excluded(project):
    project.commit(KEPT | {"schemacheck.toml": "exclude = ['x.cpp']", "x.cpp": cpp(A)})
    assert project.write({"schemacheck.toml": "", "x.cpp": cpp(BROKEN_A)}).broken(HEAD) == {"m::a"}


def test_a_folder_that_becomes_a_link_and_a_link_that_becomes_a_folder(project):
    project.commit({"csrc/x.cpp": cpp(A, B)}).git("mv csrc src")
    (project.folder / "csrc").symlink_to("src")
    assert project.write({"src/x.cpp": cpp(BROKEN_A, B)}).broken(f"{HEAD} csrc") == {"m::a"}
    project.commit({}).git("rm csrc")
    project.git("mv src csrc")
    assert project.write({"csrc/x.cpp": cpp(BROKEN_A)}).broken(f"{HEAD} csrc") == {"m::b"}


@pytest.mark.parametrize("config", ["exclude = ['tests/']", "sources = ['src']"])
def test_what_is_newly_excluded_is_not_called_removed(project, config):
    project.commit(KEPT | {"schemacheck.toml": "", "tests/x.cpp": cpp(A, B)}).write({"schemacheck.toml": config})
    assert project.broken(HEAD) == set()
    assert project.notices(HEAD, "newly-excluded")[0].endswith("no longer checked: `m::a` and `m::b`.")
    assert "config-loosened" in project.notices(HEAD)


def test_an_exclusion_hides_no_break_of_the_change_that_makes_it(project):
    project.commit(KEPT | {"schemacheck.toml": "", "x.cpp": cpp(A, B, "c() -> ()")}).git("tag v1")
    project.write({"schemacheck.toml": "exclude = ['x.cpp']", "x.cpp": cpp(BROKEN_A, "c() -> ()")})
    assert project.broken(HEAD) == project.broken("check --against git:v1 --base git:HEAD") == {"m::a", "m::b"}
    assert project.commit({}).broken("check --against git:v1 --base git:HEAD") == set()


@pytest.mark.parametrize("source", ["gen", "gen/x.cpp"])
def test_a_source_that_git_ignores_is_a_warning_or_refused(project, source):
    project.commit(KEPT | {".gitignore": "gen/", "gen/x.cpp": cpp(A)})
    assert project.notices(f"{HEAD} src {source}") == ["not-compared"]
    assert f"{source} cannot be compared with HEAD" in project.refusal(f"{HEAD} src {source} --strict")


def test_a_new_folder_is_only_a_note(project):
    project.commit(KEPT).write({"new/x.cpp": cpp(A)})
    assert project.notices(f"{HEAD} src new --strict") == ["path-missing"]


@pytest.fixture
def submodule(project):
    inner = project.folder.parent / "inner"
    project.write({"../inner/x.cpp": cpp(A)})
    for command in ("init -b main", "add -A", "commit -m one"):
        project.git(command, inner)
    project.commit(KEPT).git(f"-c protocol.file.allow=always submodule add {inner} kernels")
    project.commit({})
    return project.folder / "kernels"


def test_a_submodule_is_compared_with_the_commit_that_the_revision_records(project, submodule):
    project.write({"kernels/x.cpp": cpp(BROKEN_A)}).git("commit -am two", submodule)
    assert project.broken(f"{HEAD} src kernels") == project.broken(f"{HEAD} kernels") == {"m::a"}
    assert project.broken(HEAD) == set()


def test_a_submodule_that_is_not_checked_out_is_a_warning_or_refused(project, submodule):
    project.git("submodule deinit kernels")
    assert project.notices(f"{HEAD} src kernels") == ["not-compared"]
    assert "git submodule update" in project.refusal(f"{HEAD} src kernels --strict")


def test_a_template_of_cpp_is_read_as_cpp(project):
    assert project.commit({"x.cpp.in": cpp(A)}).write({"x.cpp.in": cpp(BROKEN_A)}).broken(HEAD) == {"m::a"}


def test_any_other_template_with_declarations_is_watched(project):
    template = "import torch\ntorch.library.define('@NS@::a', '(int k={}) -> ()')"
    project.commit(KEPT | {"ops.py.in": template.format(1), "Makefile.in": "all:"}).write({"Makefile.in": "none:"})
    assert project.notices(HEAD) == []
    assert project.write({"ops.py.in": template.format(2)}).notices(HEAD) == ["unresolved-changed"]


def test_a_changed_python_file_that_never_parsed_is_refused(project):
    source = "import torch\nsyntax of next year\ntorch.library.define('m::a', '(int k={}) -> ()')"
    assert project.commit(KEPT | {"x.py": source.format(1)}).broken(HEAD) == set()
    for files in ({"x.py": source.format(2)}, {"x.py": source.format(1), "new.py": source.format(3)}):
        assert f"a Python that has it: 3.{sys.version_info.minor + 1} or later" in project.write(files).refusal(HEAD)
