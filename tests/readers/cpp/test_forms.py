"""Each way to declare an operator in C++, beside a look-alike that declares nothing."""

import pytest

from schemacheck.readers.cpp.reader import CppReader
from schemacheck.readers.reading import Found, Request
from tests.support.memory_tree import MemoryTree

A, B = "n::a() -> ()", "n::b() -> ()"


def files_of(source):
    return source if isinstance(source, dict) else {"ops.cpp": source}


def read(source, defines=None):
    files = files_of(source)
    return CppReader().read(Request(MemoryTree(files, defines), list(files)))


def block(body, before=""):
    return f"{before}\nTORCH_LIBRARY(n, m) {{\n{body}\n}}\n"


def texts(found):
    return sorted(each.text for each in found)


BLOCKS = {
    "every kind": (
        """TORCH_LIBRARY(p, m) { m.def("a()"); } TORCH_LIBRARY_FRAGMENT(q, x) { x.def("a()"); }
        STABLE_TORCH_LIBRARY(r, m) { m.def("a()"); } STABLE_TORCH_LIBRARY_FRAGMENT(s, m) { m.def("a()"); }
        TORCH_LIBRARY_EXPAND(t, m) { m.def("a()"); }""",
        ["p::a()", "q::a()", "r::a()", "s::a()", "t::a()"],
    ),
    "look-alikes": (
        """TORCH_LIBRARY_IMPL(n, CPU, m) { m.impl("a", &a); m.def("a() -> ()"); add_kernels(m); }
        STABLE_TORCH_LIBRARY_IMPL(n, CPU, m) { m.impl("a", &a); }
        PYBIND11_MODULE(n, m) { m.def("f", &f, "f(x) -> y"); py::class_<T>(m, "T").def("g", &T::g); }
        EXECUTORCH_LIBRARY(n, "a.out", a);
        auto s = torch::schema("n::a() -> ()");
        const char* doc = "TORCH_LIBRARY(n, m) { m.def(\\"a() -> ()\\"); }";""",
        [],
    ),
    "table of the JIT": (
        """struct OperatorGeneratorArgs { OperatorGeneratorArgs(const char* schema, F f) {} };
        #define ENTRY(name) OperatorGeneratorArgs(TORCH_SELECTIVE_SCHEMA(#name "() -> ()"), run)
        const Table all{ENTRY(n::a), OperatorGeneratorArgs("n::b() -> ()", [] { f(); })};""",
        [A, B],
    ),
    "inside namespaces": ('namespace x { namespace { TORCH_LIBRARY(n, m) { m.def("a() -> ()"); } } }', [A]),
    "loose layout": ('TORCH_LIBRARY\n(\nn /* , */ ,\nm\n)\n{ m\n.\ndef\n(\n"a() -> ()"\n)\n; }', [A]),
    "own namespace": (
        block('m.def("o::a() -> ()"); m.def("b(str s=\'x::y\')");'),
        ["n::b(str s='x::y')", "o::a() -> ()"],
    ),
    "chained": (block('m.def("a() -> ()").impl("a", &a).def("b() -> ()");'), [A, B]),
    "alias": (block('auto& lib = m; lib.def("a() -> ()"); (void)m;'), [A]),
    "a kernel's own code": (block('m.def("a() -> ()", [](T m) { CALL(m); m.def("x"); });'), [A]),
    "harmless statements": (block('m.set_python_module("x"); TORCH_CHECK(ok); T t = {MAX}; m.def("a() -> ()");'), [A]),
    "variable": (
        'void f() { torch::Library m(torch::Library::DEF, "n", {}, __FILE__, 1); g(); m.def("a() -> ()"); }\n'
        'PYBIND11_MODULE(x, m) { m.def("f", &f); }',
        [A],
    ),
    "made variable": ('static auto lib = MAKE_TORCH_LIBRARY(n);\nvoid f() { lib.def("a() -> ()"); }', [A]),
    "pointer": (
        'void f() { auto p = std::make_unique<Library>(Library::FRAGMENT, "n", k);\n'
        'p->def("a() -> ()"); (*p).def("b() -> ()"); }',
        [A, B],
    ),
    "variable for kernels": ('void f() { torch::Library m(torch::Library::IMPL, "n", k); m.impl("a", &a); }', []),
    "registry": ('static auto r = torch::RegisterOperators().op("n::a() -> ()", &a).op("n::b() -> ()", &b);', [A, B]),
    "registry variable": (
        'c10::RegisterOperators r("n::a() -> ()", &a);\nvoid f() { r.op("n::b() -> ()", &b); }',
        [A, B],
    ),
    "registry options": (
        'auto r = RegisterOperators().op(RegisterOperators::options().schema("n::a() -> ()").kernel<K>(key));',
        [A],
    ),
    "JIT registry": ('RegisterOperators r({Operator("n::a() -> ()", f), Operator("n::b() -> ()", g)});', [A, B]),
    "another binding library": ('void f() { tvm::ffi::reflection::ObjectDef<P>().def("grow", &P::grow); }', []),
    "C API": (
        """AOTITorchError aoti_torch_library_def(TorchLibraryHandle self, const char* schema);
        void f() { TorchLibraryHandle h; aoti_torch_library_init_fragment("n", __FILE__, 1, &h);
        CHECK(aoti_torch_library_def(h, "a() -> ()")); aoti_torch_library_def(other, "n::b() -> ()"); }""",
        [A, B],
    ),
    "another op": ('void f() { graph.op("n::a() -> ()"); }', []),
}

