"""Reading Python that is held in a dict."""

from schemacheck.readers.python.reader import PythonReader
from schemacheck.readers.reading import Request
from tests.support.memory_tree import MemoryTree


def read_files(files, selected=None, wrappers=(), reader=None):
    return (reader or PythonReader()).read(Request(MemoryTree(files), selected or list(files), wrappers))
