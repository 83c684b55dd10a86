"""C++ kernels against their schemas. The verdicts are torch's: see tests/with_torch/test_cpp_builds.py."""

import pytest

from tests.support.project import cpp


def library(schema, function, given="&f"):
    return f'{function};\n{cpp(schema)}TORCH_LIBRARY_IMPL(m, CUDA, m) {{ m.impl("f", {given}); }}\n'


def lint(project, source, more=""):
    report = project.write({"ops.cpp": source}).report(f"lint ops.cpp {more}")
    return [problem for problem in report["problems"] if problem["rule"] != "write-mark-missing"], report


@pytest.mark.parametrize(
    ("schema", "function"),
    [
        ("f(Tensor(a!) x, *, int other=1) -> Tensor(a!)", "at::Tensor f(const at::Tensor& self, int64_t n)"),
        ("f(Tensor x) -> Tensor", "std::tuple<at::Tensor> f(c10::DispatchKeySet keys, at::Tensor& x)"),
        ("f(SymInt a, SymInt[2] b, SymInt[]? c) -> ()", "void f(long a, at::IntArrayRef b, at::OptionalIntArrayRef c)"),
        ("f(SymInt a, int[3] b) -> SymInt", "c10::SymInt f(c10::SymInt a, std::array<int64_t, 2> b)"),
    ],
)
def test_what_torch_does_not_compare(project, schema, function):
    problems, report = lint(project, library(schema, function))
    assert (problems, report["summary"]["uses"]) == ([], {"found": 1, "checked": 1})


@pytest.mark.parametrize(
    ("schema", "function", "says", "wanted"),
    [
        (
            "f(Tensor x, bool fast=False, int k=0) -> ()",
            "void f(at::Tensor x, int64_t k)",
            "takes 2 arguments where the schema has 3: it lacks `fast`",
            "void f(at::Tensor x, bool fast, int64_t k)",
        ),
        (
            "f(Tensor x) -> ()",
            "void f(at::Tensor x, double eps = 0)",
            "the schema lacks `eps`",
            "void f(at::Tensor x)",
        ),
        (
            "f(Tensor? x) -> ()",
            "void f(const at::Tensor& x)",
            "takes `const at::Tensor& x` for `Tensor? x`",
            "void f(const std::optional<at::Tensor>& x)",
        ),
        ("f(ScalarType t) -> ()", "void f(int64_t t)", "for `ScalarType t`", "void f(at::ScalarType t)"),
        ("f(int n) -> ()", "void f(c10::SymInt n)", "for `int n`", "void f(int64_t n)"),
        (
            "f(SymInt a, SymInt[] b) -> ()",
            "void f(c10::SymInt a, at::IntArrayRef b)",
            "must take them all so",
            "void f(c10::SymInt a, c10::SymIntArrayRef b)",
        ),
        ("f() -> SymInt", "int64_t f()", "returns `int64_t` for `SymInt`", "c10::SymInt f()"),
        (
            "f() -> (Tensor, Tensor(a!))",
            "at::Tensor f()",
            "returns `at::Tensor` for `(Tensor, Tensor(a!))`",
            "std::tuple<at::Tensor, at::Tensor&> f()",
        ),
        ("f(int a, int b) -> ()", "void f(vendor::Id a)", "it lacks `b`", "void f(vendor::Id a, int64_t b)"),
    ],
)
def test_a_mismatch_and_the_signature_that_mends_it(project, schema, function, says, wanted):
    [problem], _ = lint(project, library(schema, function))
    assert (problem["rule"], problem["level"], problem["location"]["line"]) == ("kernel-mismatch", "error", 1)
    assert problem["message"].startswith("The library aborts as it loads, as the CUDA kernel ")
    assert says in problem["message"] and f"`{wanted}`" in problem["fix"]
    assert lint(project, library(schema, wanted))[0] == []