STRINGS = {
    "joined": (block('m.def("a(" // )\n /* "x" */ ") -> ()");'), [A]),
    "commented out": (block('// m.def("a() -> ()"); \\\n m.def("a() -> ()");\n/* m.def("b() -> ()"); */'), []),
    "raw": (block('m.def(R"x(a(str s=")") // })x" u8R"( -> ())");'), ['n::a(str s=")") // } -> ()']),
    "prefixed": (block('m.def(u8"a()" L" -> ()");'), [A]),
    "escapes": (block(r'm.def("a(str s=\"\x41\101\\\\\")\t");'), ['n::a(str s="AA\\\\")']),
    "continued": (block('m.d\\\nef("a(\\\n) -> ()");'), [A]),
    "quotes in code": (block("f(1'000, '\"', '}', u8'a', '\\''); m.def(\"a() -> ()\");", "#error don't \"x"), [A]),
    "wrappers": (
        block('m.def(TORCH_SELECTIVE_SCHEMA("a() -> ()")); m.def(torch::schema("b() -> ()", f(x, y)), &b);'),
        [A, B],
    ),
    "sum": (block('m.def((std::string("a") + "()" + " -> ()").c_str());'), [A]),
    "constants": (
        block("m.def(kA); m.def(x::kB);", 'const char* const kA = "a() -> ()";\nconstexpr char kB[] = "b() -> ()";'),
        [A, B],
    ),
    "constants in scopes": (
        block(
            "m.def(P::k); m.def(k);",
            'struct P { static constexpr auto k = "a() -> ()"; }; const auto k = "b() -> ()";'
            'void f() { const auto k = "c()"; }',
        ),
        [A, B],
    ),
    "bytes that are not UTF-8": (
        b"TORCH_LIBRARY(n, m) { m.def(\"a(str s='\xe9', str t='\\xe8', str u='\\xc3\\xa9')\"); }",
        ["n::a(str s='\\351', str t='\\350', str u='\xe9')"],
    ),
    "constant from a header": (
        {
            "ops.cpp": block("m.def(kA.c_str());", '#include "a.h"'),
            "a.h": '#define S "()"\nconst std::string kA{"a" S};',
        },
        ["n::a()"],
    ),
    "locals": (block('auto s = "a() -> ()"; { auto s = "b() -> ()"; m.def(s); } m.def(s);'), [A, B]),
    "built local": (block('const char* p = "a"; std::string s(p + std::string("() -> ()")); m.def(s.c_str());'), [A]),
    "raw string in a macro": (block("m.def(S);", '#define S R"(a(str s="//")\n -> ())"'), ['n::a(str s="//")\n -> ()']),
    "stray bytes": (b'// \xff\x00\x01\nTORCH_LIBRARY(n, m) { m.def("a() -> ()"); }', [A]),
}

