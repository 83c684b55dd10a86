"""The forms in which one Python file declares operators, and the look-alikes that declare nothing."""

import textwrap

import pytest

from tests.readers.python.reading import read_files

HEAD = (
    "import torch\nfrom torch import Tensor\nfrom torch.library import Library, custom_op\nlib = Library('m', 'DEF')\n"
)
A, B = "m::a() -> ()", "m::b() -> ()"
OP = "m::f(Tensor x) -> Tensor"
F = "def f(x: Tensor) -> Tensor: ..."


def read(code):
    return read_files({"ops.py": HEAD + textwrap.dedent(code)})


RESOLVED = {
    "method": ("lib.define('a() -> ()')", [A]),
    "keywords": ("Library(kind='DEF', ns='m').define(schema='a() -> ()')", [A]),
    "own namespace": ("lib.define('n::a() -> ()')", ["n::a() -> ()"]),
    "scoped": ("with torch.library._scoped_library('m', 'DEF') as s:\n  s.define('a() -> ()')", [A]),
    "function": ("torch.library.define('m::a', '() -> ()')", [A]),
    "function, aliased": ("from torch.library import define as d\nd('m::a', schema='() -> ()', lib=lib)", [A]),
    "module, aliased": ("import torch.library as tl\ntl.define('m::a', '() -> ()')", [A]),
    "star import": ("from torch.library import *\ndefine('m::a', '() -> ()')", [A]),
    "old decorator": ("@torch.library.define(lib, 'a() -> ()')\ndef a(): ...", [A]),
    "bound method": ("d = lib.define\nd('a() -> ()')\ndef later():\n  d('b() -> ()')", [A, B]),
    "getattr": ("getattr(lib, 'define')('a() -> ()')", [A]),
    "after a raise": ("raise SystemExit\nlib.define('a() -> ()')", [A]),
    "reassigned": ("n = 'a'\nlib.define(f'{n}() -> ()')\nn = 'b'\nlib.define(n + '() -> ()')", [A, B]),
    "percent": ("lib.define('%s() -> ()' % 'a')\nlib.define('%(n)s() -> ()' % {'n': 'b'})", [A, B]),
    "format": ("lib.define('{}() -> {r}'.format('a', r='()'))", [A]),
    "format, namespace": ("torch.library.define('{}::{}'.format('m', 'a'), '() -> ()')", [A]),
    "format spec": ("lib.define(f'a{7:02d}(str s={\"x\"!r}) -> ()')", ["m::a07(str s='x') -> ()"]),
    "join": ("lib.define('a(' + ', '.join(f'int {c}' for c in 'xy') + ') -> ()')", ["m::a(int x, int y) -> ()"]),
    "dedent": ("import textwrap\nlib.define(textwrap.dedent('  a() -> ()'))", [A]),
    "methods": ("lib.define('_A:x'.lstrip('_').split(':', maxsplit=1)[0].lower() + '() -> ()')", [A]),
    "list": ("for n in ['a', 'b']:\n  lib.define(n + '() -> ()')", [A, B]),
    "dict": ("for n, s in {'a': '()', 'b': '()'}.items():\n  lib.define(f'{n}{s} -> ()')", [A, B]),
    "range": ("for k in range(2):\n  lib.define(f'a{2 ** k}() -> ()')", ["m::a1() -> ()", "m::a2() -> ()"]),
    "zip": ("for i, (n, _) in enumerate(zip('a', 'z')):\n  lib.define(f'{n}{i}() -> ()')", ["m::a0() -> ()"]),
    "continue": ("for n in 'azb':\n  if n == 'z':\n    continue\n  lib.define(n + '() -> ()')", [A, B]),
    "built list": ("s = []\ns.append('a')\ns += ['b']\n[lib.define(n + '() -> ()') for n in s]", [A, B]),
    "list from a call": (
        "def make():\n  return ['a']\ndef go():\n  s = make()\n  s.append('b')\n"
        "  for n in s:\n    lib.define(n + '() -> ()')",
        [A, B],
    ),
    "map": ("list(map(lib.define, ['a() -> ()', 'b() -> ()']))", [A, B]),
    "if": ("if torch.version.hip:\n  lib.define('a() -> ()')\nelse:\n  lib.define('b() -> ()')", [A, B]),
    "a flag": ("ON = False\nif ON:\n  lib.define('a() -> ()')", [A]),
    "a flag in a wrapper": ("ON = 0\ndef w(s):\n  if not ON:\n    return\n  lib.define(s)\nw('a() -> ()')", [A]),
    "name from either arm": ("if x:\n  n = 'a'\nelse:\n  n = 'b'\nlib.define(n + '() -> ()')", [A, B]),
    "try": ("try:\n  lib.define('a() -> ()')\nexcept Exception:\n  lib.define('b() -> ()')", [A, B]),
    "match": ("match x:\n  case 1:\n    lib.define('a() -> ()')\n  case _:\n    lib.define('b() -> ()')", [A, B]),
    "main": ("if __name__ == '__main__':\n  lib.define('a() -> ()')", [A]),
    "nested function": ("def outer():\n  def inner():\n    lib.define('a() -> ()')", [A]),
    "once only": (
        "done = False\ndef go():\n  global done\n  if done:\n    return\n  done = True\n"
        "  lib.define('a() -> ()')\ngo()",
        [A],
    ),
    "class body": ("class C:\n  own = Library('m', 'DEF')\n  own.define('a() -> ()')", [A]),
    "attribute": (
        "class T:\n  def test(self):\n    self.own.define('a() -> ()')\n"
        "  def setUp(self):\n    self.own = Library('m', 'DEF')",
        [A],
    ),
    "getter": (
        "held = None\ndef get():\n  global held\n  if held is None:\n    held = Library('m', 'DEF')\n  return held\n"
        "def go():\n  get().define('a() -> ()')",
        [A],
    ),
    "subclass": (
        "class Own(Library):\n  def __init__(self):\n    super().__init__('m', 'DEF')\nOwn().define('a() -> ()')",
        [A],
    ),
    "dataclass": (
        "@dataclass\nclass S:\n  name: str\n  ret: str = '()'\n"
        "for s in [S('a'), S(name='b')]:\n  lib.define(f'{s.name}() -> {s.ret}')",
        [A, B],
    ),
    "foreign library, own namespace": ("other.define('m::a() -> ()')", [A]),
    "a library of PyTorch's": (
        "from torch.ao.quantization.fx._decomposed import quantized_decomposed_lib as q\nq.define('a() -> ()')",
        ["quantized_decomposed::a() -> ()"],
    ),
    "custom_op": (f"@custom_op('m::f', mutates_args=())\n{F}", [OP]),
    "custom_op, called": (f"{F}\ncustom_op('m::f', f, mutates_args=())", [OP]),
    "custom_op, curried": (f"{F}\ncustom_op('m::f', mutates_args=())(f)", [OP]),
    "schema given": ("@custom_op('m::a', mutates_args=(), schema='() -> ()')\ndef f(*x): ...", [A]),
    "over a decorator": (f"@custom_op('m::f', mutates_args=())\n@torch.no_grad()\n{F}", [OP]),
    "over wraps": (
        "import functools\ndef timed(g):\n  @functools.wraps(g)\n  def inner(*a): ...\n  return inner\n"
        f"@custom_op('m::f', mutates_args=())\n@timed\n{F}",
        [OP],
    ),
    "triton_op": (f"@torch._library.triton_op('m::f', mutates_args={{}})\n{F}", [OP]),
    "partial": (f"import functools\nop = functools.partial(custom_op, mutates_args=())\n@op('m::f')\n{F}", [OP]),
    "another name": (
        "if new:\n  op = torch.library.custom_op\nelse:\n  def op(name, *, mutates_args):\n    return lambda g: g\n"
        f"@op('m::f', mutates_args=())\n{F}",
        [OP],
    ),
    "old custom_op": (f"@torch._custom_ops.custom_op('m::f')\n{F}", [OP]),
    "old custom_op, schema": ("torch._custom_ops.custom_op('m::a', '() -> ()')", [A]),
    "infer_schema": (f"{F}\nlib.define(torch.library.infer_schema(f, mutates_args=(), op_name='f'))", [OP]),
    "impl": ("lib.impl('a', f, 'CPU')\n@torch.library.register_fake('m::a')\ndef _(x: Tensor) -> Tensor: ...", []),
    "comment and string": ("# lib.define('a() -> ()')\ntext = \"lib.define('a() -> ()')\"", []),
    "if False": ("if False:\n  lib.define('a() -> ()')", []),
    "script": ("module.define('def forward(self, x) -> int: return 1')", []),
    "compilation unit": ("def go(code):\n  torch.jit.CompilationUnit().define(code)", []),
    "script module": ("class M(torch.jit.ScriptModule):\n  def add(self, code):\n    self.define(code)", []),
    "options": ("from tornado.options import define\ndefine('port', default=80)", []),
    "own define": ("class Macros:\n  def define(self, text): ...\nMacros().define('a() -> ()')", []),
    "only a fake kernel": (
        f"def register_custom_op(name):\n  return torch.library.register_fake(name)\n@register_custom_op('m::f')\n{F}",
        [],
    ),
}


