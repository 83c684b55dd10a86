"""What is left of a file for the parser."""

import ast
import random
import textwrap

import pytest

from schemacheck.readers.python.call_sites.clues import find_clues
from schemacheck.readers.python.call_sites.guards import may_have_guards
from schemacheck.readers.python.call_sites.pruning import parse_around
from schemacheck.readers.python.call_sites.summarising import summarise
from schemacheck.readers.python.call_sites.summary import NO_GUARD, THIS_FILE, Reference
from schemacheck.readers.python.call_sites.words import occurrences
from schemacheck.readers.python.files.text import Text


def lines_of_names(source, *, may_have_guards=True):
    """The names that are left when the places that matter are those of `kept`."""
    data = source.encode()
    tree = parse_around(
        data, [span.start for span in occurrences("kept", data)], may_have_guards=may_have_guards
    ).module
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


def test_a_command_with_dozens_of_options_is_not_parsed():
    source = "import m\n" + "@gone.option('--x')\n" * 40 + "def f(): pass\nkept()"
    assert lines_of_names(source) == {"kept": 43}


def test_a_decorator_that_matters_stays():
    assert lines_of_names("import m\n@first\n@second(kept)\ndef f(): pass") == {"first": 2, "second": 3, "kept": 3}


def test_a_function_that_matters_loses_its_idle_statements_and_decorators():
    source = """import m
@gone(
    gone,
)
def f(a=default):
    '''Text
    kept_in_mind(
    '''
    x = gone(
        gone,
    )
    for gone in gone:
        gone()
    if test:
        gone()
    else:
        gone()
        kept()
    with manager:
        gone()
    try:
        last()
    finally:
        pass
"""
    left = {"default": 5, "test": 14, "kept": 18, "manager": 19, "last": 22}
    assert lines_of_names(source, may_have_guards=False) == left
    # A decorator may be a guard.
    assert lines_of_names(source, may_have_guards=True) == {"gone": 3, **left}


@pytest.mark.parametrize("code", ["make(dir=path)", "print(f'In dir: {path}')", "add('--dir')", "# Use getattr here."])
def test_a_word_that_looks_nothing_up_is_no_sign_of_a_guard(code):
    assert not may_have_guards(code.encode(), frozenset({"ops"}))


def test_a_word_in_a_sentence_does_not_keep_a_function():
    source = "import m\ndef f():\n    # The global step, which is nonlocal here.\n    gone()\n    kept()"
    assert lines_of_names(source) == {"kept": 5}


def summary_of(source, *, is_parsed_whole):
    text = Text(source.encode())
    if is_parsed_whole:
        assert isinstance(text.syntax, ast.Module)
    return summarise(text, find_clues(text.data, frozenset(), with_references=False), with_references=False)


@pytest.mark.parametrize("declaration", ["global op", "global\top", "global\\\n op", "a; global op", "if a: global op"])
def test_a_name_that_another_function_rebinds_may_be_anything(declaration):
    source = (
        f"import torch\nop = torch.ops.m.f\ndef rebind():\n    {declaration}\n    op = other\ndef f():\n    op(1)\n"
    )
    (call,) = summary_of(source, is_parsed_whole=False).calls
    assert {callee.reference for callee in call.callees} == {
        Reference("torch", ("ops", "m", "f")),
        Reference(THIS_FILE, ("other",)),
    }


