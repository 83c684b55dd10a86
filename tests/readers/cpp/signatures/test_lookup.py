"""Which function and which types a binding's names mean. tests/with_torch/test_cpp_builds.py asks a compiler too."""

import pytest

from tests.readers.cpp.signatures.reading import binding, doubt, read, schemas

INT, FLOAT = "n::f(int _0) -> ()", "n::f(float _0) -> ()"
BIND = 'TORCH_LIBRARY(n, m) { m.def("f", &f); }'

# In each, the right answer takes an integer, and the near miss takes a double.
FOUND = {
    "the nearer namespace": f"void f(double); namespace a {{ void f(int64_t); {BIND} }}",
    "not a sibling namespace": binding("namespace a { void f(double); } void f(int64_t);"),
    "not what comes later": f"void f(int64_t); namespace a {{ {BIND} void f(double); }}",
    "a qualified name": binding("namespace a::b { void f(int64_t); } void f(double);", "&a::b::f"),
    "the global one": 'void f(int64_t); namespace a { void f(double); TORCH_LIBRARY(n, m) { m.def("f", &::f); } }',
    "using namespace": binding("namespace a { void f(int64_t); } namespace b { void f(double); } using namespace a;"),
    "using a name": f"void f(double); namespace b {{ void f(int64_t); }} namespace a {{ using b::f; {BIND} }}",
    "using two names": "using T = double; namespace b { using T = long; using U = bool; }"
    f"namespace a {{ using b::T, b::U; void f(T x); {BIND} }}",
    "a namespace's alias": binding("namespace a { void f(int64_t); } namespace z = a;", "z::f"),
    "a namespace from a macro": binding("#define NS a\nnamespace NS { void f(int64_t); } void f(double);", "a::f"),
    "types as the function sees them": binding(
        "using T = double; namespace a { typedef int64_t T; void f(T x); }", "&a::f"
    ),
    "a class's own alias": binding("using T = double; struct S { using T = long; static void f(T x); };", "&S::f"),
    "a base's static member": binding("struct B { static void f(int64_t); }; struct D : B {};", "&D::f"),
    "a template's argument": binding("using T = double; template <class T> void f(const T& x) {}", "&f<int64_t>"),
    "a template's default": binding("template <int N, class T = int64_t> void f(T x) {}", "&f<2>"),
    "a cast": binding("void f(double); void f(int64_t);", "static_cast<void (*)(int64_t)>(&f)"),
    "a pointer's type": binding("void g(double); void g(int64_t); void (*f)(int64_t) = &g;", "f"),
    "a local variable": 'void f(double); void g(int64_t);TORCH_LIBRARY(n, m) { auto f = &g; m.def("f", f); }',
    "a prototype and its definition": binding("void f(int64_t = 1); void f(const int64_t n) { g(1.5); }"),
    "a member of the same name": binding("struct S { void f(double); }; void S::f(double) {} void f(int64_t);"),
    "a call in a body": binding("void g() { f(1.5); void f(double); } void f(int64_t);"),
    "a comment and a dead arm": binding("// void f(double);\n#if 0\nvoid f(double);\n#endif\nvoid f(int64_t);"),
    "a macro from outside": binding("LIB_API void f(int64_t n);"),
    "a macro that declares it": binding("#define MAKE(x) void x##_cpu(int64_t n) {}\nMAKE(f)", "f_cpu"),
    "a default with commas": binding("void f(int64_t n = std::max<long>(1, 2));"),
    "a lambda with a launch": binding("", "[](int64_t n) -> void { kernel<<<1, n>>>(n); }"),
    "through two headers": {
        "ops.cpp": binding('#include "a.h"'),
        "a.h": '#pragma once\n#include "lib/b.h"\nvoid f(T x);',
        "include/lib/b.h": '#pragma once\n#include "a.h"\nusing T = int64_t;',
        "unrelated.h": "using T = double; void f(double);",
    },
    "a header inside a namespace": {
        "ops.cpp": binding('void f(double);\nnamespace a {\n#include "a.h"\n}', "a::f"),
        "a.h": "void f(int64_t);",
    },
    "a header spelt from a larger repository": {
        "ops.cpp": binding('#include "monorepo/mylib/src/a.h"'),
        "src/a.h": "void f(int64_t);",
    },
}


@pytest.mark.parametrize("name", FOUND)
def test_the_function_is_the_one_that_the_compiler_finds(name):
    assert schemas(FOUND[name]) == [INT]


