"""The schema that is written for a function, and the text that stands in where there is none."""

import pytest

from tests.readers.cpp.signatures.reading import binding, doubt, read, schemas
from tests.support.project import cpp, lint_imports


@pytest.mark.parametrize(
    ("function", "schema"),
    [
        ("at::Tensor& f(at::Tensor& x, long n = 1)", "(Tensor _0, int _1) -> Tensor _0"),
        ("void f(void)", "() -> ()"),
        ("std::tuple<bool> f(c10::DispatchKeySet keys)", "() -> bool _0"),
        ("std::tuple<std::tuple<bool, double>> f()", "() -> ((bool, float) _0)"),
        ("auto f(const at::Tensor& x) { return x.dim(); }", "(Tensor _0) -> int _0"),
        ("void f(std::array<bool, 3> a, at::OptionalSymIntArrayRef b)", "(bool[] _0, SymInt[]? _1) -> ()"),
        ("void f(at::Generator a, std::optional<at::Generator> b)", "(Generator? _0, Generator? _1) -> ()"),
        ("void f(torch::Dict<std::string, std::tuple<long, bool>> d)", "(Dict(str, (int, bool)) _0) -> ()"),
    ],
)
def test_an_operator(function, schema):
    assert schemas(binding(f"{function};")) == [f"n::f{schema}"]


CLASS = """
struct Base : torch::CustomClassHolder { void inherited(); };
struct C : Base { std::tuple<long> get(double x) const; void set(double x); static bool ready(long n); bool flag; };
struct D : Base { long operator[](long i); bool operator()(double x) const { return true; } };
constexpr double kHalf = 1.0 / 2;
"""


def bound(methods):
    return f'{CLASS} TORCH_LIBRARY(n, m) {{ m.class_<C>("Cell"){methods}; }}'


@pytest.mark.parametrize(
    ("methods", "expected"),
    [
        ('.def("get", &C::get)', ["get(n.Cell _0, float _1) -> ((int) _0)"]),
        (".def(torch::init<long, bool>())", ["__init__(n.Cell _0, int _1, bool _2) -> NoneType _0"]),
        ('.def("set", &C::set, "", {torch::arg("to") = kHalf})', ["set(n.Cell _0, float to=0.5) -> NoneType _0"]),
        ('.def("set", &C::set, "", {torch::arg("to") = 1 << 2})', ["set(n.Cell _0, float to=4) -> NoneType _0"]),
        ('.def_static("ready", &C::ready)', ["n.Cell::ready(int _0) -> bool _0"]),
        (
            '.def_readwrite("flag", &C::flag)',
            ["flag_getter(n.Cell _0) -> bool _0", "flag_setter(n.Cell _0, bool _1) -> NoneType _0"],
        ),
        (
            '.def_property("x", [](c10::intrusive_ptr<C> c) { return c->flag; }, std::string("A doc string."))',
            ["x_getter(n.Cell _0) -> bool _0"],
        ),
        (
            '.def_property ("x", [] (c10::intrusive_ptr<C> c) { return c->flag; }, std::string ("A doc string."))',
            ["x_getter(n.Cell _0) -> bool _0"],
        ),
    ],
)
def test_a_method(methods, expected):
    assert schemas(bound(methods)) == expected


def test_the_subscript_and_the_call_are_methods_like_any_other():
    code = bound('; m.class_<D>("Row").def("at", &D::operator[]).def("call", &D::operator())')
    assert schemas(code) == ["at(n.Row _0, int _1) -> int _0", "call(n.Row _0, float _1) -> bool _0"]


@pytest.mark.parametrize(
    ("methods", "reason"),
    [
        ('.def("inherited", &C::inherited)', "not known to take an object of the class"),
        ('.def("set", &C::set, "", {torch::arg("to") = scale()})', "the default of to is not a constant"),
        ('.def("set", &C::set, "", {torch::arg("to") = 1 << 40})', "the default of to is not a constant"),
        ('.def("set", &C::set, "", {torch::arg("a"), torch::arg("b")})', "2 torch::arg for 1 parameter"),
        ('.def("set", &C::set, "", names)', "its list of torch::arg is computed"),
    ],
)
def test_a_method_that_is_not_certain(methods, reason):
    assert reason in doubt(bound(methods))