CALL = "torch.ops.m.f(1)"
# Each of these binds `name`, or only seems to.
STATEMENTS = [
    "name = 1",
    "a = name = 1",
    "a, (b, *name) = c",
    "name: int = 1",
    "name += 1",
    "a = 1; name = 2",
    "for name in a:\n    b",
    "if a: name = 1",
    "if a:\n    b\nelse:\n    name = other",
    "while a:\n    name = b",
    "def name(): pass",
    "@mark\nclass name(B):\n    x = 1",
    "import name",
    "import name.sub",
    "from a import b as name",
    "with a as name:\n    b",
    "match a:\n    case [name]:\n        b",
    "name \\\n= 1",
    "name = None",
    "self.name = other",
    "f(name=1)",
    "name.attribute = name(1)",
    "a = '''\nname = 1\n'''",
    "a = [\nname,\nb]",
    "a = '\"\"\"'  # '''\nname = 1",
]
# Each of these depends on how `name` is bound.
USES = [
    f"if name:\n    {CALL}",
    "name.f(1)",
    "self.name.f(1)",
    "def inner():\n    name.f(1)",
    "op = name if a else torch.ops.n\nop.f(1)",
]


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize("statement", STATEMENTS)
def test_an_idle_statement_counts_as_if_it_had_been_parsed(statement, use):
    body = textwrap.indent(f"self.name = torch.ops.m\n{statement}\n{use}", " " * 8)
    source = f"import torch\nname = torch.ops.m\nclass A:\n    def method(self):\n{body}\n"
    assert summary_of(source, is_parsed_whole=False) == summary_of(source, is_parsed_whole=True)


@pytest.mark.parametrize(
    "source",
    [
        f'class A:\n    x = """\nat the margin\n"""\n    def g(): {CALL}',
        f"class A:\n    x = [\n1,\n2]\n    def g(): {CALL}",
        "def f():\n    torch.ops.m.f(\n    1,\n    2\n    )",
        "def f():\n    torch.ops.m.f('''\n    a\n    b\n    ''')",
        f"def f(a={{1:\n    2}}):\n    b\n    {CALL}",
        f"def f():\n    if (a and\n    b):\n        {CALL}",
        f"@pytest.mark.xfail\n@other\ndef f():\n    {CALL}",
        f"def f():\n    call = lambda: {CALL}\n    if a:\n        with pytest.raises(E):\n            call()",
        f"def test():\n    try:\n        {CALL}\n        self.fail()\n    except RuntimeError:\n        pass",
        f"def f():\n    global torch\n    torch = other\n    {CALL}",
        f"def f():\n    a = 1\n    \f    {CALL}\n    b = 2",
        f"def f():\n    a = [\n    1]\n    b = dict(\n    torch=1)\n    {CALL}",
        "op = torch.ops.m.f\ndef f():\n    d = dict(\n    op=1,\n    y=2)\n    op(1)",
        "op = torch.ops.m.f\ndef f():\n    d = g(')',  # )\n    op=1,\n    y='(')\n    op(1)",
        f"def f():\n    self.assertRaisesRegex(E, 'x',\n    lambda: {CALL},\n    msg='m')",
        f"def f():\n    if a: from pytest import raises as fails\n    with fails(E):\n        {CALL}",
        "def f():\n    op = torch.ops.m.f\n    for a in b:\n        op(1)\n        c\n        op = other",
    ],
)
def test_odd_layouts_and_expectations_are_read_as_in_the_whole_file(source):
    pruned = summary_of(f"import torch\n{source}\n", is_parsed_whole=False)
    assert len(pruned.calls) == 1
    assert pruned == summary_of(f"import torch\n{source}\n", is_parsed_whole=True)


@pytest.mark.parametrize("quotes", ['"""', "'''"])
def test_a_definition_inside_a_string_hides_no_code(quotes):
    text = f"        text = {quotes}\ndef f(): pass\n        {quotes}"
    source = f"import torch\ndef test():\n    if False:\n{text}\n    if FAST:\n{text}\n        {CALL}\n"
    [call] = summary_of(source, is_parsed_whole=False).calls
    assert str(call.condition) == "FAST"


