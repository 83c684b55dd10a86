"""Findings that are kept from one side for the next never hide a change in another file."""

import itertools

import pytest

from schemacheck.readers.cpp.reader import CppReader
from schemacheck.readers.reading import Request
from schemacheck.trees.cache import Cache
from tests.readers.cpp.test_forms import block
from tests.support.memory_tree import MemoryTree

ADD = 'void add(Library& l) {{ l.def("{}()"); }}'
USES_HEADER = block("m.def(S);", '#include "s.h"')

# The files that stay, and the states of the others. No two states read alike.
HISTORIES = {
    "header of a header": (
        {"ops.cpp": USES_HEADER, "s.h": '#include "t.h"'},
        [{"t.h": '#define S "a()"'}, {"t.h": '#define S "b()"'}, {}],
    ),
    "headers in a circle": (
        {"ops.cpp": USES_HEADER, "s.h": '#include "t.h"', "t.h": '#include "s.h"\n#include "u.h"'},
        [{"u.h": '#include "t.h"\n#define S "a()"'}, {"u.h": '#include "t.h"\n#define S "b()"'}],
    ),
    "include with a comment": (
        {"ops.cpp": block("m.def(S);", '# /* why */ include \\\n "s.h"')},
        [{"s.h": '#define S "a()"'}, {"s.h": '#define S "b()"'}],
    ),
    "header that shadows": (
        {"src/ops.cpp": USES_HEADER, "include/s.h": '#define S "a()"'},
        [{}, {"src/s.h": '#define S "b()"'}],
    ),
    "helper": (
        {"ops.cpp": block("add(m);")},
        [
            {},
            {"a.cpp": ADD.format("a")},
            {"a.cpp": ADD.format("b")},
            {"a.cpp": ADD.format("a"), "b.cpp": ADD.format("b")},
        ],
    ),
    "header of a helper": (
        {"ops.cpp": block("add(m);"), "a.cpp": '#include "s.h"\nvoid add(Library& l) { l.def(S); }'},
        [{"s.h": '#define S "a()"'}, {"s.h": '#define S "b()"'}],
    ),
    "generic helper, from two files": (
        {"p.cpp": block("add(m);"), "q.cpp": "TORCH_LIBRARY(o, m) { add(m); }"},
        [{}, {"a.cpp": 'void add(auto& l) { l.def("a()"); }'}, {"a.cpp": 'void add(auto& l) { l.def("b()"); }'}],
    ),
    "nearer caller": (
        {"p/ops.cpp": block("add(m);"), "p/a.cpp": ADD.format("a"), "q/b.cpp": ADD.format("b")},
        [{}, {"q/ops.cpp": "TORCH_LIBRARY(o, m) { add(m); }"}],
    ),
    "caller of a helper": ({"a.cpp": ADD.format("a")}, [{}, {"ops.cpp": block("add(m);")}]),
    "what a gap names": (
        {"p.cpp": block("m.def(k);", "extern const char* k;"), "q.cpp": block("m.def(f(k));", "extern const char* k;")},
        [{}, {"k.cpp": 'const char* k = "a()";'}, {"k.cpp": 'const char* k = "b()";'}],
    ),
    "macro that declares": ({"ops.cpp": "OP(a)"}, [{}, {"op.h": "#define OP(x) TORCH_LIBRARY(x, m) {}"}]),
    "includer of a fragment": ({"a.inc": 'm.def("a() -> ()");'}, [{}, {"ops.cpp": block('#include "a.inc"')}]),
}


def read(files, cache, defines=None):
    return CppReader().read(Request(MemoryTree(files, defines), list(files), cache=cache))


@pytest.mark.parametrize(("fixed", "states"), HISTORIES.values(), ids=HISTORIES)
def test_cached_and_fresh_readings_are_equal(fixed, states):
    for before, after in itertools.permutations(states, 2):
        cache = Cache()
        first = read(fixed | before, cache)
        assert first != read(fixed | after, cache) == read(fixed | after, Cache())


def test_a_changed_define_is_seen():
    files, cache = {"ops.cpp": 'TORCH_LIBRARY(NS, m) { m.def("a()"); }'}, Cache()
    assert [read(files, cache, {"NS": name}).schemas[0].text for name in "pq"] == ["p::a()", "q::a()"]


def test_only_what_an_edit_touches_is_read_again(monkeypatch):
    files = {"a.cpp": USES_HEADER, "s.h": '#define S "a()"', "b.cpp": block('m.def("b()");'), "idle.cpp": "int i;"}
    cache, paths_read = Cache(), set()
    read(files, cache)
    monkeypatch.setattr(MemoryTree, "read", lambda tree, path: paths_read.add(path) or tree.files[path])
    read(files | {"s.h": '#define S "c()"'}, cache)
    assert paths_read == {"a.cpp", "s.h"}
