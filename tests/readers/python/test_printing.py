"""Code is printed in one way under every release of Python. The expected texts are those of Python 3.11."""

import ast
import sys
from pathlib import Path

import pytest

import schemacheck
from schemacheck.readers.python.printing import as_code, as_tree

HUGE = "0x" + "f" * 5000
# Python 3.11 prints neither of these.
UNPRINTABLE = {"a no-break space in a field": "f\"{os.sep.strip('\xa0')}\"", "a huge integer": HUGE}


@pytest.mark.parametrize(
    "code",
    [
        "f'{a!r:>{width}} {{b}}\\n\\\\'",
        "f\"{row['name']}\"",
        "f'''{row['name']} is \"{b}\"'''",
        "g(f'{(a if b else c)}', f'{(lambda: 1)}', f'{ {1: 2}[a]}').b",
        "f\"{f'{a}'}\"",
    ],
)
def test_an_f_string_is_printed_as_it_is_usually_written(code):
    tree = ast.parse(code)
    assert as_code(tree) == code
    # Printing must leave the tree as it was.
    assert ast.dump(tree) == ast.dump(ast.parse(code))


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (
            "def f(): return",
            "FunctionDef(name='f', args=arguments(posonlyargs=[], args=[], kwonlyargs=[], kw_defaults=[], "
            "defaults=[]), body=[Return()], decorator_list=[])",
        ),
        ("from a import b", "ImportFrom(module='a', names=[alias(name='b')], level=0)"),
        (
            "f(None)",
            "Expr(value=Call(func=Name(id='f', ctx=Load()), args=[Constant(value=None)], keywords=[]))",
        ),
        (
            "f'{1:{2}}'",
            "Expr(value=JoinedStr(values=[FormattedValue(value=Constant(value=1), conversion=-1, "
            "format_spec=JoinedStr(values=[FormattedValue(value=Constant(value=2), conversion=-1)]))]))",
        ),
    ],
)
def test_a_tree_has_the_same_fields_in_every_release(code, expected):
    assert as_tree(ast.parse(code).body[0]) == expected


@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="Python 3.11 is the reference")
def test_real_code_is_printed_as_python_3_11_prints_it():
    for path in Path(schemacheck.__file__).parent.glob("reports/**/*.py"):
        tree = ast.parse(path.read_bytes())
        assert as_tree(tree) == ast.dump(tree)
        assert ast.dump(ast.parse(as_code(tree))) == ast.dump(tree)


def test_a_snapshot_is_the_same_under_every_release(project):
    code = """
import re, torch
def nested(n): return nested(n) + str()
torch.library.define("m::recursive", nested(3))
torch.library.define("m::quoted", re.sub("a", lambda m: f"{m['x']}", outside))
"""
    lines = project.write({"ops.py": code}).run("snapshot ops.py").out.splitlines()
    digests = [line.split()[2:4] for line in lines if line.startswith("# unresolved")]
    assert digests == [["46bec34bd376ed99", "m::quoted"], ["6af6de0fa604e5db", "m::recursive"]]


@pytest.mark.parametrize("value", UNPRINTABLE.values(), ids=UNPRINTABLE)
def test_valid_code_that_python_cannot_print_is_still_checked(project, value):
    code = f"""
import os, re, torch
if os.K == {value}:
    torch.library.define("m::f", "() -> ()")
torch.library.define("m::g", re.sub("a", lambda m: {value}, outside))
def nested(n): return nested({value})
torch.library.define("m::h", nested(3))
torch.ops.m.f(  # One argument too many.
    {value})
"""
    report = project.write({"ops.py": code}).report("lint ops.py")
    assert [(problem["rule"], problem["op"]) for problem in report["problems"]] == [("call-mismatch", "m::f")]


def test_a_long_integer_that_python_can_print_has_its_type_checked(project):
    code = f'import torch\ntorch.library.define("m::f", "(str a) -> ()")\ntorch.ops.m.f({"9" * 700})\n'
    report = project.write({"ops.py": code}).report("lint ops.py")
    assert [problem["rule"] for problem in report["problems"]] == ["call-mismatch"]
