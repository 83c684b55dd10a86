"""Which calls the reader finds, and what it knows about each."""

import textwrap

import pytest

from schemacheck.library.uses.calls import OperatorReference, UnreadFile
from schemacheck.readers.python.call_sites.leads import Leads
from schemacheck.readers.python.call_sites.reader import read_calls
from schemacheck.readers.python.files.project import Project
from schemacheck.readers.python.files.text import TextCache
from schemacheck.readers.reading import Request
from schemacheck.trees.cache import Cache
from tests.support.memory_tree import MemoryTree


def read(files, selected=None, cache=None, **options):
    files = {path: text if isinstance(text, bytes) else textwrap.dedent(text) for path, text in files.items()}
    selected = selected or list(files)
    request = Request(MemoryTree(files), selected, cache=cache or Cache())
    return read_calls(Project(request, TextCache()), selected, **options)


def calls(source):
    return read({"a.py": "import torch\n" + textwrap.dedent(source)})


def named(uses):
    """A call that may reach something else has a `?`."""
    return [use.op + ("?" if use.doubt else "") for use in uses]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("torch.ops.m.f(x)", ["m::f"]),
        ("torch.ops.m.f.out(x)", ["m::f.out"]),
        ("torch.ops.m.f.default(x)", ["m::f"]),
        ("torch.ops.m.__and__.Tensor(x)", ["m::__and__.Tensor"]),
        ("torch.ops.m.f(torch.ops.m.g(x))", ["m::f", "m::g"]),
        ("torch.ops.m.f(x).sum()", ["m::f"]),
        ("y = (torch.ops.m\n  .f(x))", ["m::f"]),
        ("y = (torch\n  .ops\n  .m.f(x))", ["m::f"]),
        ("y = (torch.\n  ops.\n  m.f(x))", ["m::f"]),
        ("y = torch \\\n  .ops.m \\\n  .f(x)", ["m::f"]),
        ("y = (torch  # Why.\n  .ops.m\n  # Why.\n  .f(x))", ["m::f"]),
        ("y = f'{torch.ops.m.f(x)}'", ["m::f"]),
        ("y = [torch.ops.m.f(x) for x in torch.ops.m.g(z)]", ["m::g", "m::f"]),
        ("y = {k: torch.ops.m.f(x)}", ["m::f"]),
        ("y[torch.ops.m.f(x)] = 1", ["m::f"]),
        ("torch.ops.m.f(x).data = 1", ["m::f"]),
        ("def f(y=torch.ops.m.f(x)): pass", ["m::f"]),
        ("@wrap(torch.ops.m.f(x))\ndef f(): pass", ["m::f"]),
        ("async def f():\n  async with a as b:\n    return await torch.ops.m.f(x)", ["m::f"]),
        ("class A:\n  def f(self):\n    assert torch.ops.m.f(x)", ["m::f"]),
        ("match x:\n  case 1 if torch.ops.m.g(x):\n    torch.ops.m.f(x)", ["m::g", "m::f"]),
        ("from torch import ops\nops.m.f(x)", ["m::f"]),
        ("from torch import (\n  nn,\n  ops as o,\n)\no.m.f(x)", ["m::f"]),
        ("from torch._ops import ops\nops.m.f(x)", ["m::f"]),
        ("m = torch._ops.ops.m\nm.f(x)", ["m::f"]),
        ("from torch.ops import m\nm.f(x)", ["m::f"]),
        ("import torch.ops as o\no.m.f(x)", ["m::f"]),
        ("import torch as t\nt.ops.m.f(x)", ["m::f"]),
        ("import pytest\ntorch = pytest.importorskip('torch')\ntorch.ops.m.f(x)", ["m::f"]),
        ("m = torch.ops.m\nf = m.f\nout = f.out\ndef g(): out(x)", ["m::f.out"]),
        ("f: Op = torch.ops.m.f\nf(x)", ["m::f"]),
        ("f = (\n    torch.ops.m.f.out\n)\nf(x)", ["m::f.out"]),
        ("f = g = torch.ops.m.f\nf(x)\ng(x)", ["m::f", "m::f"]),
        ("f, g = torch.ops.m.f, torch.ops.m.g\nf(x)\ng(x)", ["m::f", "m::g"]),
        ("if (f := torch.ops.m.f):\n  f(x)", ["m::f"]),
        ("getattr(torch.ops.m, 'from')(x)", ["m::from"]),
        ("f = getattr(torch.ops.m, 'f').out\nf(x)", ["m::f.out"]),
        ("(torch.ops.m.f if a else torch.ops.m.g)(x)", ["m::f?", "m::g?"]),
        ("(torch.ops.m if a else torch.ops.n).f(x)", ["m::f?", "n::f?"]),
        ("f = custom or torch.ops.m.f\nf(x)", ["m::f?"]),
        ("f = torch.ops.m.g and torch.ops.m.f\nf(x)", ["m::f"]),
        ("(f := torch.ops.m.f)(x)\nf(x)", ["m::f", "m::f"]),
        ("torch.compile(torch.ops.m.f.out)(x)", ["m::f.out"]),
        ("f = torch._dynamo.disallow_in_graph(torch.ops.m.f.default)\nf(x)", ["m::f"]),
        ("torch.compiler.allow_in_graph(torch.ops.m.f).out(x)", ["m::f.out"]),
        ("from torch import compile\ncompile(torch.ops.m.f)(x)", ["m::f"]),
        ("f = torch.ops.m.f\nif fast:\n  f = torch.compile(f)\nf(x)", ["m::f"]),
    ],
)
def test_a_call_is_found(source, expected):
    assert named(calls(source)) == expected


