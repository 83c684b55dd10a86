"""Python declarations that span files: imports, a project's wrappers, configured wrappers and reused work."""

import pytest

from schemacheck.library.wrappers import Wrapper
from schemacheck.trees.cache import Cache
from tests.readers.python.reading import read_files

LIB = "import torch\nlib = torch.library.Library('m', 'DEF')\n"
USE = "\nlib.define('a() -> ()')"
F = "def f(x: torch.Tensor) -> None: ...\n"
A, OP = "m::a() -> ()", "m::f(Tensor x) -> ()"


def read(files, selected=None, wrappers=(), **options):
    reading = read_files(files, selected, wrappers, **options)
    return [(one.text, one.path, one.line) for one in reading.schemas], [(gap.path, gap.line) for gap in reading.gaps]


IMPORTS = {
    "relative": ("p/ops.py", "from .base import lib", {"p/base.py": LIB}),
    "parent": ("p/q/ops.py", "from ..base import lib", {"p/base.py": LIB}),
    "absolute": ("p/ops.py", "from p.base import lib", {"p/base.py": LIB}),
    "src layout": ("src/p/ops.py", "from p.base import lib", {"src/p/base.py": LIB, "src/p/__init__.py": ""}),
    "the root is the package": ("x/ops.py", "from p.y.base import lib", {"y/base.py": LIB}),
    "script's sibling": (
        "t/ops.py",
        "from base import lib",
        {"t/base.py": LIB, "u/base.py": LIB.replace("'m'", "'n'")},
    ),
    "module": ("ops.py", "import p.base; lib = p.base.lib", {"p/base.py": LIB}),
    "submodule": ("p/ops.py", "from . import base as b; lib = b.lib", {"p/base.py": LIB, "p/__init__.py": ""}),
    "re-exported": ("ops.py", "from p import lib", {"p/__init__.py": "from .lib import lib", "p/lib.py": LIB}),
    "renamed": ("ops.py", "from p import it as lib", {"p/__init__.py": "from .b import lib as it", "p/b.py": LIB}),
    "stars": ("ops.py", "from p import *", {"p/__init__.py": "from .base import *", "p/base.py": LIB}),
    "getter": ("ops.py", "from base import get; lib = get()", {"base.py": LIB + "def get():\n  return lib"}),
    "constant": ("ops.py", "import torch, c; lib = torch.library.Library(c.NS, 'DEF')", {"c.py": "NS = 'm'"}),
    "sys.path, set elsewhere": ("ops.py", "from base import lib", {"p/base.py": LIB, "p/__init__.py": ""}),
    "sys.path picks the folder": (
        "p/ops.py",
        "import sys; sys.path.insert(0, here + '/u'); from base import lib",
        {"p/u/base.py": LIB, "p/u/__init__.py": "", "p/t/base.py": LIB.replace("'m'", "'n'")},
    ),
    "cycle": ("ops.py", "from base import lib", {"base.py": "from ops import *\n" + LIB}),
}


@pytest.mark.parametrize(("path", "line", "others"), IMPORTS.values(), ids=IMPORTS)
def test_imported_library(path, line, others):
    assert read({path: line + USE, **others}, [path]) == ([(A, path, 2)], [])


@pytest.mark.parametrize(
    "others",
    [{}, {"base.py": "from ops import lib"}, {"base.py": "lib = ("}],
    ids=["absent", "circular", "broken"],
)
def test_an_import_that_leads_nowhere_is_a_gap(others):
    assert read({"ops.py": "from base import lib" + USE, **others}, ["ops.py"]) == ([], [("ops.py", 2)])


