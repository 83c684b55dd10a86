"""Which function a call that hands on the library means, and lists that are included."""

import pytest

from tests.readers.cpp.test_forms import A, B, block, read, texts

DEF_A, DEF_B = 'l.def("a() -> ()");', 'l.def("b() -> ()");'
ADD_A, ADD_B = f"void add(torch::Library& l) {{ {DEF_A} }}", f"void add(torch::Library& l) {{ {DEF_B} }}"
CPU, GPU = f"namespace cpu {{ {ADD_A} }}", f"namespace gpu {{ {ADD_B} }}"
X = '#define X(name) m.def(#name "() -> ()");\n'
LIST = "#ifndef X\n#define X(name)\n#endif\nX(a)\nX(b)\n#undef X\n"


def project(calls, *others, before=""):
    return {"ops.cpp": block(calls, before), **{f"{i}.cpp": text for i, text in enumerate(others)}}


FOLLOWED = {
    "namespaces in two files": (project("cpu::add(m); gpu::add(m);", CPU, GPU), [A, B]),
    "namespaces in one file": (block("cpu::add(m); ::gpu::add(m);", CPU + GPU), [A, B]),
    "one here and one elsewhere": (project("cpu::add(m); gpu::add(m);", GPU, before=CPU), [A, B]),
    "each gets its own library": (
        project("cpu::add(m);", CPU, GPU, "TORCH_LIBRARY(o, m) { gpu::add(m); }"),
        [A, "o::b() -> ()"],
    ),
    "one for each build": (project("add(m);", ADD_A, ADD_B), [A, B]),
    "using": (project("using namespace cpu; using namespace gpu; add(m);", CPU, GPU), [A, B]),
    "inline namespace": (project("p::add(m);", f"namespace p {{ inline namespace v1 {{ {ADD_A} }} }}"), [A]),
    "namespace from a macro": (project("p::add(m);", f"namespace ARCH {{ {ADD_A} }}"), [A]),
    "wrapper of the same name": (project("add(m);", CPU, "void add(Library& l) { cpu::add(l); }"), [A]),
    "template": (block("add(m);", f"template <class L> void add(L& l) {{ int i; {DEF_A} }}"), [A]),
    "auto": (project("add(m);", f"void add(auto& l) {{ {DEF_A} }}"), [A]),
    "generic, with a string first": (
        block('auto s = "a() -> ()"; add<1>(s, &m);', "template <int N> void add(S s, auto* l) { l->def(s); }"),
        [A],
    ),
    "forwarded": (
        project("all(m);", "template <typename L> void all(L&& l) { add(std::forward<L>(l)); }", ADD_A),
        [A],
    ),
    "generic beside typed": (
        project("cpu::add(m); gpu::add(m);", CPU, f"namespace gpu {{ void add(auto& l) {{ {DEF_B} }} }}"),
        [A, B],
    ),
    "generic lambda": (block("add(m);", f"const auto add = [](auto& l) {{ {DEF_A} }};"), [A]),
    "alias": (block("add(m);", f"using Lib = torch::Library;\nvoid add(Lib& l) {{ {DEF_A} }}"), [A]),
    "aliases in a header": (
        {
            **project("add(m);", f'#include "lib.h"\nvoid add(Ref l) {{ {DEF_A} }}'),
            "lib.h": "typedef torch::Library Lib;\nusing Ref = Lib&;",
        },
        [A],
    ),
    "namesake for pybind11": (project("add(m);", ADD_A, 'void add(py::module& l) { l.def("f", &f); }'), [A]),
    "generic for pybind11": (
        'void add(auto& l) { l.def("f", &f); }\nPYBIND11_MODULE(n, m) { add(m); }',
        [],
    ),
    "specializations": (
        block("add<int>(m);", f"template <> void add<int>(Library& l) {{ {DEF_A} }}"),
        [A],
    ),
    "static members": (
        block(
            "P::add(m); Q<int>::add(m);",
            f"struct API P final : Base {{ static {ADD_A} }}; template <class T> class Q {{ static {ADD_B} }};",
        ),
        [A, B],
    ),
    "member of an object": (project("P p; p.add(m);", f"void P::add(Library& l) {{ {DEF_A} }}"), [A]),
    "constructors": (
        block(
            "static P p(m); x::Q q{m};",
            f"struct P {{ P(Library& l) : i(1), j{{2}} {{ {DEF_A} }} }}; x::Q::Q(auto& l) {{ {DEF_B} }}",
        ),
        [A, B],
    ),
    "base class": (
        block("Q{m};", f"struct P {{ P(Library& l) {{ {DEF_A} }} }}; struct Q : P {{ Q(Library& l) : P(l) {{}} }};"),
        [A],
    ),
    "list in a block": ({"ops.cpp": block(f'{X}#include "ops.def"'), "ops.def": LIST}, [A, B]),
    "list in a generic helper": (
        {**project("add(m);", f'{X}void add(auto& m) {{\n#include "ops.def"\n}}'), "ops.def": LIST},
        [A, B],
    ),
    "list after a library variable": (
        {"ops.cpp": f'{X}void f() {{ Library m(Library::DEF, "n");\n#include "ops.def"\n}}', "ops.def": LIST},
        [A, B],
    ),
    "list of blocks": (
        {"ops.cpp": '#define X(s) TORCH_LIBRARY(n, m) { m.def(#s "() -> ()"); }\n#include "ops.def"', "ops.def": LIST},
        [A, B],
    ),
    "a linker's file is no list": ({"ops.def": '; ops.def, the "exports\nLIBRARY ops\nEXPORTS\n  add @1\n'}, []),
}


