"""Reads C++ that is given as text."""

from schemacheck.readers.cpp.reader import CppReader
from schemacheck.readers.reading import Request
from tests.readers.cpp.test_forms import files_of
from tests.support.memory_tree import MemoryTree


def read(source, defines=None):
    files = files_of(source)
    return CppReader().read(Request(MemoryTree(files, defines), list(files)))


def binding(declarations, function="&f"):
    return f'{declarations}\nTORCH_LIBRARY(n, m) {{ m.def("f", {function}); }}\n'


def schemas(source, defines=None):
    reading = read(source, defines)
    assert not reading.gaps and not reading.names, reading.gaps
    return sorted(found.text.replace("__torch__.torch.classes.", "") for found in reading.schemas)


def doubt(source):
    """Why the one operator is name-only."""
    reading = read(source)
    assert not reading.schemas and len(reading.names) == len(reading.gaps) == 1, reading
    return reading.gaps[0].reason.partition("signature, and ")[2]
