import tomllib

import pytest

from tests.support.project import cpp

A, B = "a() -> ()", "b() -> ()"


def written_by_init(project):
    assert project.run("init").status == 0
    return tomllib.loads(project.read("schemacheck.toml"))


def calls(*operators):
    return "import torch\n" + "".join(f"torch.ops.{operator}()\n" for operator in operators)


def test_init_writes_a_configuration_that_works_and_never_overwrites(project):
    computed = "TORCH_LIBRARY_FRAGMENT(m, m) { m.def(make()); }"
    files = {"csrc/a.cpp": cpp("a() -> ()", "b() -> ()", namespace="EXT_NAME"), "csrc/b.cpp": computed}
    project.commit(files | {"tests/t.cpp": cpp("t() -> ()"), "third_party/v.h": ""}).git("branch -m trunk")
    said = project.run("init").out
    assert all(
        text in said for text in ("Found 2 operators", "tests/ (1 operator)", "csrc/b.cpp:1", "EXT_NAME is left")
    )
    written = project.read("schemacheck.toml")
    assert all(text in written for text in ('["git:trunk..."]', '"third_party/"', "# define = { EXT_NAME"))
    project.write({"tests/t.cpp": None, "csrc/a.cpp": cpp("a() -> ()", namespace="EXT_NAME")})
    assert project.broken("check") == {"EXT_NAME::b"}
    assert "already holds" in project.refusal("init")
    assert project.read("schemacheck.toml") == written


def test_init_with_nothing_to_check_or_a_table_in_pyproject(project):
    assert "no operator declarations" in project.refusal("init")
    assert "pyproject.toml already" in project.write({"pyproject.toml": "[tool.schemacheck]"}).refusal("init")
    assert not (project.folder / "schemacheck.toml").exists()


@pytest.mark.parametrize(
    ("tags", "against", "base"),
    [
        ([], "git:main...", None),
        (["v1.0-rc1", "nightly"], "git:main...", None),
        (["v1.0"], "git:v*", "git:main..."),
        (["0.50.1", "continuous"], "git:[0-9]*", "git:main..."),
    ],
)
def test_the_baseline_is_the_last_release_if_there_is_one(project, tags, against, base):
    project.commit({"a.cpp": cpp(A), "tests/t.cpp": cpp(B)})
    for tag in tags:
        project.git(f"tag {tag}")
    config = written_by_init(project)
    assert (config["against"], config.get("base")) == ([against], base)
    (line,) = project.run("check").out.splitlines()
    assert line.startswith("Passed: 1 operator checked")


def test_a_release_from_before_the_first_operator_is_no_baseline(project):
    project.commit({"README": ""}).git("tag v0.1")
    assert "since v0.1 has no operators" in " ".join(project.commit({"a.cpp": cpp(A)}).run("init").out.split())
    assert project.run("check").status == 0


def test_init_points_out_a_highest_version_that_a_lower_one_was_built_on(project):
    project.commit({"a.cpp": cpp(A)}).git("tag v0.03")
    project.commit({"a.cpp": cpp(A) + cpp(B)}).git("tag v0.0.35")
    said = " ".join(project.run("init").out.split())
    assert "The tag v0.03 has the highest version, but v0.0.35 came after it." in said


def test_init_has_no_doubt_about_a_backport_or_about_two_tags_of_one_commit(project):
    project.commit({"a.cpp": cpp(A)}).git("branch old")
    project.commit({"a.cpp": cpp(A) + cpp(B)}).git("tag v1.9")
    project.git("tag v2.0")
    project.git("checkout old")
    project.commit({"README": ""}).git("tag v1.0.1")
    assert "came after it" not in " ".join(project.run("init").out.split())


def test_init_and_check_count_alike(project):
    two_schemas = f"#ifdef GPU\n{cpp('a(int k) -> ()')}#else\n{cpp(A)}#endif\n"
    said = project.commit({"a.cpp": two_schemas + cpp(B)}).run("init").out
    assert said.startswith("Found 3 operators in 1 file:\n  m: 3\n")
    assert project.report("check")["summary"]["operators"] == 3


@pytest.mark.parametrize(
    ("files", "used_by"),
    [
        ("tests/a.py tests/x/test_b.py examples/a.py bench/a.py", "bench examples tests"),
        ("docs/conf.py third_party/x/tests/a.py", ""),
        ("lib/tests/a.py lib/x/benchmarks/a.py", "lib/tests lib/x/benchmarks"),
        ("lib/a/test/a.py lib/b/test/a.py lib/c/test/a.py lib/d/test/a.py", "lib"),
        ("lib/x/test_a.py test_b.py", "lib test_b.py"),
        ("lib/x/test_a.py lib/third_party/v.py", "lib/x"),
    ],
)
def test_used_by_holds_the_tests_and_no_vendored_code(project, files, used_by):
    project.commit({"a.cpp": cpp(A)} | dict.fromkeys(files.split(), ""))
    assert written_by_init(project).get("used-by", []) == used_by.split()


def test_a_test_beside_the_code_is_checked_once(project):
    project.commit({"lib/a.cpp": cpp(A), "lib/f.py": calls("m.a"), "lib/test_f.py": calls("m.a")}).run("init")
    assert project.report("check")["summary"]["uses"] == {"found": 2, "checked": 2}


def test_each_extension_gets_the_namespace_that_its_callers_use(project):
    files = {
        "csrc/bindings.cpp": cpp(A, B, namespace="EXT_NAME"),
        "csrc/moe/bindings.cpp": cpp(A, "route() -> ()", namespace="EXT_NAME"),
        "csrc/unused/bindings.cpp": cpp("c() -> ()", namespace="EXT_NAME"),
        "tests/t.py": calls("_C.a", "_C.b", "_moe_C.a", "_moe_C.route", "aten.c"),
    }
    assert written_by_init(project.commit(files))["paths"] == [
        {"glob": "csrc/bindings.cpp", "define": {"EXT_NAME": "_C"}},
        {"glob": "csrc/moe/**", "define": {"EXT_NAME": "_moe_C"}},
    ]
    assert '# glob = "csrc/unused/**"' in project.read("schemacheck.toml")
    assert project.write({"csrc/moe/bindings.cpp": None}).broken("check") == {"_moe_C::a", "_moe_C::route"}


def test_a_namespace_is_not_guessed_where_the_calls_disagree(project):
    project.commit({"x.cpp": cpp(A, namespace="EXT_NAME"), "t.py": calls("one.a", "other.a")})
    assert "paths" not in written_by_init(project)
    assert '# glob = "./x.cpp"' in project.read("schemacheck.toml")