@pytest.mark.parametrize(
    "source",
    [
        "node.target == torch.ops.m.f.default",
        "'torch.ops.m.f(x)'  # torch.ops.m.f(x)",
        "torch.ops.load_library('x.so')",
        "torch.ops.higher_order.cond(a, b, c)",
        "torch.ops.m.f.overloads()",
        "torch.ops.m.f.default.py_impl(key)",
        "y = torch.ops.m.f\nother.y(x)",
        "other.compile(torch.ops.m.f)(x)",
        "compile(torch.ops.m.f)(x)",
        "implements(torch.ops.m.f)(function)",
        "f = torch.compile(torch.ops.m.f)\nf.get_compiler_config()",
        "from elsewhere import ops\nops.m.f(x)",
        "def f(torch): torch.ops.m.f(x)",
        "if False:\n  torch.ops.m.f(x)",
        "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n  torch.ops.m.f(x)",
    ],
)
def test_what_is_no_call_to_an_operator(source):
    assert calls(source) == []


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("def g(f): f(x)", []),
        ("def g(*f): f(x)", []),
        ("g = lambda f: f(x)", []),
        ("[f(x) for f in fs]", []),
        ("[f for f in fs]\nf(x)", ["m::f"]),
        ("def g():\n  for f in fs:\n    f(x)", []),
        ("def g():\n  with a as f:\n    f(x)", []),
        ("def g():\n  from other import f\n  f(x)", []),
        ("def g():\n  def f(): pass\n  f(x)", []),
        ("def g():\n  f = other\n  def h(): f(x)", []),
        ("match y:\n  case [f]:\n    f(x)", []),
        ("class A:\n  f = other\n  def g(self): f(x)", ["m::f"]),
        ("class A:\n  f = f.out\n  f(x)", ["m::f.out"]),
        ("f = wrap(f)\nf(x)", []),
        ("f(x)\nf = torch.ops.m.g\nf(x)", ["m::f", "m::g"]),
        ("f = f.out\nf(x)", ["m::f.out"]),
        ("if a:\n  f = torch.ops.m.g\n  f(x)", ["m::g"]),
        ("if a:\n  f = torch.ops.m.g\nf(x)", ["m::f?", "m::g?"]),
        ("if a:\n  f = other\nf(x)", ["m::f?"]),
        ("if a:\n  f = None\nf(x)", ["m::f"]),
        ("g = f if a else other\ng(x)", ["m::f?"]),
        ("for i in r:\n  f(x)\n  f = other", ["m::f?"]),
        ("for i in r:\n  f = torch.ops.m.g\n  f(x)\n  f = other", ["m::g"]),
        ("def g(): f(x)\nf = other", ["m::f?"]),
        ("def g():\n  global f\n  f = other\nf(x)", ["m::f?"]),
        ("def g():\n  h = f\n  def i():\n    nonlocal h\n    h = other\n  h(x)", ["m::f?"]),
        ("class A:\n  def __init__(self): self.op = f\n  def g(self): self.op(x)", ["m::f?"]),
    ],
)
def test_names_follow_pythons_scopes(source, expected):
    assert named(calls("f = torch.ops.m.f\n" + source)) == expected


