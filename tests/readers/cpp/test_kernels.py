"""Where kernels are registered. What their functions look like is tested with the signatures."""

import pytest

from schemacheck.readers.cpp.reader import CppReader
from schemacheck.readers.reading import Request
from tests.readers.cpp.test_forms import block, read
from tests.support.memory_tree import MemoryTree

IMPL = 'm.impl("a", &f);'


def kernels(body):
    return f"TORCH_LIBRARY_IMPL(n, CUDA, m) {{ {body} }}"


KERNELS = {
    "block": (kernels(f'{IMPL} m.impl("o::b.out", &f).impl("c", &f);'), ["n::a CUDA", "o::b.out CUDA", "n::c CUDA"]),
    "stable": (f"STABLE_{kernels(IMPL)}", ["n::a CUDA"]),
    "beside declarations": (block(f'm.def("b()", &f); m.def("c()"); {IMPL}'), ["n::b", "n::a"]),
    "registry": ('auto r = RegisterOperators().op("n::a()", &f);', ["n::a"]),
    "helper": ({"a.cpp": kernels("add(m);"), "b.cpp": f"void add(Library& m) {{ {IMPL} }}"}, ["n::a CUDA"]),
    "macro from a header": (
        {"a.cpp": '#include "k.h"\nK("a")\nK("b")', "k.h": f"#define K(s) {kernels('m.impl(s, &f);')}"},
        ["n::a CUDA", "n::b CUDA"],
    ),
    "variable": (f'void g() {{ torch::Library m(torch::Library::IMPL, "n", key); {IMPL} }}', ["n::a"]),
    "computed name": (kernels("m.impl(name(), &f);"), ["CUDA"]),
    "never run": (kernels(f"if (false) {IMPL}"), []),
    "no declaration": (kernels('m.def("a()");'), []),
}


@pytest.mark.parametrize(("source", "expected"), KERNELS.values(), ids=KERNELS)
def test_kernels(source, expected):
    reading = read(source)
    assert sorted(f"{use.op} {use.key}".strip() for use in reading.uses) == sorted(expected)
    assert reading.gaps == []


def test_what_cannot_be_followed_is_an_unchecked_use():
    reading = read(kernels("\nMORE(m);\nother(m);"))
    assert [(use.location.line, use.unchecked is not None) for use in reading.uses] == [(2, True), (3, True)]
    assert reading.gaps == []


def test_a_kernel_keeps_its_condition():
    [use] = read(kernels(f"\n#ifdef X\n{IMPL}\n#endif\n")).uses
    assert str(use.condition) == "defined(X)"


def test_a_broken_block_of_kernels_costs_no_declaration():
    reading = read(block('m.def("a()");') + "TORCH_LIBRARY_IMPL(n, CUDA, m) {")
    assert ([found.text for found in reading.schemas], reading.gaps) == (["n::a()"], [])


def test_kernels_are_read_only_when_wanted():
    assert CppReader().read(Request(MemoryTree({"a.cpp": kernels(IMPL)}), ["a.cpp"], wants_uses=False)).uses == []
