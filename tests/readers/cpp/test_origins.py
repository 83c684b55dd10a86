"""A change to whatever goes into an unresolved declaration shows, and a change beside it does not."""

import pytest

from tests.readers.cpp.test_forms import block, read
from tests.readers.cpp.test_gaps import changed

SIGNATURE = "at::Tensor f(at::Tensor x, T@ k) { return x; }\n"
KERNEL_BODY = "at::Tensor f(at::Tensor x, int64_t k) { return x + @; }\n"
BINDS = "template <class F> void add(torch::Library& m, const char* name, F fn) { m.def(name, fn); }\n"
BINDS_POINTER = 'template <auto F> void add(torch::Library& m) { m.def("f", F); }\n'
DEDUCES = (
    "template <class F> void add(torch::Library& m, const char* name, F&& fn) {\n"
    "auto inferred = infer<std::decay_t<F>>(); m.def(inferred->cloneWithName(name)); }\n"
)
ASKS_TYPE = "template <class T> void add(torch::Library& m) { m.def(T::schema()); }\n"
NUMBERED = "template <int N> void add(torch::Library& m) { m.def(make(N)); }\n"


def in_file(statements, before=""):
    return {"ops.cpp": block(statements, before)}


def in_function(statements):
    return {"ops.cpp": f"void start() {{ {statements} }}"}


# The `@` becomes 1, and then 2.
CHANGES = {
    "constructor": in_file("Builder b(@); m.def(b.str());"),
    "braces": in_file('std::vector<std::string> all{"f@()"}; for (auto& s : all) m.def(s);'),
    "stream": in_file('std::ostringstream s; s << "f@()"; m.def(s.str());'),
    "method": in_file('std::vector<std::string> all; all.push_back("f@()"); for (auto& s : all) m.def(s);'),
    "member": in_file('Spec s; s.text = "f@()"; m.def(s.text);'),
    "bound of a loop": in_file("for (int i = 0; i < @; ++i) m.def(make(i));"),
    "structured binding": in_file("for (auto& [k, v] : all) m.def(k + v);", 'Map all = {{"f@", "()"}};'),
    "algorithm": in_file("each(all, [&](auto s) { m.def(s); });", 'List all = {"f@()"};'),
    "test around a change": in_file('std::string s = "f("; if (has(@)) { s += "int k"; } m.def(s + ")");'),
    "test around an else": in_file('std::string s; if (has(@)) go(); else s += "f()"; m.def(s);'),
    "conditional around a change": in_file("Builder b;\n#ifdef X@\nb.add(1);\n#endif\nm.def(b.str());"),
    "function that fills it": in_file("std::string s; fill(s); m.def(s);", 'void fill(auto& s) { s = "f@()"; }'),
    "lambda that fills it": in_file('std::string s; auto add = [&](auto t) { s += t; }; add("f@()"); m.def(s);'),
    "captured variable": in_file('Builder b(@); auto add = [&](auto s) { m.def(b.str(s)); }; add("f");'),
    "variable that is handed on": in_file("Builder b(@); elsewhere(m, b);"),
    "string in a plain function": in_function('std::string s = "n::f@()"; RegisterOperators().op(s, &f);'),
    "class name in a plain function": in_function('auto s = "C@"; torch::class_<C>("n", s).def("f", &C::f);'),
    "typedef": in_file("m.def(make<Shape>());", "typedef int Shape(T@);"),
    "method named like torch's": in_file('Builder b; b.space("n").op("f@"); m.def(b.str());'),
    "default of a template": in_file("add(m);", NUMBERED.replace("int N", "int N = @")),
    "prototype of an argument": in_file('add(m, "f", &f);', "int f(T@);\n" + BINDS),
    "parameter after an empty default": in_file('add(m, "f", &f);', "int f(T x = {}, T@ k = 0) {}\n" + BINDS),
    "conditional in a signature": in_file('add(m, "f", &f);', "int f(T x\n#ifdef X@\n, T k\n#endif\n) {}\n" + BINDS),
    "pointer to a function": in_file("add(m, &f@);", 'void add(Library& m, int (*fn)(T)) { m.def("f", wrap(fn)); }'),
    "body of a lambda that gives its result": in_file('add(m, "f", [](T x) { return T@(); });', BINDS),
    "loop of the caller": in_file(
        "for (int i = 0; i < @; ++i) add(m, i);", "void add(Library& m, int i) { m.def(i); }"
    ),
    "function of the caller": {
        "ops.cpp": block("add(m, make());", 'static auto make() { return "f@()"; }'),
        "add.cpp": "void add(torch::Library& m, std::string s) { m.def(s); }",
    },
    "object of the call": in_file('R r{"f@()"}; r.add(m);', "struct R { void add(Library& m) { m.def(text); } };"),
    "template argument": in_file("add<@>(m);", NUMBERED),
    "template argument of the class": in_file("R<@>::add(m);", f"struct R {{ {NUMBERED} }};"),
    "pack": in_file("add<A, B@>(m);", "template <class... T> void add(Library& m) { (m.def(T::schema()), ...); }"),
    "member that only the caller sees": {
        "ops.cpp": block("add<A>(m);", '#include "add.h"\nstruct A { static auto schema() { return "f@()"; } };'),
        "add.h": ASKS_TYPE,
    },
    "function as an argument": in_file('add(m, "f", &f);', SIGNATURE + BINDS),
    "another function as the argument": in_file('add(m, "f", &f@);', BINDS),
    "function as a template argument": in_file("add<&f>(m);", SIGNATURE + BINDS_POINTER),
    "type that is deduced": in_file('add(m, "f", f);', SIGNATURE + DEDUCES),
    "function through two helpers": in_file(
        "outer(m, &f);", SIGNATURE + BINDS + 'void outer(Library& m, auto g) { auto w = wrap(g); add(m, "f", w); }'
    ),
    "function given to a lambda": in_file('auto add = [&](auto fn) { m.def("f", fn); }; add(&f);', SIGNATURE),
    "alias in the signature": in_file('add(m, "f", &f);', "using A = T@; typedef A B; int f(B k);\n" + BINDS),
    "method of a template argument": in_file(
        "add<C>(m);",
        'struct C { T@ get(); };\ntemplate <class T> void add(Library& m) { m.class_<T>("C").def("get", &T::get); }',
    ),
    "signature in a helper with no call": {"ops.cpp": SIGNATURE + 'void add(Library& m) { m.def("f", &f); }'},
    "variable in a helper with no call": {
        "ops.cpp": 'auto make() { return "f@()"; } void add(Library& m) { auto s = make(); m.def(s); }'
    },
}