@pytest.mark.parametrize(("source", "schemas"), FOLLOWED.values(), ids=FOLLOWED)
def test_followed(source, schemas):
    reading = read(source)
    assert (texts(reading.schemas), reading.names, reading.gaps) == (schemas, [], [])


# Each reaches the first definition alone. Following the second too would hide the removal of its call.
ONLY_ONE = {
    "qualified": project("cpu::add(m);", CPU, GPU),
    "nested": project("p::q::add(m);", f"namespace p::q {{ {ADD_A} }}", f"namespace r {{ namespace q {{ {ADD_B} }} }}"),
    "enclosing": {**project("", CPU, ADD_B), "ops.cpp": f"namespace cpu {{ {block('add(m);')} }}"},
    "global": {**project("", ADD_A, GPU), "ops.cpp": f"namespace gpu {{ {block('::add(m);')} }}"},
    "static": project("add(m);", ADD_A, f"static {ADD_B}"),
    "unnamed namespace": project("add(m);", ADD_A, f"namespace {{ {ADD_B} }}"),
    "sibling member": project("P::all(m);", f"struct P {{ {ADD_A} }}; void P::all(Library& l) {{ add(l); }}", ADD_B),
}


@pytest.mark.parametrize("files", ONLY_ONE.values(), ids=ONLY_ONE)
def test_a_namesake_is_not_followed(files):
    reading = read(files)
    assert texts(reading.schemas) == [A]
    assert [(gap.path, "no call" in gap.reason) for gap in reading.gaps] == [("1.cpp", True)]


def test_a_call_into_another_namespace_is_followed_and_listed():
    reading = read(project("other::add(m);", CPU))
    assert texts(reading.schemas) == [A]
    assert ["may mean another add()" in gap.reason for gap in reading.gaps] == [True]


def test_a_library_kept_in_a_member_is_a_gap():
    reading = read(block("P p(m); p.run();", "struct P { P(Library& l) : kept(l) {} };"))
    assert ["handed to" in gap.reason for gap in reading.gaps] == [True]


@pytest.mark.parametrize(
    "source",
    [
        block('m.class_<C>(TORCH_SELECTIVE_CLASS("C")).def("f", &C::f);'),
        'int f() { static auto c = torch::selective_class_<C>("n", TORCH_SELECTIVE_CLASS("C")).def("f", &C::f); }',
        block('auto c = m.class_<C>("C"); add(c);', 'void add(auto& c) { c.def("f", &C::f); }'),
    ],
)
def test_methods_are_name_only(source):
    reading = read(source)
    assert (texts(reading.names), len(reading.gaps)) == (["n.C::f"], 1)


def test_tags_in_a_local_variable():
    body = """at::Tag one = at::Tag::core; std::vector<at::Tag> all = {one, at::Tag::pointwise};
        m.def("a()", {one}); m.def("b()", all); m.def("c()");"""
    assert [found.tags for found in read(block(body)).schemas] == [{"core"}, {"core", "pointwise"}, set()]


def test_a_namesake_with_a_nearer_caller_belongs_to_another_program():
    files = {
        "cpu/add.cpp": ADD_A,
        "cpu/ops.cpp": block("add(m);"),
        "gpu/add.cpp": ADD_B,
        "gpu/ops.cpp": "TORCH_LIBRARY(o, m) { add(m); }",
    }
    assert texts(read(files).schemas) == [A, "o::b() -> ()"]