CONDITIONALS = {
    "both arms": (block('#ifdef X\nm.def("a() -> ()");\n#else\nm.def("b() -> ()");\n#endif'), [A, B]),
    "if 0": (block('#if 0\nm.def("a() -> ()"); don\'t "\n#if X\n}\n#endif\n#else\nm.def("b() -> ()");\n#endif'), [B]),
    "if 1": (
        block('#if 1 // on\nm.def("a() -> ()");\n#elif X\nm.def("c()");\n#else\nm.def("b() -> ()");\n#endif'),
        [A],
    ),
    "in a schema": (block('m.def("a(int i"\n#if X\n", int j"\n#endif\n")");'), ["n::a(int i)", "n::a(int i, int j)"]),
    "one test twice": (
        block('m.def("a("\n#ifdef X\n"int i"\n#endif\n#if !defined(X)\n"int j"\n#endif\n")");'),
        ["n::a(int i)", "n::a(int j)"],
    ),
    "arms open the call": (block('#if X\nm.def("a("\n#else\nm.def("b("\n#endif\n") -> ()");'), [A, B]),
    "arms close the call": (block('m.def(\n#if X\n"a() -> ()", f);\n#else\n"b() -> ()");\n#endif'), [A, B]),
    "arms open the block": (
        '#if X\nTORCH_LIBRARY(n, m) {\n#else\nTORCH_LIBRARY(o, m) {\n#endif\nm.def("a() -> ()");\n}',
        [A, "o::a() -> ()"],
    ),
    "arms head the block": (
        '#if X\nTORCH_LIBRARY(n, m)\n#else\nTORCH_LIBRARY(o, m)\n#endif\n{ m.def("a() -> ()"); }',
        [A, "o::a() -> ()"],
    ),
    "arms open a brace": (
        block('#if X\nif (x) {\n#else\nif (y) {\n#endif\nm.def("a() -> ()"); } m.def("b() -> ()");'),
        [A, B],
    ),
    "arms close the block": (
        'TORCH_LIBRARY(n, m) {\n#if X\nm.def("a() -> ()"); }\n#else\nm.def("b() -> ()"); }\n#endif',
        [A, B],
    ),
    "arms end a chain": (block('m\n#if X\n.def("a() -> ()");\n#else\n.def("b() -> ()");\n#endif'), [A, B]),
}

MACROS = {
    "quoting": (block("D(a); D(b);", '#define D(x) m.def(#x "() -> ()")'), [A, B]),
    "never used": (block("", '#define D(x) m.def(#x "() -> ()")'), []),
    "pasting": (block("D(a, 1); D(b,);", "#define S(x) #x\n#define D(x, y) m.def(S(x##y()))"), ["n::a1()", "n::b()"]),
    "variadic": (
        block("D(a, int i,  int j); D(b);", '#define D(x, ...) m.def(#x "(" #__VA_ARGS__ ")" __VA_OPT__(" -> ()"))'),
        ["n::a(int i, int j) -> ()", "n::b()"],
    ),
    "GNU comma": (block('D("a() -> ()"); D("b() -> ()", f);', "#define D(s, rest...) m.def(s, ##rest)"), [A, B]),
    "list": (block("ALL(D)", '#define ALL(X) X(a) X(b)\n#define D(x) m.def(#x "() -> ()");'), [A, B]),
    "redefined": (block('#define S "a() -> ()"\nm.def(S);\n#undef S\n#define S "b() -> ()"\nm.def(S);'), [A, B]),
    "defined in each arm": (
        block('#if X\n#define S "a() -> ()"\nm.def(S);\n#else\n#define S "b() -> ()"\nm.def(S);\n#endif'),
        [A, B],
    ),
    "refers to itself": (block('m.def("a() -> ()");', "#define m m\n#define def(x) def(x)"), [A]),
    "a conflict that does not matter": (
        block(
            "K(a); m.def(S, F);",
            '#if X\n#define K(f) m.impl(#f, f)\n#define F f\n#define S "a() -> ()"\n#else\n'
            '#define K(f)\n#define F g\n#define S TORCH_SELECTIVE_SCHEMA("a() -> ()")\n#endif',
        ),
        [A],
    ),
    "either kind of block": (
        "#if X\n#define L STABLE_TORCH_LIBRARY\n#else\n#define L TORCH_LIBRARY\n#endif\n"
        'L(n, m) { m.def("a() -> ()"); }',
        [A],
    ),
    "opens a block": ('#define OPEN TORCH_LIBRARY(n, m) {\n#define SHUT }\nOPEN f(); m.def("a() -> ()"); SHUT', [A]),
    "whole block, through headers": (
        {
            "src/ops.cpp": "#include <lib/outer.h>\nOP(a)\nOP(b)",
            "include/lib/outer.h": '#pragma once\n#include "inner.h"\n#define OP(x) WHOLE(#x "() -> ()")',
            "include/lib/inner.h": '#include "outer.h"\n#define WHOLE(s) TORCH_LIBRARY(n, m) { m.def(s); }',
            "other/inner.h": "#define WHOLE(s)",
        },
        [A, B],
    ),
    "fallback": (
        {"ops.cpp": block("m.def(S);", '#include "a.h"\n#ifndef S\n#define S "b()"\n#endif'), "a.h": '#define S "a()"'},
        ["n::a()"],
    ),
    "fragment": ({"ops.cpp": block('#include "a.inc"\nm.def("b() -> ()");'), "a.inc": 'm.def("a() -> ()");'}, [A, B]),
    "guarded fragment": (
        {
            "ops.cpp": block('#include "a.h"\n#define a b\n#include "a.h"'),
            "a.h": "#pragma once\nm.def(STRINGIFY(a()));",
        },
        ["n::a()"],
    ),
    "another file's name": (
        {"a.cpp": "#define OP(n) TORCH_LIBRARY(n, m) {}", "b.cpp": "template <class OP> void f() { g(OP()); }"},
        [],
    ),
    "fragment twice": (
        {
            "ops.cpp": block(
                '#define X(s) m.def("a" s);\n#include "x.h"\n#undef X\n#define X(s) m.def("b" s);\n#include "x.h"'
            ),
            "x.h": 'X("() -> ()")',
        },
        [A, B],
    ),
}