@pytest.mark.parametrize(("code", "schemas"), RESOLVED.values(), ids=RESOLVED)
def test_resolved(code, schemas):
    reading = read(code)
    assert ([found.text for found in reading.schemas], reading.names, reading.gaps) == (schemas, [], [])


# The code, the schemas that are still read, and the name-only operators.
UNRESOLVED = {
    "computed": ("lib.define(make())", [], []),
    "computed arguments": ("lib.define(f'a({make()}) -> ()')", [], ["m::a"]),
    "computed, quoted": ("lib.define('a(str s=%r) -> ()' % make())", [], ["m::a"]),
    "vLLM's wrapper": (f"from vllm import direct_register_custom_op\n{F}\ndirect_register_custom_op('f', f)", [], []),
    "computed name": ("lib.define(f'a{make()}() -> ()')", [], []),
    "computed schema": ("torch.library.define('m::a.out', make())", [], ["m::a.out"]),
    "computed namespace": ("Library(make(), 'DEF').define('a() -> ()')", [], []),
    "foreign library": ("from elsewhere import ops\nops.define('a() -> ()')", [], []),
    "foreign library, computed": ("from elsewhere import ops\nops.define(make())", [], []),
    "unknown members": ("for n in ['a', *more]:\n  lib.define(n + '() -> ()')", [A], []),
    "filled elsewhere": ("S = []\ndef go():\n  for s in S:\n    lib.define(s)", [], []),
    "filled by a function": (
        "S = ['a']\ndef add(n):\n  S.append(n)\nfor n in S:\n  lib.define(n + '() -> ()')",
        [A],
        [],
    ),
    "maybe appended": ("s = []\nif x:\n  s.append('int k')\nlib.define('a(' + ','.join(s) + ') -> ()')", [], ["m::a"]),
    "counter": ("k = 0\nwhile more():\n  lib.define(f'a{k}() -> ()')\n  k += 1", [], []),
    "wrapper with no caller": ("def add(schema):\n  lib.define(schema)", [], []),
    "handed on": ("run_later(lib.define, 'a() -> ()')", [], []),
    "picked from a table": ("{'k': lib.define}[key]('a() -> ()')", [], []),
    "a wrapper's method on something unknown": (
        "class R:\n  def put(self, s):\n    lib.define(s)\nR().put('a() -> ()')\nother.put('b() -> ()')",
        [A],
        [],
    ),
    "exec": ("exec(\"lib.define('a() -> ()')\")", [], []),
    "unknown annotation": ("@custom_op('m::f', mutates_args=())\ndef f(x: Thing) -> None: ...", [], ["m::f"]),
    "trimmed": ("lib.define(f' a({make()}) -> ()'.strip())", [], ["m::a"]),
    "cut in two": ("s, _ = f'a({make()}) -> ()'.split('->', 1)\nlib.define(s + '-> int')", [], ["m::a"]),
    "many alternatives": (
        "s = 'a('\n" + "if x:\n  s += 'int k,'\nelse:\n  s += 'str s,'\n" * 6 + "lib.define(s)",
        [],
        ["m::a"],
    ),
    "two ways to one place": (
        "def w(k):\n  lib.define(f'a({k})')\n  lib.define(f'a({k}, int n)')\nw(make())",
        [],
        ["m::a"],
    ),
    "two ways, no name": ("for k in range(6):\n  lib.define(make(k))", [], []),
    "unknown mutation": (f"@custom_op('m::f', mutates_args=make())\n{F}", [], ["m::f"]),
    "unknown keywords": (f"@custom_op('m::f', **options)\n{F}", [], ["m::f"]),
    "unknown function": ("custom_op('m::f', other.f, mutates_args=())", [], ["m::f"]),
    "foreign decorator": (f"from elsewhere import op\n@op('m::f', mutates_args=())\n{F}", [], ["m::f"]),
    "foreign wrapper": (f"from elsewhere import add\n{F}\nadd(op_name='f', op_func=f, mutates_args=[])", [], []),
}