# The wrapper's module, and its use, whose last declaring line is given.
WRAPPERS = {
    "function": (LIB + "def add(s):\n  lib.define(s)", "add('a() -> ()')", A, 3),
    "in a function": (LIB + "def add(s):\n  lib.define(s)", "def go():\n  add('a() -> ()')\ngo()", A, 4),
    "two layers": (LIB + "def _a(s):\n  lib.define(s)\ndef add(n):\n  _a(n + '() -> ()')", "add('a')", A, 3),
    "library as an argument": (
        "def add(to, s):\n  to.define(s)",
        "add(torch.library.Library('m', 'DEF'), 'a() -> ()')",
        A,
        3,
    ),
    "alias": ("import torch\nadd = torch.library.define", "add('m::a', '() -> ()')", A, 3),
    "class": (
        "import torch\nclass add:\n  def __init__(self, ns):\n    self.own = torch.library.Library(ns, 'DEF')\n"
        "  def put(self, s):\n    if s not in dir(torch.ops):\n      self.own.define(s)",
        "ops = add('m')\ndef go():\n  ops.put('a() -> ()')",
        A,
        5,
    ),
    "instance": (LIB + "class R:\n  def put(self, s):\n    lib.define(s)\nadd = R()", "add.put('a() -> ()')", A, 3),
    "closure": (
        LIB + "def maker(to):\n  def decorate(fn):\n    name = fn.__name__\n    if name[0] == '_':\n"
        "      name = name[1:]\n    to.define(name + torch.library.infer_schema(fn, mutates_args={}))\n"
        "  return decorate\nadd = maker(lib)",
        "@add\ndef _f(x: torch.Tensor) -> None: ...",
        OP,
        3,
    ),
    "passes everything on": (
        "import torch\ndef add(*args, **kwargs):\n  return torch.library.custom_op(*args, **kwargs)",
        f"@add('m::f', mutates_args=())\n{F}",
        OP,
        3,
    ),
    "decorator or call": (
        "import torch\ndef add(name, fn=None, schema=None):\n  def go(fn):\n"
        "    return torch.library.custom_op(name, fn, mutates_args=(), schema=schema)\n"
        "  return go if fn is None else go(fn)",
        f"@add('m::f')\n{F}",
        OP,
        3,
    ),
    "keywords and a default library": (
        LIB + "def add(op_name, op_func, mutates_args=None, target=None):\n"
        "  if mutates_args is None:\n    mutates_args = []\n"
        "  schema = torch.library.infer_schema(op_func, mutates_args=mutates_args)\n"
        "  (target or lib).define(op_name + schema)",
        f"{F}add(op_name='f', op_func=f)",
        OP,
        4,
    ),
    "a schema or a name": (
        LIB + "def add(s):\n  try:\n    lib.define(s)\n  except Exception:\n    pass",
        "add('b')\nadd('a() -> ()')",
        A,
        4,
    ),
}


@pytest.mark.parametrize("selected", [["p/ops.py"], None], ids=["use", "all"])
@pytest.mark.parametrize(("wrapper", "use", "schema", "line"), WRAPPERS.values(), ids=WRAPPERS)
def test_a_wrapper_is_followed(wrapper, use, schema, line, selected):
    files = {
        "p/w.py": wrapper,
        "p/__init__.py": "from .w import *",
        "p/ops.py": f"import torch\nfrom p import add\n{use}",
    }
    assert read(files, selected) == ([(schema, "p/ops.py", line)], [])


@pytest.mark.parametrize("selected", [["p/ops/a.py"], None], ids=["use", "all"])
def test_a_wrapper_that_is_reached_through_sys_path(selected):
    files = {
        **dict.fromkeys(("p/__init__.py", "p/jit/__init__.py", "p/jit/utils/__init__.py"), ""),
        "p/jit/utils/guards.py": LIB
        + "def guard(f):\n  lib.define(f.__name__ + torch.library.infer_schema(f, mutates_args=()))",
        "p/jit/core.py": "import sys\nsys.path.insert(0, dirname(__file__) + '/utils')\nfrom guards import guard\n"
        "def compiled(module):\n  def decorate(f):\n    guard(f)\n  return decorate",
        "p/ops/a.py": f"import torch\nfrom ..jit.core import compiled\n@compiled('mod')\n{F}",
    }
    assert read(files, selected) == ([(OP, "p/ops/a.py", 3)], [])


def test_a_library_that_every_call_may_make_again():
    wrapper = (
        "import torch\nheld = None\ndef add(s):\n  global held\n"
        "  held = torch.library.Library('m', 'DEF') if held is None else held\n  held.define(s)"
    )
    uses = "".join(f"add('a{index}() -> ()')\n" for index in range(40))
    schemas, gaps = read({"w.py": wrapper, "ops.py": f"from w import add\n{uses}"})
    assert (len(schemas), gaps) == (40, [])


INSPECTING = f"""{LIB}import inspect
def add(f):
  infer = torch.library.infer_schema if hasattr(torch.library, 'infer_schema') else older
  schema = infer(f, mutates_args=())
  first, *_ = inspect.signature(f).parameters.values()
  if TEST:
    schema = '(Tensor anchor, ' + schema[1:]
  lib.define(f.__name__ + schema)
"""