HELPERS = {
    "same file": (block("add(m);", 'static void add(torch::Library& lib) { lib.def("a() -> ()"); }'), [A]),
    "only kernels": (block("add(m);", 'void add(Library& l) { l.impl("a", a); }\nvoid idle(Library& l) {}'), []),
    "other file, with strings": (
        {
            "ops.cpp": block('x::add(m, "a"); add<2>(m, "b");', "void add(torch::Library&, std::string);"),
            "add.cpp": 'void add(torch::Library& l, const std::string& name, const char* rest = "() -> ()") {\n'
            "  inner((name + rest).c_str(), &l); }\n"
            "void inner(const char* s, torch::Library* l) { l->def(s); }",
        },
        [A, B],
    ),
    "one name in two files": (
        {
            "a.cpp": block("add(m);", 'static void add(Library& l) { l.def("a() -> ()"); }'),
            "b.cpp": 'static void add(Library& l) { l.def("b() -> ()"); } TORCH_LIBRARY(o, m) { add(m); }',
        },
        [A, "o::b() -> ()"],
    ),
    "lambda": (block('auto add = [&m](const char* s) { m.def(s); }; add("a() -> ()"); add("b() -> ()");'), [A, B]),
}

RESOLVED = {**BLOCKS, **STRINGS, **CONDITIONALS, **MACROS, **HELPERS}


@pytest.mark.parametrize(("source", "schemas"), RESOLVED.values(), ids=RESOLVED)
def test_resolved(source, schemas):
    reading = read(source)
    assert (texts(reading.schemas), reading.names, reading.gaps, reading.stand_ins) == (schemas, [], [], [])


NAME_ONLY = {
    "def": (block('m.def("a", &a); m.def(TORCH_SELECTIVE_NAME("n::b.out"), TORCH_FN(b));'), ["n::a", "n::b.out"]),
    "registry": ('auto r = torch::RegisterOperators().op("n::a", &a).op("n::b", [] { return 1; });', ["n::a", "n::b"]),
    "class": (
        block("""m.class_<C<int>>("C").def(torch::init<int, T>()).def("f", &C::f).def_static("s", &C::s)
            .def_pickle([](P p) { return p->x; }, [](S s) { return g(s); });"""),
        ["n.C::__getstate__", "n.C::__init__", "n.C::__setstate__", "n.C::f", "n.C::s"],
    ),
    "properties": (
        """static auto c = torch::class_<C>("n", "C").def_readonly("r", &C::r).def_readwrite("w", &C::w)
            .def_property("p", &C::get<1, 2>).def_property("q", &C::get, &C::set);""",
        ["n.C::p_getter", "n.C::q_getter", "n.C::q_setter", "n.C::r_getter", "n.C::w_getter", "n.C::w_setter"],
    ),
    "class variable": (
        'void f() { torch::jit::class_<C> c("n", "C"); g(); c.def("f", &C::f); py::module o; o.def("g", &g); }',
        ["n.C::f"],
    ),
    "arms end a chain": (
        'auto c = torch::class_<C>("n", "C")\n#if X\n.def("f", f);\n#else\n.def("g", g);\n#endif\n'
        'auto d = py::class_<C>(m, "C")\n#if X\n.def("h", h)\n#endif\n;',
        ["n.C::f", "n.C::g"],
    ),
    "class in a lambda": ('auto c = [] { return torch::class_<C>("n", "C").def("f", &C::f); }();', ["n.C::f"]),
}


