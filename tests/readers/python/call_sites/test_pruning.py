"""What is left of a file for the parser."""

import ast

import pytest

from schemacheck.readers.python.call_sites.pruning import parse_around
from schemacheck.readers.python.call_sites.words import occurrences


def lines_of_names(source):
    """The names that are left when the places that matter are those of `kept`."""
    data = source.encode()
    tree = parse_around(data, [span.start for span in occurrences("kept", data)])
    return {node.id: node.lineno for node in ast.walk(tree) if isinstance(node, ast.Name)}


@pytest.mark.parametrize(
    "other",
    [
        "def f(a=gone):\n    gone()",
        "def f() -> Gone[\n    gone,\n]:\n    gone()",
        "@gone(\n    gone,\n)\n# Why.\n@gone\ndef f():\n    gone()",
        "@gone\nclass A(Gone):\n    x = gone\n\n    def f(self):\n        gone()",
    ],
)
def test_a_definition_that_does_not_matter_is_not_parsed(other):
    source = f"import m\n{other}\ndef g():\n    kept()"
    assert lines_of_names(source) == {"kept": source.count("\n") + 1}


def test_a_class_that_matters_loses_only_its_other_methods():
    source = "import m\n@mark\nclass A(B):\n    x = y\n    @gone\n    def f(): gone()\n    def g(): kept()\nlast"
    assert lines_of_names(source) == {"mark": 2, "B": 3, "x": 4, "y": 4, "kept": 7, "last": 8}


def test_a_decorator_that_matters_stays():
    assert lines_of_names("import m\n@first\n@second(kept)\ndef f(): pass") == {"first": 2, "second": 3, "kept": 3}


@pytest.mark.parametrize("value", ['"""\nat the margin\n"""', "[\n1,\n2]"])
def test_a_class_that_goes_on_at_the_left_margin_hides_nothing(value):
    assert lines_of_names(f"import m\nclass A:\n    x = {value}\n    def g(): kept()")["kept"] == 6