def test_a_type_that_is_not_known_is_counted_as_unchecked(project):
    problems, report = lint(project, library("f(int n) -> ()", "void f(vendor::Id n)"))
    assert (problems, report["summary"]["uses"]) == ([], {"found": 1, "checked": 0})


def test_a_stable_kernel_is_held_only_to_its_counts(project):
    function = "void f(torch::stable::Tensor x, int32_t n)"
    assert lint(project, library("f(Tensor x, int n) -> ()", function, "TORCH_BOX(&f)"))[0] == []
    [problem], _ = lint(project, library("f(Tensor x, int n, Tensor? y) -> ()", function, "TORCH_BOX(&f)"))
    assert problem["message"].startswith("Every call fails")
    assert "int32_t n, std::optional<torch::stable::Tensor> y)" in problem["fix"]


def test_an_inferred_schema_lends_its_parameters_names(project):
    source = """void g(int64_t rows, int64_t cols); void f(int64_t rows);
    TORCH_LIBRARY(m, m) { m.def("f", &g); m.impl("f", &f); }"""
    [problem], _ = lint(project, source)
    assert "it lacks `cols`" in problem["message"]


def test_only_the_arm_that_is_left_behind_is_reported(project):
    function = "#ifdef FAST\nvoid f(int64_t a, int64_t b);\n#else\nvoid f(int64_t a);\n#endif\n"
    [problem], _ = lint(project, library("f(int a, int b) -> ()", function))
    assert problem["location"]["line"] == 4 and "in a build where `not defined(FAST)`" in problem["message"]
    declared_in_each_arm = f"#ifdef FAST\n{cpp('f(int a, int b) -> ()')}#else\n{cpp('f(int a) -> ()')}#endif\n"
    assert lint(project, declared_in_each_arm + library("g() -> ()", function))[0] == []


def test_a_stub_that_only_the_device_sees_is_not_the_kernel(project):
    function = "#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800\nvoid f() {}\n#else\nvoid f(int64_t a) {}\n#endif\n"
    problems, report = lint(project, library("f(int a) -> ()", function))
    assert (problems, report["summary"]["uses"]) == ([], {"found": 1, "checked": 1})


def test_an_ignore_stands_on_the_function(project):
    assert lint(project, library("f() -> ()", "void f(bool b); // schemacheck: ignore[kernel-mismatch]"))[1]["passed"]


def test_a_misspelt_name_warns_and_a_removed_operator_fails(project):
    [problem], _ = lint(project, library("ff() -> ()", "void f()"))
    assert (problem["rule"], problem["level"], problem["location"]["line"]) == ("operator-undefined", "warning", 5)
    project.commit({"ops.cpp": library("f() -> ()", "void f()")}).write({"ops.cpp": library("g() -> ()", "void f()")})
    [problem] = project.report("check --against git:HEAD")["problems"]
    assert (problem["rule"], problem["level"], problem["status"]) == ("operator-undefined", "error", "open")


def test_check_fails_only_on_the_kernel_that_the_change_left_behind(project):
    project.commit({"ops.cpp": library("f(int a) -> ()", "void f(int64_t a)")})
    behind = library("f(int a, int b=0) -> ()", "void f(int64_t a)")
    assert not project.write({"ops.cpp": behind}).report("check --against git:HEAD")["passed"]
    project.commit({}).write({"ops.cpp": f"\n\n{behind}"})
    assert [each["status"] for each in project.report("check --against git:HEAD")["problems"]] == ["inherited"]


BACK_END = """
at::Tensor attend(const at::Tensor& q, const at::Tensor& k, const at::Tensor& v, const std::optional<at::Tensor>& mask,
                  double dropout, bool causal);
TORCH_LIBRARY_IMPL(aten, PrivateUse1, m) { m.impl("scaled_dot_product_attention", &attend); }
"""


def test_a_back_end_against_two_releases(project):
    assert lint(project, BACK_END, "--with torch:2.0")[0] == []
    [problem], _ = lint(project, BACK_END, "--with torch:2.13")
    assert "it lacks `scale` and `enable_gqa`" in problem["message"]
