"""Python that is broken, huge or endless gets an answer or a stated limit, and never a crash."""

import platform

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from schemacheck import errors, limits
from tests.readers.python.reading import read_files

HEAD = "import torch\nlib = torch.library.Library('m', 'DEF')\n"
USE = "\nlib.define('a() -> ()')\n"


def read(code):
    return read_files({"ops.py": code})


@pytest.mark.parametrize(
    "code", ["def (", "x = '\0'", "x = " + "(" * 500 + ")" * 500, "x = " + "-" * 50_000 + "1"], ids=len
)
def test_a_file_that_declares_and_does_not_parse(code):
    (gap,) = read(HEAD + code + USE).gaps
    assert gap.unparsed
    assert f"Python {platform.python_version()}" in gap.reason


@pytest.mark.parametrize(
    ("code", "declares"),
    [
        ("import attrs, torch\n@attrs.define(frozen=True)\nclass C: ...", False),
        ("from attrs import define\n@define(frozen=True)\nclass C: ...", False),
        ("import torch\ndef define(x): ...", False),
        ("import torch\nparser.define(key, value)", False),
        ("def custom_op(x): ...\ncustom_op(1)", False),
        ("# torch.library.define('m::a', '() -> ()')", False),
        ("from base import lib\nlib.define(text)", True),
        ("from base import m\nm.define('a() -> ()')", True),
        ("from base import m\nm.define(\n  'a(Tensor x,'\n  'int k) -> ()')", True),
        ("from torch.library import define as d\nd(name, text)", True),
        ("from torch.library import (\n  define,\n)\nadd = define", True),
        ("from torch import library\nlibrary.custom_op(name, **options)", True),
        ("from base import custom_op\n@custom_op('m::f')\ndef f(): ...", True),
        ("add(f, mutates_args=())", True),
    ],
)
def test_a_file_that_does_not_parse_needs_a_sign_of_declarations(code, declares):
    assert [gap.unparsed for gap in read(f"{code}\ndef (").gaps] == [True] * declares


def test_a_file_with_no_sign_of_declarations_is_not_parsed():
    assert read("print 'we define nothing here'").gaps == []


@pytest.mark.filterwarnings("error")
def test_stray_bytes_and_doubtful_syntax_are_read_in_silence():
    assert len(read(HEAD.encode() + b"# \xe9\nx = '\\d' is 1" + USE.encode()).schemas) == 1


GROWTH = {
    "repeated string": "s = 'x' * 10**9",
    "doubled string": "s = 'x'\nfor _ in range(99):\n  s += s",
    "replaced": "s = 'x' * 9999\ns = s.replace('x', s)",
    "long range": "for s in range(10**12):\n  pass",
}


@pytest.mark.parametrize("code", GROWTH.values(), ids=GROWTH)
def test_a_huge_value_is_an_error_only_in_a_declaration(code):
    assert len(read(HEAD + code + USE).schemas) == 1
    with pytest.raises(errors.LimitError, match=rf"ops\.py:\d+: .*SCHEMA_CHARACTERS \({limits.SCHEMA_CHARACTERS}\)"):
        read(f"{HEAD}{code}\nlib.define(s)")


def test_declaring_without_end_passes_the_limit_on_steps(monkeypatch):
    monkeypatch.setattr(limits, "PYTHON_STEPS", 50_000)
    with pytest.raises(errors.LimitError, match=r"ops\.py:5: .*PYTHON_STEPS \(50000\)"):
        read(HEAD + "for i in range(9999):\n  for j in range(9999):\n    lib.define(f'a{i}_{j}() -> ()')")


