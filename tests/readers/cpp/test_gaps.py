"""What the C++ reader cannot resolve is listed, and a change to it shows."""

import pytest

from tests.readers.cpp.test_forms import block, read


def conflicting(source, first, second):
    """Two headers of one name, between which only the build's search path decides."""
    return {"ops.cpp": f'#include "s.h"{source}', "a/s.h": f"#define {first}", "b/s.h": f"#define {second}"}


# The source, then each gap's line and a part of its reason.
GAPS = {
    "computed": (block("m.def(make(7));"), [(3, "is computed")]),
    "loop": (block('for (auto s : {"a()", "b()"})\nm.def(s);'), [(4, "is computed")]),
    "changed string": (
        block('std::string s = "a(";\nif (x) s += "int i";\nm.def((s + ")").c_str());'),
        [(5, "computed")],
    ),
    "string of one arm": (
        block('#if X\nauto s = "a()";\n#else\nauto s = make();\n#endif\nm.def(s);'),
        [(8, "computed")],
    ),
    "two constants": (
        block("m.def(k);", 'namespace p { const auto k = "a()"; } namespace q { const auto k = "b()"; }'),
        [(3, "computed")],
    ),
    "string passed on": (block('std::string s = "a()";\nextend(s);\nm.def(s.c_str());'), [(5, "computed")]),
    "shadowed string": (block('auto s = "a()";\neach(all, [&](auto s) { m.def(s); });'), [(4, "computed")]),
    "library from a call": ('void f() { library().def("a", &a); }', [(1, "not known")]),
    "unknown methods": ('auto c = torch::class_<C>("n", "C")\nMETHODS(C);', [(2, "macro METHODS")]),
    "unknown list": ("#define OP(n) TORCH_LIBRARY(n, m) {}\nFOR_EACH(OP)", [(2, "macro OP")]),
    "parameter named like a constant": (
        'struct S { const auto name = "S"; };\nvoid f(std::string name) { torch::class_<C>("n", name).def("f", f); }',
        [(2, "class's name is computed")],
    ),
    "unknown callee": (block("other::add(1, m);"), [(3, "handed to")]),
    "unknown object": (block("Adder adder{&m};"), [(3, "handed to")]),
    "unknown method": (block('m.def_more("a()");'), [(3, "def_more()")]),
    "unknown macro": (block("ADD_OP(m, a);\nADD_ALL\n"), [(3, "ADD_OP"), (4, "ADD_ALL")]),
    "macro named like a harmless one": (block("if (x) { LOGIT_OPS }"), [(3, "LOGIT_OPS")]),
    "unknown heading": ('MY_TORCH_LIBRARY(n, m) {\nm.def("a", &a); }', [(2, "MY_TORCH_LIBRARY")]),
    "unknown receiver": ('OPS(n, m) {\nm.def("a() -> ()"); }', [(2, "not known")]),
    "header not included": ({"ops.cpp": "\nOP(a)", "op.h": "#define OP(x) TORCH_LIBRARY(x, m) {}"}, [(2, "macro OP")]),
    "helper with no call": ('\nvoid add(torch::Library& l) { l.def("a()"); }', [(2, "no call")]),
    "helper of an unknown type": (
        block("add(m);", 'void add(Wrapped l) { l.def("a() -> ()"); }'),
        [(1, "not known"), (3, "handed")],
    ),
    "recursive helper": (
        block("add(m);", "void add(Library& l) { l.def(s); add(l); }"),
        [(1, "computed"), (1, "followed")],
    ),
    "lambda passed on": (
        block("auto f = [&](auto s) { m.def(s); };\neach(all, f);"),
        [(3, "no call"), (4, "followed")],
    ),
    "missing fragment": (block('#include "made.inc"'), [(3, "included file")]),
    "fragment with no includer": ({"a.inc": 'm.def("a() -> ()");'}, [(1, "not known")]),
    "conflicting schema": (conflicting(block("m.def(S);"), 'S "a()"', 'S "b()"'), [(3, "S, which has conflicting")]),
    "conflicting statement": (conflicting(block("D;"), 'D m.def("a()")', "D"), [(3, "D has conflicting")]),
    "conflicting namespace": (
        conflicting('\nTORCH_LIBRARY(CONCAT(NS, _x), m) { m.def("a()"); }', "NS p", "NS q"),
        [(2, "namespace depends on NS")],
    ),
    "template name": (block('{# don\'t "#}\nm.def("a_{{ kind }}()");'), [(4, "template")]),
    "template arguments": (block('m.def("a("\n{%- if x == "}" %}\n"int i"\n{% endif %}\n")");'), [(3, "template")]),
    "template namespace": ('TORCH_LIBRARY({{ name }}, m) { m.def("a()"); }', [(1, "namespace is a template")]),
    "too many variants": (
        block('m.def("a("\n' + "".join(f'#if X{i}\n"{i}"\n#endif\n' for i in range(30)) + '")");'),
        [(3, "too many")],
    ),
}


@pytest.mark.parametrize(("source", "expected"), GAPS.values(), ids=GAPS)
def test_gap(source, expected):
    reading = read(source)
    assert (reading.schemas, reading.names) == ([], [])
    assert [(gap.line, gap.unparsed) for gap in reading.gaps] == [(line, False) for line, _ in expected]
    assert all(part in gap.reason for gap, (_, part) in zip(reading.gaps, expected, strict=True))


@pytest.mark.parametrize("access", [".", "->", ".template "])
@pytest.mark.parametrize("before", ["", " ", "\n", "/* why */", " // why\n"])
@pytest.mark.parametrize("after", ["", " ", "/* why */"])
def test_def_is_seen_in_a_file_with_no_other_sign(access, before, after):
    source = f'void f() {{ library(){access}{before}def{after}("a() -> ()"); }}'
    assert [gap.reason for gap in read(source).gaps] == ["the library that this is declared on is not known"]


