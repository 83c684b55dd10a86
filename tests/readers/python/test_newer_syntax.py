"""Syntax from after Python 3.11 is read where the running Python has it. Elsewhere its file is reported."""

import sys

import pytest

from schemacheck.library.uses.calls import UnreadFile
from tests.readers.python.reading import read_code, read_files, texts

IS_3_15_OR_LATER = sys.version_info >= (3, 15)


@pytest.mark.parametrize(
    "code",
    [
        "lazy from names import f\nf(x)",
        "lazy from .names import (other, f as g)\ng(x)",
        "lazy import names\nnames.f(x)",
        "import os\nlazy\timport names as n\nn.f(x)",
    ],
)
def test_a_call_through_a_lazy_import_is_not_passed_over(code):
    files = {"ops.py": code, "names.py": "import torch\nf = torch.ops.m.f"}
    [use] = read_files(files, ["ops.py"], wants_uses=True).uses
    if IS_3_15_OR_LATER:
        assert use.op == "m::f"
    else:
        assert isinstance(use, UnreadFile)
        assert "looks like Python 3.15" in use.unchecked


def test_a_module_may_be_called_lazy():
    files = {"ops.py": "from lazy import f\nimport lazy\nf(x), lazy.f(x)", "lazy.py": "import torch\nf = torch.ops.m.f"}
    assert [use.op for use in read_files(files, ["ops.py"], wants_uses=True).uses] == ["m::f", "m::f"]


@pytest.mark.skipif(not IS_3_15_OR_LATER, reason="it needs Python 3.15")
@pytest.mark.parametrize(
    "pairs",
    [
        "{**table for table in [{'a': 1, 'b': 2}, {'a': 3}]}.items()",
        "[*rows for rows in [[('a', 1)], [('b', 2), ('c', 3)]]]",
    ],
)
def test_a_comprehension_that_unpacks_gives_what_python_gives(pairs):
    reading = read_code(f"for name, k in {pairs}:\n  lib.define(f'{{name}}(int k={{k}}) -> ()')")
    assert texts(reading) == sorted(f"m::{name}(int k={k}) -> ()" for name, k in eval(pairs))
    assert not reading.gaps


@pytest.mark.skipif(not IS_3_15_OR_LATER, reason="it needs Python 3.15")
def test_unpacking_an_unknown_dict_is_unresolved():
    assert read_code("for schema in {**table for table in outside()}:\n  lib.define(schema)").gaps