@pytest.mark.parametrize(("code", "schemas", "names"), UNRESOLVED.values(), ids=UNRESOLVED)
def test_unresolved(code, schemas, names):
    reading = read(code)
    assert [found.text for found in reading.schemas] == schemas
    assert [found.text for found in reading.names] == names
    assert len(reading.gaps) == 1


def test_each_operator_of_one_place_has_its_gap():
    assert len(read("for n in 'ab':\n  lib.define(f'{n}({make()}) -> ()')").gaps) == 2


@pytest.mark.parametrize(
    ("code", "listed"),
    [
        ("parser.define(key, value)", False),
        ("def go():\n  flags.define(name)", False),
        ("import matplotlib\nmatplotlib.calibration.define(name)", False),
        ("my_lib = make()\nmy_lib.define(text)", True),
        ("get_library().define(text)", True),
        ("from elsewhere import ops\nops.define(text)", True),
        ("m.define(schema)", True),
        ("m.define(text + '(Tensor x) -> Tensor')", True),
        ("m.define(text)\ntorch.library.register_fake(name)", True),
    ],
)
def test_an_unknown_define_needs_a_sign_of_a_library(code, listed):
    assert len(read_files({"a.py": f"import torch\n{code}"}).gaps) == listed


def test_the_line_is_that_of_the_call_or_the_decorator():
    reading = read(
        f"def go():\n  lib.define(\n    'a() -> ()')\ngo()\n@other\n@custom_op('m::f', mutates_args=())\n{F}"
    )
    assert [(found.path, found.line) for found in reading.schemas] == [("ops.py", 6), ("ops.py", 10)]


