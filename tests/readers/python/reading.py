"""Reading Python that is held in a dict."""

from schemacheck.readers.python.reader import PythonReader
from schemacheck.readers.reading import Request
from tests.support.memory_tree import MemoryTree

HEAD = "import functools, os, torch, typing\nfrom torch import Tensor\nlib = torch.library.Library('m', 'DEF')\n"


def read_files(files, selected=None, wrappers=(), **options):
    return PythonReader().read(Request(MemoryTree(files), selected or list(files), wrappers, **options))


def read_code(code, others=None, **options):
    """`code` follows `HEAD` in ops.py."""
    return read_files({"ops.py": HEAD + code, **(others or {})}, **options)


def texts(reading):
    return sorted(found.text for found in reading.schemas)