@pytest.mark.parametrize(
    ("head", "test"),
    [
        ("", "hasattr(torch.ops.m, 'f')"),
        ("", "hasattr(\n  # Why.\n  torch.ops.m, 'f')"),
        ("", "hasattr(getattr(torch.ops, str(name)), 'f')"),
        ("has = hasattr", "has(torch.ops.m, 'f')"),
        ("ns = torch.ops.m", "getattr(ns, 'f', None)"),
        ("", "'f' in dir(torch.ops.m)"),
        ("from torch.library import _defs", "'m::f' in _defs"),
        ("", "torch._C._dispatch_has_kernel('m::f')"),
        ("from torch import __version__ as v", "v > '2'"),
        ("from importlib.metadata import version as v", "v('torch') > '2'"),
        ("from compat import TORCH_VERSION_AT_LEAST_2_5 as new", "new"),
        ("", "is_torch_greater('2')"),
        ("", "torch.torch_version.TorchVersion(a) > b"),
    ],
)
def test_no_guard_is_lost_with_the_idle_statements(head, test):
    source = f"import torch\n{head}\ndef f():\n    ok = {test}\n    if not ok:\n        return\n    {CALL}\n"
    (call,) = summary_of(source, is_parsed_whole=False).calls
    assert call.callees[0].guard != NO_GUARD


HEADINGS = ["if a:", "if name:", "for a in b:", "for name in b:", "while a:", "with a:", "def inner():", "class B:"]
CALLS = [CALL, "name.f(1)", "self.name.f(1)", "name = torch.ops.m", "self.name = torch.ops.n"]
OTHERS = ["pass", "if a: pass", "return", "continue", "# Why.\nb", "g(\nname=1,\nb=2)", "a = b\n\n# Why."]
GUARDS = [
    "if not hasattr(torch.ops.m, 'f'):\n    b\n    return",
    "if name: raise E",
    "if not name:\n    self.skipTest('why')",
    "if name:\n    b\nelse:\n    break",
    "name = hasattr(torch.ops.m, 'f')",
    "name = torch.__version__ > '2'",
    "name = a",
    "def name():\n    a = b\n    return hasattr(torch.ops.m, 'f')",
    "def name():\n    a = hasattr(torch.ops.m, 'f')\n    return flag",
    f"@skipIf(not name)\ndef test():\n    b\n    {CALL}",
]


def generated_block(chance, depth, kinds):
    statements = []
    for _ in range(chance.randint(1, 4)):
        if depth and chance.random() < 0.35:
            heading = chance.choice(HEADINGS)
            statements.append(f"{heading}\n{generated_block(chance, depth - 1, kinds)}")
            if heading.startswith(("if", "for")) and chance.random() < 0.3:
                statements.append(f"else:\n{generated_block(chance, depth - 1, kinds)}")
        else:
            statements.append(chance.choice(chance.choice(kinds)))
    return textwrap.indent("\n".join(statements), "    ")


def generated_file(seed, kinds):
    method = f"def method(self):\n{generated_block(random.Random(seed), 3, kinds)}"
    return f"import torch\nname = torch.ops.m\nclass A:\n{textwrap.indent(method, '    ')}\n"


@pytest.mark.parametrize("guards", [[], [GUARDS]], ids=["without guards", "with guards"])
def test_generated_functions_are_read_as_in_the_whole_file(guards):
    calls = 0
    for seed in range(1000):
        source = generated_file(seed, [CALLS, STATEMENTS, OTHERS, *guards])
        whole = summary_of(source, is_parsed_whole=True)
        assert summary_of(source, is_parsed_whole=False) == whole, source
        calls += len(whole.calls)
    assert calls > 500


def test_a_binding_is_found_after_many_names_have_been_looked_for():
    tests = "".join(f"    print(a)\n    if flag{number}:\n        {CALL}\n" for number in range(150))
    source = f"import torch\nop = torch.ops.m.g\ndef f():\n    op = 1\n{tests}    op(1)\n"
    pruned = summary_of(source, is_parsed_whole=False)
    assert len(pruned.calls) == 150
    assert pruned == summary_of(source, is_parsed_whole=True)