@pytest.mark.parametrize(
    "source",
    [
        "from pkg.names import f\nf(x)",
        "from pkg.names import (\n  other,  # (why)\n  f as g,\n)\ng(x)",
        "from .names import space\nspace.f(x)",
        "from .names import ops\nops.m.f(x)",
        "from . import names\nnames.f(x)",
        "from . import f\nf(x)",
        "from pkg import f\nf(x)",
        "from pkg.names import *\nf(x)",
        "from pkg.again import g\ng(x)",
        "from pkg.starred import f\nf(x)",
        "import pkg.names\npkg.names.f(x)",
        "import pkg.names as n\nn.space.f(x)",
        "import pkg\npkg.f(x)",
        "import pkg as p\np.names.space.f(x)",
        "from . import names as n\ng = n.f\ng(x)",
        "def run():\n  from pkg.names import f\n  return f(x)",
    ],
)
def test_a_name_is_followed_into_files_that_are_not_selected(source):
    files = {
        "pkg/__init__.py": "from .names import f",
        "pkg/names.py": "from torch import ops\nspace = ops.m\nf = space.f",
        "pkg/again.py": "from .names import f as g",
        "pkg/starred.py": "from .names import *",
        "pkg/use.py": source,
    }
    assert named(read(files, ["pkg/use.py"])) == ["m::f"]


@pytest.mark.parametrize(
    "source",
    [
        "import pkg\npkg.deep.names.f(x)",
        "import pkg.api\npkg.deep.names.f(x)",
        "from pkg import deep\ndeep.names.f(x)",
        "import pkg.deep as d\nd.names.f(x)",
    ],
)
def test_a_module_is_in_its_package_whoever_imported_it(source):
    files = {
        "pkg/__init__.py": "from . import api",
        "pkg/api.py": "from .deep import names",
        "pkg/deep/__init__.py": "",
        "pkg/deep/names.py": "import torch\nf = torch.ops.m.f",
        "use.py": source,
    }
    assert named(read(files, ["use.py"])) == ["m::f"]


def test_a_name_of_another_module_is_not_taken_for_the_operator():
    files = {
        "a/names.py": "import torch\nf = torch.ops.m.f",
        "b/names.py": "def f(): pass",
        "use.py": "import a.names\nfrom b.names import f\nf(x)",
    }
    assert read(files) == []


def test_a_compiled_operator_of_another_file_has_no_overloads():
    files = {
        "names.py": "import torch\nf = torch.compile(torch.ops.m.f)",
        "use.py": "from names import f\nf.get_compiler_config()\nf(x)",
    }
    assert named(read(files)) == ["m::f"]


def test_a_circle_of_imports_ends():
    files = {
        "a.py": "import torch\nfrom b import *\nf = torch.ops.m.f\nfrom b import f",
        "b.py": "from a import *\nfrom a import f\nf(x)",
    }
    assert named(read(files)) == ["m::f?"]


