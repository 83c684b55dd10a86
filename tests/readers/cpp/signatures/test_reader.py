"""What is kept of one side must never stand in for another that differs in anything it depended on."""

import pytest

from schemacheck.readers.cpp.reader import CppReader
from schemacheck.readers.reading import Request
from schemacheck.trees.cache import Cache
from tests.readers.cpp.signatures.reading import binding, read
from tests.support.memory_tree import MemoryTree

FILES = {
    "src/ops.cpp": binding('#include "f.h"') + 'TORCH_LIBRARY_IMPL(n, CPU, m) { m.impl("f", &f); }',
    "include/f.h": '#include "types.h"\nvoid f(c10::intrusive_ptr<C> c, Size, Size);',
    "include/types.h": "struct C {};\n#ifdef REAL\nusing Size = double;\n#else\nusing Size = long;\n#endif",
    "src/f.cpp": "void f(c10::intrusive_ptr<C> c, Size rows, Size cols) {}",
    "src/c.cpp": '#include "types.h"\nstatic auto c = torch::class_<C>("n", "Cell");',
}


def edited(path, old, new):
    return {**FILES, path: FILES[path].replace(old, new)}


CHANGES = {
    "a header's header": (edited("include/types.h", "long", "bool"), {}),
    "a new header that is nearer": ({**FILES, "src/f.h": "void f();"}, {}),
    "a build macro": (FILES, {"REAL": "1"}),
    "the names in the definition": (edited("src/f.cpp", "rows, Size cols", "cols, Size rows"), {}),
    "a second definition": ({**FILES, "src/g.cpp": "void f(C* a, long b, long c) {}"}, {}),
    "the name of a class": (edited("src/c.cpp", "Cell", "Box"), {}),
}


@pytest.mark.parametrize("name", CHANGES)
def test_a_later_side_is_read_as_if_it_were_the_first(name):
    files, defines = CHANGES[name]
    cache = Cache()
    before = CppReader().read(Request(MemoryTree(FILES), list(FILES), cache=cache))
    after = CppReader().read(Request(MemoryTree(files, defines), list(files), cache=cache))
    assert before != after == read(files, defines)
