"""A side that has been read before is taken whole from the cache, and only while all that it depends on is the same."""

import pytest

from schemacheck.readers.cpp.reader import CppReader
from schemacheck.readers.cpp.whole_side import SideReader
from schemacheck.readers.reading import Request
from schemacheck.trees.cache import Cache
from tests.support.memory_tree import MemoryTree

FILES = {
    "ops.cpp": '#include "ops.h"\nTORCH_LIBRARY(NS, m) { m.def("f", &f); m.def("g(int a) -> ()"); }',
    "ops.h": "void f(int64_t a);",
    "cpu.cpp": '#include "ops.h"\nTORCH_LIBRARY_IMPL(NS, CPU, m) { m.impl("g", &f); }',
}
SOURCES = ("ops.cpp", "cpu.cpp")
WITHOUT_HEADER = {path: FILES[path] for path in SOURCES}


def read(cache, files=FILES, selected=SOURCES, defines=None, **wants):
    return CppReader().read(Request(MemoryTree(files, defines), selected, cache=cache, **wants))


@pytest.mark.parametrize("wants_uses", [True, False])
def test_a_known_side_is_not_read_again(monkeypatch, wants_uses):
    fresh, cache = read(Cache(), wants_uses=wants_uses), Cache()
    assert read(cache).uses
    monkeypatch.delattr(SideReader, "read")
    assert read(cache, wants_uses=wants_uses) == fresh


@pytest.mark.parametrize(
    "change",
    [
        {"files": FILES | {"ops.h": "void f(double a);"}},
        {"selected": ["ops.cpp"]},
        {"defines": {"NS": "mine"}},
        {"wants_earlier_gaps": True},
    ],
    ids=["header that is not selected", "selection", "define", "earlier gaps"],
)
def test_another_request_gets_its_own_answer(change):
    cache = Cache()
    assert read(cache) != read(cache, **change) == read(Cache(), **change)


def test_a_reading_without_uses_does_not_serve_a_request_for_them():
    cache = Cache()
    assert read(cache, wants_uses=False).uses == []
    assert read(cache).uses == read(Cache()).uses != []


@pytest.mark.parametrize(("before", "after"), [(FILES, WITHOUT_HEADER), (WITHOUT_HEADER, FILES)])
def test_a_header_that_comes_or_goes_is_seen_though_nothing_selects_it(before, after):
    cache = Cache()
    assert read(cache, before) != read(cache, after) == read(Cache(), after)


def test_a_side_of_no_files_can_be_read_twice():
    cache = Cache()
    assert read(cache, {}, []) == read(cache, {}, [])