@pytest.mark.parametrize(
    ("source", "may_be_missing"),
    [
        ("if hasattr(torch.ops.m, 'f'):\n  CALL", True),
        ("if ready and hasattr(torch.ops.m, 'f'):\n  CALL", True),
        ("y = CALL if hasattr(torch.ops.m, 'f') else None", True),
        ("hasattr(torch.ops.m, 'f') and CALL", True),
        ("def g():\n  if not hasattr(torch.ops.m, 'f'):\n    return\n  CALL", True),
        ("HAS = hasattr(torch.ops.m, 'f')\ndef g():\n  if HAS:\n    CALL", True),
        ("def has():\n  return hasattr(torch.ops.m, 'f')\ndef g():\n  if has():\n    CALL", True),
        ("def g():\n  m = torch.ops.m\n  if hasattr(m, 'f'):\n    CALL", True),
        ("@unittest.skipIf(not hasattr(torch.ops.m, 'f'), '')\ndef test():\n  CALL", True),
        ("if hasattr(torch.ops.m, 'newer'):\n  pass\nelse:\n  CALL", True),
        ("try:\n  CALL\nexcept AttributeError:\n  pass", True),
        ("try:\n  f = torch.ops.m.f\nexcept Exception:\n  f = None\nf(x)", True),
        ("f = getattr(torch.ops.m, 'f', None)\nf(x)", True),
        ("f = getattr(torch.ops.m, 'f', None) or other\nf(x)", True),
        ("f = hasattr(torch.ops.m, 'f') and torch.ops.m.f\nf(x)", True),
        ("(torch.ops.m.f if hasattr(torch.ops.m, 'f') else other)(x)", True),
        ("(custom or torch.ops.m.f)(x)", False),
        ("with contextlib.suppress(AttributeError):\n  CALL", True),
        ("has = hasattr\nif has(torch.ops.m, 'f'):\n  CALL", True),
        ("has = hasattr # short\nif has(torch.ops.m, 'f'):\n  CALL", True),
        ("from builtins import hasattr as has\nif has(torch.ops.m, 'f'):\n  CALL", True),
        ("make(dir=path)\nif 'f' in dir (torch.ops.m):\n  CALL", True),
        ("if hasattr(torch.ops.m, 'other'):\n  CALL", False),
        ("if ready and hasattr(torch.ops, 'm'):\n  CALL", False),
        ("if hasattr(x, 'f'):\n  CALL", False),
        ("if hasattr(torch.ops.m, 'f'):\n  pass\nCALL", False),
        ("try:\n  CALL\nexcept ImportError:\n  pass", False),
        ("try:\n  CALL\nfinally:\n  pass", False),
        ("try:\n  def g(): CALL\nexcept AttributeError:\n  pass", False),
    ],
)
def test_guards(source, may_be_missing):
    (call,) = calls(source.replace("CALL", "torch.ops.m.f(x)"))
    assert (call.may_be_missing, call.unchecked) == (may_be_missing, None)


@pytest.mark.parametrize(
    ("source", "is_tested"),
    [
        ("if torch.__version__ >= '2.4':\n  CALL", True),
        ("if torch.__version__ >= '2.4':\n  pass\nelse:\n  CALL", True),
        ("NEW = Version(torch.__version__) > OLD\ndef g():\n  if NEW:\n    CALL", True),
        ("def g():\n  if not torch_version_at_least('2.4'):\n    raise Error\n  CALL", True),
        ("@pytest.mark.skipif(not TORCH_VERSION_AT_LEAST_2_5, reason='')\ndef test():\n  CALL", True),
        ("if IS_TORCH_2_PLUS or TORCH2:\n  CALL", True),
        ("if torch_v2:\n  CALL", True),
        ("if HAS_PYTORCH3D:\n  CALL", False),
        ("if mode == 'torch_2d3d':\n  CALL", False),
        ("if torch.version.hip:\n  CALL", False),
        ("if numpy.__version__ > '2':\n  CALL", False),
    ],
)
def test_tests_of_torchs_version(source, is_tested):
    (call,) = calls(source.replace("CALL", "torch.ops.aten.f(x)"))
    assert call.under_version_test == is_tested