@pytest.mark.parametrize(
    ("test", "start", "kind", "arguments"),
    [
        ("first.annotation is not torch.Tensor", "", "torch.Tensor", "Tensor x"),
        ("first.annotation != torch.Tensor", "", "torch.Tensor | None", "Tensor anchor, Tensor? x"),
        ("first.annotation in (int, float)", "", "float", "Tensor anchor, float x"),
        ("first.annotation in (int, float)", "", "list[int]", "SymInt[] x"),
        ("first.annotation is int", "from __future__ import annotations", "int", "SymInt x"),
        ("is_plain(first.annotation)", "", "int", None),
    ],
)
def test_a_wrapper_that_looks_at_the_signature(test, start, kind, arguments):
    use = f"{start}\nimport torch, w\n@w.add\ndef f(x: {kind}) -> None: ..."
    expected = ([(f"m::f({arguments}) -> ()", "ops.py", 3)], []) if arguments else ([], [("ops.py", 3)])
    assert read({"w.py": INSPECTING.replace("TEST", test), "ops.py": use}) == expected


@pytest.mark.parametrize("module", ["w", "vendor"])
def test_a_file_that_uses_a_known_wrapper_and_does_not_parse(module):
    files = {"w.py": LIB + "def put(s):\n  lib.define(s)", "ops.py": f"from {module} import put\nput(text)\ndef ("}
    assert read(files, ["ops.py"], [Wrapper("vendor.put")] if module == "vendor" else []) == ([], [("ops.py", 3)])


def test_what_a_wrapper_is_not_told_is_a_gap_at_its_use():
    files = {"w.py": LIB + "def add(s):\n  lib.define(s)", "ops.py": "import w\nw.add('a() -> ()')\nw.add(make())"}
    assert read(files) == ([(A, "ops.py", 2)], [("ops.py", 3)])


def test_another_function_of_a_wrappers_name_declares_nothing():
    files = {
        "w.py": LIB + "def add(s):\n  lib.define(s)\nadd('a() -> ()')",
        "notes.py": "def add(s): ...",
        "ops.py": "from notes import add\nadd('b() -> ()')",
    }
    assert read(files) == ([(A, "w.py", 5)], [])


def test_a_subclass_that_replaces_a_name():
    base = LIB + "class B:\n  name = 'b'\n  def put(self):\n    lib.define(self.name + '() -> ()')"
    files = {"w.py": base, "ops.py": "from w import B\nclass C(B):\n  name = 'a'\nC().put()"}
    assert read(files, ["ops.py"]) == ([(A, "ops.py", 4)], [])


ADD = Wrapper("vendor.add", "m")


@pytest.mark.parametrize(
    ("wrapper", "use", "schemas"),
    [
        (ADD, f"{F}add(op_name='f', op_func=f)", [OP]),
        (ADD, f"{F}add('f', f, ['x'])", ["m::f(Tensor(a0!) x) -> ()"]),
        (ADD, f"{F}add('n::f', f)", ["n::f(Tensor x) -> ()"]),
        (ADD, f"{F}add('f', f, target_lib=torch.library.Library('n', 'DEF'))", ["n::f(Tensor x) -> ()"]),
        (ADD, f"@add('f', mutates_args=())\n{F}", [OP]),
        (ADD, f"@add(op_name='f')\n{F}", [OP]),
        (ADD, f"@add\n{F}", [OP]),
        (ADD, f"class R:\n  def add(self, *given): ...\n{F}R().add('f', f)", [OP]),
        (ADD, f"from vendor import add as other\n{F}other('f', f)", [OP]),
        (Wrapper("add", "m", "n", "fn", "writes"), f"{F}add(fn=f, n='f', writes=())", [OP]),
        (ADD, f"def add(op_name, op_func):\n  torch.library.define(make(), make())\n{F}add('f', f)", [OP]),
        (ADD, f"{F}torch.add('f', f)\nset().add(f)", []),
    ],
)
def test_a_configured_wrapper(wrapper, use, schemas):
    found, gaps = read({"ops.py": f"import torch\nfrom vendor.utils import add\n{use}"}, wrappers=[wrapper])
    assert ([text for text, _, _ in found], gaps) == (schemas, [])