COSTLY = {
    "doubled list": "t = ['x']\nfor _ in range(99):\n  t = t * 2\ns = ''.join(t)",
    "busy loop": "s = 0\nfor i in range(9999):\n  for j in range(9999):\n    s += 1",
    "endless loop": "s = ''\nwhile True:\n  s += 'x'",
    "recursion": "def f(n):\n  return f(n) + f(n)\ns = f(1)",
    "call tree": "def f0(): return x\n"
    + "".join(f"def f{i + 1}(): return f{i}() + f{i}()\n" for i in range(60))
    + "s = f60()",
    "power": "s = 9 ** 9 ** 9 ** 9",
    "wide field": "s = '{:999999999}'.format(1) + '%999999999d' % 1 + f'{1:999999999}'",
    "shared parts": "s = x\n" + "s = g(s, s)\n" * 3000,
    "branches": "s = ''\n" + "".join(f"if x{i}:\n  s += '{i}'\n" for i in range(200)),
    "a list in itself": "s = []\ns.append(s)",
}


@pytest.mark.parametrize("code", COSTLY.values(), ids=COSTLY)
def test_a_costly_value_is_a_gap(code):
    reading = read(f"{HEAD}{code}\nlib.define(s){USE}")
    assert reading.gaps
    assert reading.schemas[-1].text == "m::a() -> ()"


def test_long_files_and_long_sums():
    lines = "".join(f"if x:\n  n{i} = 'a{i}'\n  lib.define(n{i} + '() -> ()')\n" for i in range(3000))
    assert len(read(HEAD + lines + "lib.define('a(' + " + "'' + " * 900 + "') -> ()')").schemas) == 3001


def test_a_long_chain_of_elifs():
    lines = "".join(f"elif x == {i}:\n  lib.define('a{i}() -> ()')\n" for i in range(400))
    assert len(read(f"{HEAD}if x:\n  pass\n{lines}").schemas) == 400


def test_deep_nesting_passes_a_stated_limit():
    with pytest.raises(errors.LimitError, match=r"ops\.py:3: .*recursion limit"):
        read(HEAD + "x = y" + ".f()" * 400 + USE)


ATOMS = [
    "x",
    "y",
    "lib",
    "f",
    "C",
    "1",
    "-1",
    "None",
    "'a'",
    "'a() -> ()'",
    "'{}%s'",
    "[]",
    "{}",
    "torch.Tensor",
    "int",
]
CALLEES = [
    *("lib.define", "torch.library.define", "torch.library.custom_op", "torch.library.infer_schema", "torch.device"),
    *("torch.library.Library", "functools.partial", "functools.wraps", "f", "C", "x", "super", "range", "str", "dict"),
    *("zip", "enumerate", "sorted", "map", "len", "getattr", "setattr", "isinstance", "set", "callable"),
    *("x.append", "x.insert", "y.get", "y.pop", "y.update", "y.items", "'a'.join", "'{}'.format", "'a'.replace"),
]
SHAPES = [
    *("({} + {})", "({} % {})", "({} * {})", "({} | {})", "({} or {})", "({} in {})", "({})[{}]", "({})[{}:]"),
    *("[{}, *{}]", "{{{}: {}}}", "({} if z else {})", "[{} for x in {}]", "(lambda a={}: {})", "f(*{}, **{})"),
]
STATEMENTS = [
    "x = {}",
    "y = {}",
    "x, *y = {}",
    "x += {}",
    "y[x] = {}",
    "for x in {}: lib.define(x)",
    "with {} as x: pass",
]


def larger(parts):
    calls = st.builds(
        lambda f, given: f"{f}({', '.join(given)})", st.sampled_from(CALLEES), st.lists(parts, max_size=3)
    )
    return calls | st.builds(str.format, st.sampled_from(SHAPES), parts, parts)


EXPRESSIONS = st.recursive(st.sampled_from(ATOMS), larger, max_leaves=6)


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.lists(st.builds(str.format, st.sampled_from(STATEMENTS), EXPRESSIONS), max_size=5))
def test_no_code_hides_the_declaration_after_it(lines):
    start = "import functools\nx = [1]\ny = {}\ndef f(a: int = 1) -> None: return a\nclass C: pass\n"
    reading = read(HEAD + start + "\n".join(lines) + "\ntorch.library.define('m::last', '() -> ()')")
    assert reading.schemas[-1].text == "m::last() -> ()"