@pytest.mark.parametrize(
    ("source", "is_judged"),
    [
        ("with pytest.raises(RuntimeError):\n  CALL", False),
        ("from pytest import raises as fails\nwith fails(RuntimeError):\n  CALL", False),
        ("with a, self.assertRaisesRegex(RuntimeError, 'x'):\n  CALL", False),
        ("self.assertRaises(RuntimeError, lambda: CALL)", False),
        ("@unittest.expectedFailure\ndef test():\n  CALL", False),
        ("try:\n  CALL\n  assert False\nexcept RuntimeError:\n  pass", False),
        ("def test():\n  try:\n    CALL\n  except Exception:\n    raised = True", False),
        ("def test():\n  def run(): CALL\n  with pytest.raises(Error):\n    run()", False),
        ("def test():\n  with pytest.raises(Error):\n    pass\n  CALL", True),
        ("def test():\n  try:\n    CALL\n  except Exception:\n    self.fail()", True),
        ("def run():\n  try:\n    CALL\n  except Exception:\n    y = None", True),
    ],
)
def test_a_call_that_is_expected_to_raise(source, is_judged):
    (call,) = calls(source.replace("CALL", "torch.ops.m.f(x)"))
    assert (call.unchecked is None and call.doubt is None) == is_judged


def test_the_fallback_for_an_operator_that_was_looked_for_may_be_missing_too():
    found = calls("(getattr(torch.ops.m, 'new', None) or torch.ops.m.old)(x)")
    assert [(call.op, call.may_be_missing) for call in found] == [("m::new", True), ("m::old", True)]


def test_a_call_keeps_the_condition_of_its_build_and_not_of_local_values():
    (call,) = calls("def g(x):\n  if not torch.version.hip:\n    if x.dim():\n      torch.ops.m.f(x)")
    assert str(call.condition) == "not torch.version.hip"


def test_a_computed_name_is_found_and_unchecked():
    (call,) = calls("getattr(torch.ops.m, name)(x)")
    assert (call.op, call.unchecked) == ("", "the operator's name is computed")


def test_the_arguments_and_the_text():
    (call,) = calls("\ny = torch.ops.m.f(\n  x,\n  -1, [2.5, n],\n  *rest, z,\n  k='a',\n  **more,\n)")
    assert (call.location.line, call.text) == (3, "torch.ops.m.f(x, -1, [2.5, n], *rest, z, k='a', **more)")
    assert [value.kind for value in call.arguments.positional] == ["unknown", "int", "[]"]
    assert [(name, value.code) for name, value in call.arguments.keywords] == [("k", '"a"')]
    assert call.arguments.has_star_args and call.arguments.has_star_kwargs
    assert call.arguments.count_after_star_args == 1


def test_lines_are_right_after_functions_that_are_not_parsed():
    source = '''
        def skipped(
            a,
        ):
            """One.

            Two.
            """
        # a comment at the margin
            return a

        def margin():
            return """
        def not_a_function():
            text
        """, (1,
        2)

        class A:
            def skipped(self): pass
            def run(self):
                torch.ops.m.f(x)
    '''
    assert [call.location.line for call in calls(source)] == [23]


@pytest.mark.parametrize(
    "source", ["def f(:\n  torch.ops.m.f(x)", "torch.ops.m.f(x)\0", "torch.ops.m.f(" + "-" * 5000 + "x)"]
)
def test_a_file_with_calls_that_cannot_be_read_is_listed(source):
    (use,) = calls(source)
    assert isinstance(use, UnreadFile)


