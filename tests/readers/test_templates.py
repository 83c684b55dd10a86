"""A template that may declare an operator is unresolved, and any other is passed over."""

import pytest

from schemacheck.readers.reading import Request
from schemacheck.readers.templates import TemplateReader
from tests.support.memory_tree import MemoryTree


def lines_of_gaps(text):
    reading = TemplateReader().read(Request(MemoryTree({"ops.in": f"@HEADING@\n{text}\n"}), ["ops.in"]))
    return [gap.line for gap in reading.gaps]


@pytest.mark.parametrize(
    "text",
    [
        "TORCH_LIBRARY(@NS@, m) {}",
        '@custom_op("@NS@::f")',
        '@triton_op("@NS@::f")',
        "torch.library.define(NAME, SCHEMA)",
        'torch.library.Library("@NS@", "DEF")',
        'm.def("@NAME@() -> ()");',
        "- func: @NAME@() -> ()",
    ],
)
def test_each_sign_of_a_declaration_is_seen(text):
    assert lines_of_gaps(text) == [2]


@pytest.mark.parametrize("text", ["VERSION = @VERSION@", "# See custom_op and library.Library."])
def test_other_templates_are_no_gap(text):
    assert lines_of_gaps(text) == []