@pytest.mark.parametrize("statement", ["node->def().name();", "node-> def ();", 'undef("a");', "int def(int);"])
def test_another_def_is_no_gap(statement):
    assert read(f"void f() {{ {statement} }}").gaps == []


BROKEN = {
    "string": 'm.def("a() -> ());',
    "raw string": 'm.def(R"x(a() -> ())");',
    "comment": '/* m.def("a() -> ()");',
    "block": "if (x) {",
    "call": 'm.def("a() -> ()";',
    "conditional": "#if X",
}


@pytest.mark.parametrize("body", BROKEN.values(), ids=BROKEN)
def test_a_file_that_does_not_parse(body):
    assert [gap.unparsed for gap in read(block(body)).gaps] == [True]


@pytest.mark.parametrize("tail", ['"', "/*", "{", "#if X"])
def test_a_broken_file_with_no_declarations_is_no_gap(tail):
    assert read(f'void f(py::module m) {{ m.def("f", &f); }}\n{tail}').gaps == []


def spellings(source):
    return sorted(gap.spelling for gap in read(source).gaps)


@pytest.mark.parametrize("source", [source for source, _ in GAPS.values() if isinstance(source, str)])
def test_spelling_ignores_place_and_layout(source):
    moved = "// moved\n\n" + source.replace("m.def(", "m .def ( /* why */ ").replace(";", " ;")
    assert spellings({"elsewhere.cu": moved}) == spellings(source)


@pytest.mark.parametrize(
    "source",
    [
        block("m.def(make(@));"),
        block('m.def("a", &f@);'),
        block("add(m, @);"),
        block("ADD(@);"),
        block("m.def(S);", "#define S make(@)"),
        block("m.def(k);", "const auto k = make(@);"),
        block('for (auto s : {"a@()"}) m.def(s);'),
        block('std::string s = "a"; s += "@"; m.def(s.c_str());'),
        block('add(m, "@");', "void add(Library& l, const char* s) { l.def(make(s)); }"),
        block("m.def(S);", '#if X\n#define S "a()"\n#else\n#define S make(@)\n#endif'),
        block('m.class_<C>("C").def(torch::init<T@>());'),
        "TORCH_LIBRARY(n@, m) { m.def(make()); }",
        'void add(Library& l) { l.def("a@()"); }',
        'void add(Library& l, const char* s = "a@()") { l.def(s); }',
        "#if X\n#define L(m) TORCH_LIBRARY(p, m)\n#else\n#define L(m) TORCH_LIBRARY(q, m)\n#endif\n"
        'L(m) { m.def("a@", f); }',
        '#if X\n#define L TORCH_LIBRARY\n#endif\nL(n, m) { m.def("a@", f); }',
        block('m.def("a@(); }'),
    ],
)
def test_spelling_shows_a_change(source):
    assert spellings(source.replace("@", "1")) != spellings(source.replace("@", "2"))


def changed(files, old, new):
    return spellings({path: text.replace("@", old) for path, text in files.items()}) != spellings(
        {path: text.replace("@", new) for path, text in files.items()}
    )


def using(statement, header, other=""):
    return {"ops.cpp": block(statement, '#include "a.h"'), "a.h": header, "other.cpp": other}


NAMED = {
    "extern constant": using("m.def(k);", "extern const char* k;", 'const char* k = "a@()";'),
    "number": using("m.def(f(k));", "constexpr int j = @;\nconstexpr int k = j + 1;"),
    "variable": using("m.def(f(k));", "static int k = @;"),
    "enumerator": using("m.def(f(B));", "enum { A = @, B };"),
    "function": using(
        "m.def(make());", "string make();", 'string part() { return "@"; } string make() { return part(); }'
    ),
    "macro in a function": using("m.def(make());", '#define S "@"\ninline auto make() { return S; }'),
    "member": using("m.def(T<int>::schema());", 'template <> struct T<int> { static auto schema() { return "@"; } };'),
    "list of a loop": using("for (auto s : all) m.def(s);", 'static const char* all[] = {"a@()"};'),
    "through a local": using('std::string s = "a"; s += rest(); m.def(s);', 'auto rest() { return "@"; }'),
    "helper that is not called": using("", "", 'auto f() { return "@"; } void add(Library& l) { l.def(f()); }'),
    "macro that is not included": using("ADD(m);", "", "#define ADD(m) add(m, @)"),
    "one of two includes": {"ops.cpp": block('#include "x.inc"'), "a/x.inc": "@", "b/x.inc": ""},
    "template variable": {"ops.cpp": block('{% set a = "@" %}{% set b = a %}\nm.def("{{ b }}()");')},
    "condition": {"ops.cpp": block("#if X@\nm.def(make());\n#endif")},
    "stray byte": {"ops.cpp": block('m.def(make("\\xe@"));')},
}


@pytest.mark.parametrize("files", NAMED.values(), ids=NAMED)
def test_spelling_covers_what_is_named(files):
    assert changed(files, "1", "2")


@pytest.mark.parametrize(
    "files",
    [
        using("m.def(make(), &kernel);", "int kernel() { return @; }"),
        using("m.def(make());", 'auto make() { /* @ */ return "a"; }', 'static auto make() { return "@"; }'),
        using("m.def(make(k));", "void f(int k = @) { int make = @; }"),
    ],
)
def test_spelling_ignores_what_is_not_named(files):
    assert not changed(files, "1", "2")