@pytest.mark.parametrize(("source", "names"), NAME_ONLY.values(), ids=NAME_ONLY)
def test_name_only(source, names):
    reading = read(source)
    assert (reading.schemas, texts(reading.names)) == ([], names)
    assert [gap.line for gap in reading.gaps] == [name.line for name in reading.names]


NAMESPACES = [
    ("EXT_NAME", {}, "EXT_NAME", ["EXT_NAME"]),
    ("EXT_NAME", {"EXT_NAME": "_C"}, "_C", []),
    ("CONCAT(EXT_NAME, _cache)", {}, "EXT_NAME_cache", ["EXT_NAME"]),
    ("C10_CONCATENATE(EXT_NAME, _cache)", {"EXT_NAME": "_C"}, "_C_cache", []),
    ("WITH_FALLBACK", {}, "fallback", []),
    ("WITH_FALLBACK", {"WITH_FALLBACK": "built"}, "built", []),
    ("_C", {}, "_C", []),
    ("_moe_C", {}, "_moe_C", []),
]


@pytest.mark.parametrize(("spelt", "defines", "namespace", "stand_ins"), NAMESPACES)
def test_namespace(spelt, defines, namespace, stand_ins):
    fallback = "#ifndef WITH_FALLBACK\n#define WITH_FALLBACK fallback\n#endif\n"
    reading = read(f'{fallback}TORCH_LIBRARY_EXPAND({spelt}, m) {{ m.def("a()"); }}', defines)
    assert texts(reading.schemas) == [f"{namespace}::a()"]
    assert reading.stand_ins == [Found(name, "ops.cpp", 4) for name in stand_ins]


def test_places_and_tags():
    source = """#define D(s) \\
      m.def(s "()")
    TORCH_LIBRARY(n, m) {
      m.def(
        TORCH_SELECTIVE_SCHEMA(
          "a("
          ")"), {at::Tag::core, at::Tag::pointwise});
      D(
        "b");
    #include "c.inc"
    }"""
    schemas = read({"ops.cpp": source, "c.inc": '\nm.def("c()", {torch::Tag::core});'}).schemas
    assert [(found.text, found.path, found.line, found.tags) for found in schemas] == [
        ("n::c()", "c.inc", 2, {"core"}),
        ("n::a()", "ops.cpp", 6, {"core", "pointwise"}),
        ("n::b()", "ops.cpp", 8, set()),
    ]


def test_a_header_that_is_not_selected_lends_macros_and_helpers_but_declares_nothing():
    files = {
        "ops.cpp": block("add(m); m.def(S);", '#include "a.h"'),
        "a.h": block('m.def("c()");', '#define S "b() -> ()"\ninline void add(Library& l) { l.def("a() -> ()"); }'),
    }
    reading = CppReader().read(Request(MemoryTree(files), ["ops.cpp"]))
    assert (texts(reading.schemas), reading.gaps) == ([A, B], [])


def test_work_kept_from_another_side_hides_no_change():
    reader = CppReader()
    source = '#include "a.h"\nTORCH_LIBRARY(NS, m) { m.def(S); add(m); }'
    for schema, helped, namespace in [
        ("a", "b", "n"),
        ("c", "b", "n"),
        ("c", "d", "n"),
        ("c", "d", "o"),
        ("a", "b", "n"),
    ]:
        files = {
            "ops.cpp": source,
            "a.h": f'#define S "{schema}()"',
            "add.cpp": f'void add(Library& l) {{ l.def("{helped}()"); }}',
        }
        reading = reader.read(Request(MemoryTree(files, {"NS": namespace}), list(files)))
        assert texts(reading.schemas) == sorted([f"{namespace}::{schema}()", f"{namespace}::{helped}()"])


@pytest.mark.parametrize(
    "files",
    [
        {"ops.cpp": block('#include "ops.txt"'), "ops.txt": 'm.def("a() -> ()");'},
        {"ops.cpp": '#include "ops.tcc"', "ops.tcc": block('m.def("a() -> ()");')},
    ],
)
def test_an_included_file_may_have_any_extension(files):
    reading = CppReader().read(Request(MemoryTree(files), ["ops.cpp"]))
    assert (texts(reading.schemas), reading.gaps) == ([A], [])