def test_a_broken_file_with_no_calls_is_not_listed():
    assert calls("def f(:\n  torch.ops.m.f") == []


def test_bytes_that_are_not_utf8_do_not_hide_a_call():
    (call,) = read({"a.py": b"import torch\ns = '\xe9'; torch.ops.m.f(x, 'caf\xe9')"})
    assert call.text == "torch.ops.m.f(x, 'caf\xe9')"


def test_a_long_sum_is_read():
    assert len(calls("y = " + " + ".join(["torch.ops.m.f(x)"] * 600))) == 600


NAMES = "import torch\nop = torch.ops.m.f"


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({"lib/names.py": NAMES.replace("m.f", "m.g")}, ["m::g"]),
        ({"lib/names.py": "def op(x): ..."}, []),
        ({"lib/names.py": "from more import op", "lib/more.py": NAMES.replace("m.f", "m.h")}, ["m::h"]),
        ({"app/names.py": "def op(x): ..."}, []),
        ({"app/use.py": "from names import op\nop.out(x)"}, ["m::f.out"]),
        ({"lib/names.py": NAMES + "\nlater = torch.ops.m.g"}, ["m::f", "m::g"]),
    ],
    ids=["alias changed", "alias gone", "alias moved", "module shadowed", "call changed", "alias added"],
)
def test_the_cache_gives_what_a_fresh_run_does(edit, expected):
    files = {"lib/names.py": NAMES, "app/use.py": "from names import op, later\nop(x)\nlater(x)"}
    cache = Cache()
    assert named(read(files, cache=cache)) == ["m::f"]
    assert named(read(files | edit, cache=cache)) == named(read(files | edit)) == expected
    assert read(files, cache=cache) == read(files)


def test_a_file_that_is_in_the_cache_is_not_read(monkeypatch):
    files, cache = {"__init__.py": "", "a.py": NAMES + "\nop(x)", "b.py": "import os"}, Cache()
    expected = read(files, cache=cache)
    monkeypatch.setattr(Project, "text", None)
    assert read(files, cache=cache) == expected


def test_a_function_hides_what_a_star_import_gave():
    files = {"names.py": NAMES, "mine.py": "from names import *\ndef op(): ...", "use.py": "from mine import op\nop()"}
    assert read(files) == []


def test_a_lead_spreads_only_to_the_names_that_import_it():
    files = {
        "pkg/__init__.py": "from . import names, other",
        "pkg/names.py": "import torch\nf: Callable | None = torch.ops.m.f",
        "pkg/other/__init__.py": "import pkg\n'''\nimport .\n'''\ny = thing.f\nz = pkg.names.f",
    }
    leads = Leads(Project(Request(MemoryTree(files), list(files)), TextCache()), Cache().shelf("leads"))
    assert leads.offered == {"pkg/names.py": {"f"}, "pkg/other/__init__.py": {"z"}}


def test_a_function_whose_name_only_starts_like_an_alias_does_not_hide_it():
    assert named(calls("f = torch.ops.m.f\ndef fé(): pass\nf(x)")) == ["m::f"]


LONG_LIST = "".join(f"    argument_{n},\n" for n in range(60))