def test_a_class_has_the_name_that_another_file_binds_it_under():
    files = {
        "c.h": CLASS,
        "c.cpp": '#include "c.h"\nstatic auto c = torch::class_<C>("other", "Cell");',
        "ops.cpp": binding('#include "c.h"\nvoid f(const c10::intrusive_ptr<C>& c);'),
    }
    assert schemas(files) == ["n::f(other.Cell _0) -> ()"]


def test_parameters_have_the_names_that_the_definition_gives_them():
    files = {
        "f.h": "namespace a { void f(long, long old, bool); }",
        "f.cpp": "void a::f(long rows, long cols, bool) {}\nnamespace b { void f(long x, long y, bool z) {} }",
        "ops.cpp": binding('#include "f.h"', "&a::f"),
    }
    assert read(files).schemas[0].details.parameter_names == ("rows", "cols", "")


def test_an_inferred_default_is_not_held_to_torchs_parser(project):
    method = "[](c10::intrusive_ptr<C> c, std::vector<std::string> names) {}"
    project.write({"ops.cpp": bound(f'.def("f", {method}, "", {{torch::arg("names") = std::vector<std::string>()}})')})
    assert "str[] names=[]" in project.run("snapshot ops.cpp").out
    assert project.report("lint ops.cpp")["problems"] == []


# What the first release wrote for the source below. It took the doc string for a setter.
STORED = """# schemacheck snapshot 1
# spelling: declared
# records: tags unresolved
# name-only: n.Cell::x_getter
# name-only: n.Cell::x_setter
# name-only: n::f
# unresolved: 81aa50caadfe0879 n.Cell::x_getter the schema of n.Cell::x_getter is inferred from a C++ signature
# unresolved: 83b408591641276c n::f the schema of n::f is inferred from a C++ signature
# unresolved: d451f6420e8d6221 n.Cell::x_setter the schema of n.Cell::x_setter is inferred from a C++ signature
# end
"""


def test_a_snapshot_from_when_all_were_name_only_still_passes(project):
    source = bound('.def_property("x", &C::get, std::string("Doc."))') + binding("void f(bool b);")
    project.write({"ops.cpp": source, "old.txt": STORED})
    assert project.run("check ops.cpp --against old.txt --strict").status == 0
    project.write({"ops.cpp": bound("") + binding("void f(bool b);")})
    assert "n.Cell::x_getter" in project.broken("check ops.cpp --against old.txt")


NAME_ONLY = {
    "ops.cpp": binding('#include "f.h"'),
    "f.h": "using Size = long;\nvoid f(vendor::Handle h, Size n) { g(); }\nvoid other(bool);",
}


@pytest.mark.parametrize(
    ("old", "new", "is_seen"),
    [
        ("Size n", "Size n, bool more", True),
        ("void f", "bool f", True),
        ("= long", "= double", True),
        ("Size n", "Size\n  n /* a count */", False),
        ("g();", "h();", False),
        ("other(bool)", "other()", False),
    ],
)
def test_a_name_only_operator_changes_with_its_signature(old, new, is_seen):
    edited = {**NAME_ONLY, "f.h": NAME_ONLY["f.h"].replace(old, new)}
    assert (read(edited).gaps[0].spelling != read(NAME_ONLY).gaps[0].spelling) == is_seen


def test_a_function_whose_header_is_generated_changes_with_its_definition():
    def spelling(definition):
        return read({"ops.cpp": binding('#include "generated.h"', "&a::f"), "f.cpp": definition}).gaps[0].spelling

    assert spelling("void a::f(long n) {}") == spelling("void a::f(long n) { g(); }") != spelling("void a::f() {}")


@pytest.mark.parametrize(("source", "is_loaded"), [(cpp("f() -> ()"), False), (binding("void f();"), True)])
def test_the_parser_is_loaded_only_for_a_signature(project, source, is_loaded):
    project.write({"ops.cpp": source})
    assert lint_imports("tree_sitter", "ops.cpp") == is_loaded