@pytest.mark.parametrize(
    ("code", "tags"),
    [
        ("lib.define('a() -> ()')", set()),
        ("lib.define('a() -> ()', tags=torch.Tag.core)", {"core"}),
        ("T = [torch.Tag.core, torch.Tag.x]\ntorch.library.define('m::a', '() -> ()', tags=T)", {"core", "x"}),
        (f"from torch import Tag\n@custom_op('m::f', mutates_args=(), tags=(Tag.core,))\n{F}", {"core"}),
    ],
)
def test_tags(code, tags):
    assert [found.tags for found in read(code).schemas] == [tags]


UNKNOWN_TYPE = "@custom_op('m::f', mutates_args=())\ndef f(x: Thing, k: int = 1) -> None:\n  return 1"
FOREIGN = "from elsewhere import op\n@op('m::f', mutates_args=())\ndef f(x: Tensor) -> None:\n  return 1"


@pytest.mark.parametrize(
    ("before", "after", "same"),
    [
        ("lib.define(make(7))", "\n\nlib.define(  # why\n  make(\n7))", True),
        ("lib.define(make(7))", "lib.define(make(8))", False),
        ("s = make(7)\nlib.define(s)", "s = make(8)\nlib.define(s)", False),
        ("s = make(7)\nlib.define(s)", "t = make(7)\nlib.define(t)", True),
        ("for k in (1, 2):\n  lib.define(make(k))", "for k in (1, 3):\n  lib.define(make(k))", False),
        ("for k in (1, 2):\n  lib.define(make(k))", "for k in (2, 1):\n  lib.define(make(k))", True),
        ("other.define('a() -> ()')", "other.define('a(int k) -> ()')", False),
        ("lib.define(f'a({make():>3}) -> ()')", "lib.define(f'a({make():>3}) -> int')", False),
        (UNKNOWN_TYPE, UNKNOWN_TYPE.replace("return 1", "return 2"), True),
        (UNKNOWN_TYPE, UNKNOWN_TYPE.replace("= 1", "= 2"), False),
        (UNKNOWN_TYPE, UNKNOWN_TYPE.replace("Thing", "Other"), False),
        (FOREIGN, FOREIGN.replace("return 1", "return 2"), True),
        (FOREIGN, FOREIGN.replace("x:", "y:"), False),
    ],
)
def test_a_spelling_changes_only_with_its_declaration(before, after, same):
    (old,), (new,) = read(before).gaps, read(after).gaps
    assert (old.spelling == new.spelling) is same