BUILT = "Builder b(0); m.def(b.str());\n"

NO_CHANGES = {
    "another declaration": in_file(BUILT + 'if (has(@)) m.def("g@()");'),
    "another variable": in_file(BUILT + 'std::string s = "g@()"; m.def(s);'),
    "another helper's call": in_file(BUILT + 'add(m, "g@()");', "void add(Library& m, auto s) { m.def(s); }"),
    "another conditional": in_file('Builder b;\n#ifdef X@\nm.def("g()");\n#endif\nb.add(1); m.def(b.str());'),
    "Jinja tag before it": in_file("{% if x@ %}\n{% endif %}\n" + BUILT),
    "kernel in the same loop": in_file('for (auto s : {"f"}) { m.def(make(s)); m.impl(s, &f); }', KERNEL_BODY),
    "body of an argument": in_file('add(m, "f", &f);', KERNEL_BODY + BINDS),
    "body of a lambda with a written result": in_file('add(m, "f", [](T x) -> T { return x + @; });', BINDS),
    "prototype of another method": in_file(BUILT, "struct Other { T@ str() const; };"),
    "name in a caller that is compiled apart": {
        "ops.cpp": block("add(m, 0);", "static int count() { return @; }"),
        "add.cpp": "void add(torch::Library& m, int count) { m.def(make(count)); }",
    },
    "body of a template argument": in_file("add<&f>(m);", KERNEL_BODY + BINDS_POINTER),
    "body of a function whose type is deduced": in_file('add(m, "f", f);', KERNEL_BODY + DEDUCES),
    "argument that is only a kernel": in_file(
        'add(m, "f", &f);', SIGNATURE + "void add(Library& m, auto s, auto fn) { m.def(make(s)); m.impl(s, fn); }"
    ),
    "function named like a parameter": in_file('add(m, "f", &f);', "int k(T@); int f(T k);\n" + BINDS),
    "unnamed namespace": in_file('add(m, "f", a::b::f);', "using namespace a::b; namespace { int g@; }\n" + DEDUCES),
    "body in a helper with no call": {"ops.cpp": KERNEL_BODY + 'void add(Library& m) { m.def("f", &f); }'},
    "variable of another function": {
        "ops.cpp": 'void start() { Library m(Library::DEF, "n"); ' + BUILT + "} int other(int b) { return b + @; }"
    },
}


@pytest.mark.parametrize("files", CHANGES.values(), ids=CHANGES)
def test_a_change_to_what_goes_into_it_shows(files):
    assert changed(files, "1", "2")


@pytest.mark.parametrize("files", NO_CHANGES.values(), ids=NO_CHANGES)
def test_a_change_beside_it_does_not_show(files):
    assert read({path: text.replace("@", "1") for path, text in files.items()}).gaps
    assert not changed(files, "1", "2")


def test_each_call_of_a_template_is_a_gap_of_its_own():
    assert len(read(block("add<A>(m); add<B>(m);", ASKS_TYPE)).gaps) == 2


def test_a_helper_declares_for_every_member_of_a_pack():
    helpers = (
        'template <int N> void one(Library& m) { if (N == 1) m.def("f()"); if (N == 2) m.def("g()"); }\n'
        "template <int... All> void add(Library& m) { (one<All>(m), ...); }"
    )
    assert [found.text for found in read(block("add<1, 2>(m);", helpers)).schemas] == ["n::f()", "n::g()"]
