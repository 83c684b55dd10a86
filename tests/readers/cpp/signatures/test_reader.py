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


def test_a_binding_is_read_again_when_only_its_helpers_caller_has_changed():
    cache = Cache()
    helper = 'void f(long);\nvoid add(torch::Library& m) { m.def("f", &f); }'
    for namespace in ("a", "b"):
        files = {"ops.cpp": f"TORCH_LIBRARY({namespace}, m) {{ add(m); }}", "add.cpp": helper}
        reading = CppReader().read(Request(MemoryTree(files), list(files), cache=cache))
        assert [found.text for found in reading.schemas] == [f"{namespace}::f(int _0) -> ()"]


def test_a_binding_in_a_file_whose_name_is_not_utf_8_is_read():
    reading = read({"\udcff.cpp": binding("void f(long);")})
    assert [(found.path, found.text) for found in reading.schemas] == [("\udcff.cpp", "n::f(int _0) -> ()")]