UNCERTAIN = {
    "undeclared": (binding(""), "no declaration of f is found"),
    "in a file that is not included": (
        {"ops.cpp": binding(""), "f.cpp": "void f(int64_t) {}"},
        "no declaration of f is found",
    ),
    "overloaded": (binding("void f(double); void f(int64_t);"), "f is overloaded"),
    "a foreign type": (binding("void f(vendor::Handle h);"), "the type vendor::Handle is not known"),
    "a foreign Tensor": (binding("using vendor::Tensor; void f(Tensor x);"), "the type vendor::Tensor is not known"),
    "the tree's own Tensor": (binding("struct Tensor {}; void f(Tensor x);"), "the type Tensor has no schema type"),
    "a type that torch refuses": (binding("void f(int x);"), "the type int has no schema type"),
    "a macro among the parameters": (binding("void f(int64_t n, MORE);"), "MORE may be a macro"),
    "a wrapper": (binding("void f(int64_t);", "shim(&f)"), "the function is computed"),
    "a generic lambda": (binding("", "[](auto x) {}"), "a type is computed"),
    "a pack": (binding("template <class... T> void f(T... x);", "&f<long>"), "any number of parameters"),
    "a computed result": (binding("", "[](double x) { return x * 2; }"), "its result has no written type"),
    "a result that a local hides": (
        binding("", "[](double x) { { bool x = true; return x; } }"),
        "its result has no written type",
    ),
    "a class that is not bound": (binding("struct C; void f(c10::intrusive_ptr<C> c);"), "no class_ that binds C"),
    "a helper's parameter": (
        'void f(double); template <class F> void add(torch::Library& m, F f) { m.def("f", f); }'
        "TORCH_LIBRARY(n, m) { add(m, &g); }",
        "f is a parameter of the code around",
    ),
    "a specialised class": (
        binding("template <class T> struct S { static void f(T); }; template <> struct S<long> {};", "&S<long>::f"),
        "S has",
    ),
    "two headers of one name": (
        {"ops.cpp": binding("#include <f.h>"), "a/f.h": "void f(int64_t);", "b/f.h": "void f(double);"},
        "f is overloaded",
    ),
    "a test of the includer's macro": (
        {
            "ops.cpp": binding('#define WIDE\n#include "f.h"'),
            "f.h": "#ifdef WIDE\nvoid f(double);\n#else\nvoid f(int64_t);\n#endif",
        },
        "depends on WIDE, which is set outside its header",
    ),
    "a fallback that the includer replaces": (
        {
            "ops.cpp": binding('#define REAL double\n#include "f.h"'),
            "f.h": "#ifndef REAL\n#define REAL int64_t\n#endif\nvoid f(REAL x);",
        },
        "depends on REAL",
    ),
    "a type in one arm only": (
        binding("#if A\nusing T = long;\n#else\nusing T = vendor::T;\n#endif\nvoid f(T x);"),
        "vendor::T is not known",
    ),
    "aliases that double": (
        binding(
            "using T0 = long;"
            + "".join(f"using T{n + 1} = std::tuple<T{n}, T{n}>;" for n in range(40))
            + "void f(T40 x);"
        ),
        "too many parts",
    ),
    "templates in a circle": (
        binding("template <class T> struct S : S<std::vector<T>> {};", "&S<long>::f"),
        "no declaration of S::f is found",
    ),
    "deep nesting": (binding(f"void f({'std::vector<' * 3000}long{'>' * 3000} x);"), ""),
}


@pytest.mark.parametrize("name", UNCERTAIN)
def test_what_is_not_certain_stays_name_only(name):
    source, reason = UNCERTAIN[name]
    assert reason in doubt(source)


@pytest.mark.parametrize(
    "source",
    [
        binding("#ifdef A\nvoid f(int64_t);\n#else\nvoid f(double);\n#endif"),
        binding("void f(\n#ifdef A\nint64_t x\n#else\ndouble x\n#endif\n) {}"),
        binding("#ifdef A\nvoid f(int64_t x) {\n#else\nvoid f(double x) {\n#endif\n}"),
        binding("#ifdef A\nusing T = int64_t;\n#else\nusing T = double;\n#endif\nvoid f(T x);"),
        binding("#ifdef A\n#define T int64_t\n#else\n#define T double\n#endif\nvoid f(T x);"),
        binding("void f(int64_t); void g(double);", "\n#ifdef A\n&f\n#else\n&g\n#endif\n"),
        {
            "ops.cpp": binding('#ifdef A\n#include "a.h"\n#else\n#include "b.h"\n#endif'),
            "a.h": "void f(int64_t);",
            "b.h": "void f(double);",
        },
    ],
)
def test_each_arm_gives_its_own_schema(source):
    conditions = {found.text: str(found.details.condition) for found in read(source).schemas}
    assert conditions == {INT: "defined(A)", FLOAT: "not defined(A)"}
    assert schemas(source, {"A": "1"}) == [INT]


def test_a_binding_sees_only_the_arm_that_it_stands_in():
    source = f"#ifdef A\nvoid f(int64_t);\n#else\nvoid f(double);\n#endif\n#ifndef A\n{BIND}\n#endif"
    assert schemas(source) == [FLOAT]


def test_each_binding_sees_only_the_using_directives_before_and_around_it():
    source = """
    void before(int64_t); void inside(double); void after(int64_t);
    namespace outer {
    namespace a { void before(double); void inside(int64_t); void after(double); void last(int64_t); }
    TORCH_LIBRARY(n, m) {
      m.def("before", &before);
      { using namespace a; m.def("inside", &inside); }
      m.def("after", &after);
    }
    using namespace a;
    TORCH_LIBRARY_FRAGMENT(n, m) { m.def("last", &last); }
    }
    """
    assert schemas(source) == [f"n::{name}(int _0) -> ()" for name in ("after", "before", "inside", "last")]
