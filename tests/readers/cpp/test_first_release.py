"""Snapshots of the first release hold digests of these spellings, which were printed by that release."""

import pytest

from schemacheck.readers.cpp.reader import CppReader
from schemacheck.readers.reading import Request
from tests.readers.cpp.test_forms import block, files_of
from tests.support.memory_tree import MemoryTree


def read_both_ways(source):
    return CppReader().read(Request(MemoryTree(files_of(source)), ["ops.cpp"], wants_earlier_gaps=True))


EARLIER = {
    "inferred by now": (block('m.def("a", &f);', "void f();"), ['n::a def ( "a" , & f )']),
    "a value in each arm": (
        block("m.def(S);", '#if X\n#define S "a()"\n#else\n#define S "b()"\n#endif'),
        ['n def (  S "a()" ; "b()" ; )  S "a()" ; "b()" ;'],
    ),
    "constants in two classes": (
        block("m.def(A::k);", 'struct A { static constexpr auto k = "a()"; }; struct B { const auto k = "b()"; };'),
        ["n def ( A :: k ) A :: k 'a()' 'b()'"],
    ),
    "no definition or condition": (block("if (0) m.def(f(k));", "const int k = 1;"), ["n def ( f ( k ) ) f ( k )"]),
    "another binding library": ('void f() { tvm::ffi::Def().def("g", g); }', ['def ( "g" , g )']),
    "another extension": ({"ops.cpp": block('#include "a.txt"'), "a.txt": 'm.def("a()");'}, ['#include "a.txt"']),
    "stray byte": (b'TORCH_LIBRARY(n, m) { m.def(f("\xe9")); }', ['n def ( f ( "\ufffd" ) ) f ( "\ufffd" )']),
    "not seen then": ("void f() { aoti_torch_library_def(lib, make()); }", []),
    "an arrow and no other sign": ("void f() { library()->def(make()); }", []),
    "a blank after an arrow": ("void f() { library()-> def(make()); }\n// m.def", []),
}


@pytest.mark.parametrize(("source", "spellings"), EARLIER.values(), ids=EARLIER)
def test_earlier_gaps(source, spellings):
    assert [gap.spelling for gap in read_both_ways(source).earlier_gaps] == spellings


MISREAD = {
    "changed through its address": (block('string s = "a()"; if (x) { fill(&s); } m.def(s);'), {"n::a()"}),
    "an argument that is switched off": (
        block('m.def("a(int b"\n#if ON\n", int c"\n#endif\n")");', "#define ON 0"),
        set(),
    ),
    "switched off beside a computed one": (
        block('if (false) add(m, "a()"); add(m, make());', "void add(Library& m, string s) { m.def(s); }"),
        set(),
    ),
    "switched off, which is a removal": (block('if (false) m.def("a()"); m.def(make());'), set()),
    "computed and switched off": (block('string s = "a()"; { fill(&s); } if (false) m.def(s);'), set()),
}


@pytest.mark.parametrize(("source", "schemas"), MISREAD.values(), ids=MISREAD)
def test_schemas_that_it_misread(source, schemas):
    assert read_both_ways(source).misread_earlier == schemas