def test_a_configured_wrapper_with_no_namespace_is_a_gap():
    assert read({"ops.py": f"import torch\n{F}add('f', f)"}, wrappers=[Wrapper("add")]) == ([], [("ops.py", 3)])


BEFORE = {
    "c.py": "NS = 'm'",
    "w.py": "import torch\nfrom c import NS\ndef add(s):\n  torch.library.define(NS + '::' + s, '() -> ()')",
    "ops.py": "from w import add\nadd('a')",
    "other.py": "x = 1",
}


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"c.py": "NS = 'n'"},
        {"c.py": "OTHER = 'm'"},
        {"ops.py": "x = 1"},
        {"other.py": "x = 2"},
        {"other.py": "from w import add\nadd('b')"},
        {"other.py": LIB + USE},
        {"new.py": LIB + USE},
    ],
)
def test_earlier_work_never_changes_a_result(change):
    for first, second in [(BEFORE, BEFORE | change), (BEFORE | change, BEFORE)]:
        cache = Cache()
        read(first, cache=cache)
        assert read(second, cache=cache) == read(second)
        assert read(first, cache=cache) == read(first)


ADD = "def add(name):\n  lib.define(name + '() -> ()')\n"
NESTED_ADD = "def setup():\n  def add(name):\n    lib.define(name + '() -> ()')\n"
FILLED = "names = ['a']\nfill(names)\n"
# The lines that call `add` look harmless until it is known for a wrapper.
LATE_WRAPPERS = {
    "at the margin": ADD + FILLED + "add(names[0])\nadd(names[-1])",
    "in a loop": ADD + FILLED + "for name in names:\n  add(name)",
    "over an imported list": NESTED_ADD + "  for name in NAMES:\n    add(name)\nsetup()",
    "returned": NESTED_ADD + "  add('a')\n  return add\nadd = setup()\ndef later():\n  add('b')",
    "in a closure": NESTED_ADD + "  add('a')\n  def later():\n    add('b')",
    "renamed": NESTED_ADD + "  add('a')\n  alias = add\n  alias('b')",
}


@pytest.mark.parametrize("code", LATE_WRAPPERS.values(), ids=LATE_WRAPPERS)
def test_a_files_own_wrapper_is_given_all_that_other_files_provide(code):
    helper = "NAMES = ['a', 'b']\ndef fill(names):\n  names.append('b')"
    schemas, gaps = read({"ops.py": f"{LIB}from helper import NAMES, fill\n{code}", "helper.py": helper})
    assert ([text for text, _, _ in schemas], gaps) == ([A, "m::b() -> ()"], [])


@pytest.mark.parametrize(
    ("code", "user"),
    [
        ("def register():\n  add = lib.define\n  add('a() -> ()')", ""),
        ("def register():\n  table = {'d': lib.define}\n  table['d']('a() -> ()')", ""),
        ("add = lib.define", "from ops import add\nadd('a() -> ()')"),
        ("add = functools.partial(lib.define)", "import ops\nops.add('a() -> ()')"),
        ("def adder():\n  return lib.define", "from ops import adder\nadder()('a() -> ()')"),
        ("def add(schema):\n  method = lib.define\n  method(schema)", "from ops import add\nadd('a() -> ()')"),
    ],
)
def test_the_method_of_an_imported_library_is_followed_under_another_name(code, user):
    files = {"base.py": LIB, "ops.py": "import functools\nfrom base import lib\n" + code, "user.py": user}
    schemas, gaps = read(files)
    assert ([text for text, _, _ in schemas], gaps) == ([A], [])


@pytest.mark.parametrize("code", ["run(lib.define, 'a() -> ()')", "{'d': lib.define}[key]('a() -> ()')"])
def test_the_method_of_an_imported_library_that_is_lost_from_sight_is_unresolved(code):
    assert read({"base.py": LIB, "ops.py": "from base import lib\n" + code}) == ([], [("ops.py", 2)])


def test_a_kernel_is_registered_through_the_renamed_method_of_an_imported_library():
    user = "from ops import add\nadd('a', lambda: None, 'CPU')"
    files = {"base.py": LIB, "ops.py": "from base import lib\nadd = lib.impl", "user.py": user}
    assert [use.op for use in read_files(files).uses] == ["m::a"]


def test_a_namesake_of_the_method_declares_nothing():
    files = {"flags.py": "def define(name): ...", "ops.py": "import flags\nrun(flags.define, 'a() -> ()')"}
    assert read(files) == ([], [])