@pytest.mark.parametrize(
    "assignment",
    [
        f"f = choose(\n{LONG_LIST}) if old else torch.ops.m.f",
        f"f = (\n  choose(\n{LONG_LIST} k=1)\n  if old  # Why:\n  else torch.ops.m.f\n)",
        f"(\n{LONG_LIST} f\n) = (\n{LONG_LIST} torch.ops.m.f\n)",
        f"f = (\n  None if text == '''\ndef g(\n{LONG_LIST}''' else\n  torch.ops.m.f\n)",
        "f = (\n" + "  # A remark (or two.\n" * 1000 + "  torch.ops.m.f\n)",
        f"f = (\n  # As in: def g(x,\n  None if old(\n{LONG_LIST}) else torch.ops.m.f\n)",
        f"code, f = (\n  '''{LONG_LIST}  return x;\n''',\n  torch.ops.m.f,\n)",
        "text, f = (\n  '''Scales\n  with a factor.''',\n  torch.ops.m.f,\n)",
    ],
    ids=[
        "after a call",
        "in brackets",
        "unpacked",
        "def in a string",
        "after comments",
        "def in a comment",
        "return",
        "with",
    ],
)
@pytest.mark.parametrize("place", ["{}\nf(x)", "def h(x):\n  y = [1]\n  {}\n  f(x)"], ids=["module", "function"])
def test_an_alias_is_found_far_from_the_start_of_its_assignment(place, assignment):
    assert [use.op for use in calls(place.format(assignment))] == ["m::f"]


@pytest.mark.parametrize("table", ["[\n%s]", "{\n%s}", "make(\n%s)", "(\n%s)"])
def test_a_long_table_of_operators_is_no_lead(table):
    files = {"a.py": "import torch\nTABLE = " + table % ("  torch.ops.m.f,\n" * 100)}
    leads = Leads(Project(Request(MemoryTree(files), list(files)), TextCache()), Cache().shelf("leads"))
    assert leads.offered == {}


def test_many_aliases_in_one_file_are_each_followed():
    uses = calls("".join(f"f{n} = torch.ops.m.f{n}\nf{n}(x)\n" for n in range(150)))
    assert named(uses) == [f"m::f{n}" for n in range(150)]


def test_a_name_with_too_many_values_to_follow_is_still_counted():
    source = "".join(f"if a{n}:\n  f = torch.ops.m.f\n" for n in range(100))
    assert named(calls(source + "f(x)")) == ["m::f?"]


def test_a_long_chain_of_elif_is_read():
    arms = "".join(f"  elif k == {n}: torch.ops.m.f(x)\n" for n in range(400))
    assert len(calls("def g(k):\n  if k is None: pass\n" + arms)) == 400


def test_a_file_that_another_reader_has_parsed_is_not_parsed_again(monkeypatch):
    files = {"a.py": "import torch\ndef ready(): return has_f\nif ready(): torch.ops.m.f(x)"}
    expected = read(files)
    project = Project(Request(MemoryTree(files), ["a.py"]), TextCache())
    assert project.text("a.py").syntax
    monkeypatch.setattr("ast.parse", None)
    found = read_calls(project, ["a.py"])
    monkeypatch.undo()
    assert found == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("table = {torch.ops.m.f.out: 1}", ["m::f.out"]),
        ("m = torch.ops.m\ndef g(node): return node.target == m.f.default", ["m::f"]),
        ("m = torch.ops.m\n@register(m.f, [m.g])\ndef h(): ...", ["m::f", "m::g"]),
        ("y = torch.ops.m.f.out._schema.name, torch.ops.m.g.__name__", ["m::f.out", "m::g"]),
        ("torch.ops.m.f(torch.ops.m.g)", ["m::g"]),
        ("if hasattr(torch.ops.m, 'f'):\n  y = torch.ops.m.f", ["m::f, guarded"]),
        ("torch.ops.m.f = other", []),
        ("op = torch.ops.m.f if a else other\ny = op.shape", ["m::f"]),
        ("y = torch.ops.m, torch.ops.higher_order.cond, torch.ops.m.f(x).shape", []),
    ],
)
def test_references_are_found_only_on_request(source, expected):
    files, cache = {"a.py": "import torch\n" + source}, Cache()
    assert not any(isinstance(use, OperatorReference) for use in read(files, cache=cache))
    references = [use for use in read(files, cache=cache, with_references=True) if isinstance(use, OperatorReference)]
    assert [use.op + (", guarded" if use.may_be_missing else "") for use in references] == expected
