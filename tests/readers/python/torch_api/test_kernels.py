"""Each way to register a Python kernel, and the functions whose signature is not certain."""

import pytest

from schemacheck.library.uses.calls import UnreadFile
from schemacheck.library.uses.python_kernels import Passing, PythonKernel
from schemacheck.library.wrappers import Wrapper
from tests.readers.python.reading import read_code

F = "def f(x, k=1): ...\n"
OP = "@torch.library.custom_op('m::a', mutates_args=())\ndef a(x: Tensor) -> Tensor: ...\n"
FAKE = "@torch.library.register_fake('m::a')\n"
HAS_KERNEL = "torch._C._dispatch_has_kernel_for_dispatch_key"
_MARKS = {Passing.EXTRA_POSITIONALS: "*", Passing.EXTRA_KEYWORDS: "**", Passing.KEYWORD_ONLY: "!"}


def kernels(code, others=None, **options):
    return [use for use in read_code(code, others, **options).uses if isinstance(use, PythonKernel)]


def signature(kernel):
    return " ".join(_MARKS.get(one.passing, "") + one.name + "=" * one.has_default for one in kernel.parameters)


REGISTRATIONS = {
    "register_fake": (FAKE + F, "m::a", "fake"),
    "register_fake, called": (F + "torch.library.register_fake('m::a.out', f, lib=lib)", "m::a.out", "fake"),
    "impl_abstract": ("from torch.library import impl_abstract as ia\n@ia('m::a')\n" + F, "m::a", "fake"),
    "impl": ("@torch.library.impl('m::a', 'cpu')\n" + F, "m::a", "cpu"),
    "impl, called": (F + "torch.library.impl('m::a', ['cpu', 'cuda'], f)", "m::a", ""),
    "impl with a library": ("from torch.library import impl\n@impl(lib, 'a', 'CUDA')\n" + F, "m::a", "CUDA"),
    "impl, aliased": ("from torch.library import impl as add\n@add(lib, 'a')\n" + F, "m::a", ""),
    "Library.impl": (F + "lib.impl('a', f, 'Meta')", "m::a", "Meta"),
    "another namespace": (F + "lib.impl('aten::relu', f, dispatch_key='CPU')", "aten::relu", "CPU"),
    "one of torch.ops": (F + "aten = torch.ops.aten\nlib.impl(aten.relu.default, f)", "aten::relu", ""),
    "what define returns": (F + "lib.impl(lib.define('a(Tensor x) -> Tensor'), f)", "m::a", ""),
    "_register_fake": (F + "lib._register_fake('a', f)", "m::a", "fake"),
    "register_kernel": ("@torch.library.register_kernel('m::a', 'cuda')\n" + F, "m::a", "cuda"),
    "a custom_op's fake": (OP + "@a.register_fake\n" + F, "m::a", "fake"),
    "a custom_op's kernel": (OP + "@a.register_kernel('cuda')\n" + F, "m::a", "cuda"),
    "a custom_op as the name": (OP + "@torch.library.register_fake(a)\n" + F, "m::a", "fake"),
    "a custom_op with a schema": (
        "@torch.library.custom_op('m::a', mutates_args=(), schema='() -> ()')\n" + F,
        "m::a",
        "",
    ),
    "the old define": ("@torch.library.define(lib, 'a(Tensor x) -> Tensor')\n" + F, "m::a", ""),
    "a library from outside": (F + "from outside import my_lib\nmy_lib.impl('m::a', f, 'CPU')", "m::a", "CPU"),
    "a name from the generator's parser": (
        F + "from torchgen.model import FunctionSchema as S\nlib.impl(S.parse('a() -> ()').name.name.base, f)",
        "m::a",
        "",
    ),
    "in a function": (F + "def setup():\n  lib.impl('a', f)\nsetup()", "m::a", ""),
    "either function": (
        "from torch import library as l\nr = l.register_fake if new else l.impl_abstract\n@r('m::a')\n" + F,
        "m::a",
        "fake",
    ),
}


@pytest.mark.parametrize(("code", "op", "key"), REGISTRATIONS.values(), ids=REGISTRATIONS)
def test_registrations(code, op, key):
    (kernel,) = kernels(code)
    assert (kernel.op, kernel.key, signature(kernel), kernel.unchecked, kernel.doubt) == (op, key, "x k=", None, None)
    assert str(kernel.condition) == "always"


@pytest.mark.parametrize(
    "code",
    [
        "class A:\n  def run(self, x):\n    return self.impl(x, 'a')",
        "def impl(a, b): ...\nimpl('m::a', len)",
        "lib.impl('a', torch.library.fallthrough_kernel, 'CPU')",
        "if typing.TYPE_CHECKING:\n  lib.impl('a', lambda x: x)",
        OP,
    ],
)
def test_look_alikes(code):
    assert kernels(code) == []


def test_a_kernel_is_placed_at_the_call_of_the_wrapper_and_at_its_own_def():
    others = {
        "util.py": "import torch\ndef meta(name):\n  return torch.library.register_fake(f'm::{name}')",
        "impls.py": "\n" + F,
    }
    (kernel,) = kernels("from util import meta\nfrom impls import f\nmeta('a')(f)", others)
    assert (kernel.op, str(kernel.location), str(kernel.function_at)) == ("m::a", "ops.py:6", "impls.py:2")


def test_a_wrapper_that_only_registers_kernels_hides_no_declaration():
    code = "import outside\ndef meta(name, f):\n  lib.impl(name, f)\noutside.run(meta)\nmeta('a', lambda x: x)"
    assert read_code(code).gaps == []


def test_a_custom_op_of_another_file():
    (kernel,) = kernels(OP, {"fakes.py": "from ops import a\n@a.register_fake\n" + F})
    assert (kernel.op, kernel.location.path) == ("m::a", "fakes.py")


def test_a_configured_wrapper_gives_its_fake():
    code = F + "from outside import add\nadd('a', f, [], fake_impl=f)\nadd('b', f, [])"
    found = kernels(code, wrappers=[Wrapper("add", namespace="m", fake="fake_impl")])
    assert [(one.op, one.key, signature(one)) for one in found] == [("m::a", "fake", "x k=")]


FORWARDING = "def log(f):\n  @functools.wraps(f)\n  def g(*a, **k):\n    return f(%s)\n  return g\n"
RELAY = FAKE + "def relay(*a, **k):\n  %s\n"
# A kernel that passes the call to `fake` if there is one, and otherwise to `real`.
EITHER = """
def add(real, fake=None):
  def relay(*a, **k):
    if fake is not None:
      if is_pair():
        return 0, fake(*a, **k)
      else:
        return fake(*a, **k)
    return real(*a, **k)
  torch.library.register_fake('m::a', relay)
def g(y): ...
"""
SIGNATURES = {
    "every kind": (FAKE + "def f(a, /, b=1, *c, d, e=1, **g): ...", "a b= *c !d !e= **g"),
    "a bound method": ("class C:\n  def f(self, x): ...\nlib.impl('a', C().f)", "x"),
    "a static method": ("class C:\n  @staticmethod\n  def f(x): ...\nlib.impl('a', C.f)", "x"),
    "partial, by place": (F + "lib.impl('a', functools.partial(f, 1))", "k="),
    "partial, by name": ("def f(x, mode, k): ...\nlib.impl('a', functools.partial(f, mode=1))", "x !mode= !k"),
    "no_grad": (FAKE + "@torch.no_grad()\n" + F, "x k="),
    "a decorator that returns it": ("def note(f): return f\n" + FAKE + "@note\n" + F, "x k="),
    "a decorator that forwards": (FORWARDING % "*a, **k" + FAKE + "@log\n" + F, "x k="),
    "forwarding to a global": (F + RELAY % "return f(*a, **k)", "x k="),
    "forwarding from a lambda": (F + "lib.impl('a', lambda *a, **k: f(*a, **k))", "x k="),
    "forwarding to an option": (EITHER + F + "add(g, fake=f)", "x k="),
    "forwarding without that option": (EITHER + "add(g)", "y"),
    "taking anything": (RELAY % "return a[0]", "*a **k"),
    "a decorator that adapts": ("def adapt(f): return lambda y: f(y, 2)\n" + FAKE + "@adapt\n" + F, "y"),
    "an unknown decorator outside": ("@outside\n" + FAKE + F, "x k="),
}


@pytest.mark.parametrize(("code", "expected"), SIGNATURES.values(), ids=SIGNATURES)
def test_signatures(code, expected):
    (kernel,) = kernels(code)
    assert (signature(kernel), kernel.unchecked) == (expected, None)


UNCHECKED = {
    "an unknown decorator": ("from outside import adapt\n" + FAKE + "@adapt\n" + F, "decorator"),
    "a decorator that adds an argument": (FORWARDING % "1, *a, **k" + FAKE + "@log\n" + F, "decorator"),
    "forwarding to the unknown": ("from outside import f\n" + RELAY % "return f(*a, **k)", "not known"),
    "forwarding with a change": (F + RELAY % "k.pop('fast'); return f(*a, **k)", "passes `*args` on"),
    "forwarding with more": (F + RELAY % "return f(1, *a, **k)", "passes `*args` on"),
    "forwarding to a local": (F + RELAY % "from outside import f; return f(*a, **k)", "passes `*args` on"),
    "forwarding by a global flag": (
        F + "def g(y): ...\nFAST = True\n" + RELAY % "if FAST: return f(*a, **k)\n  return g(*a, **k)",
        "passes `*args` on",
    ),
    "forwarding to an attribute": ("class C:\n  def f(x): ...\n" + RELAY % "return C.f(*a, **k)", "passes `*args` on"),
    "forwarding to what is defined again": (F + RELAY % "return f(*a, **k)" + "def f(y): ...", "passes `*args` on"),
    "forwarding to what a function sets": (
        F + "def load():\n  global f\n  f = g\n" + RELAY % "return f(*a, **k)",
        "passes `*args` on",
    ),
    "forwarding that may fail": (F + RELAY % "with suppress(TypeError): return f(*a, **k)", "passes `*args` on"),
    "forwarding by an option that is set later": (
        EITHER.replace("  torch.", "  def set(to):\n    nonlocal fake\n    fake = to\n  torch.") + "add(g)",
        "passes `*args` on",
    ),
    "forwarding by a list that is filled later": (
        EITHER.replace("fake is not None", "hooks").replace("fake=None", "fake, hooks") + F + "add(g, f, [])",
        "passes `*args` on",
    ),
    "forwarding to itself": ("def f(*a, **k): return f(*a, **k)\nlib.impl('a', f)", "not known"),
    "an unknown function": ("import outside\nlib.impl('a', outside.f)", "function is not known"),
    "an unknown name": (F + "lib.impl(os.environ['OP'], f)", "operator is not known"),
    "a wrapper with no caller": ("def add(name, f):\n  lib.impl(name, f)", "no call"),
    "with_keyset in doubt": (F + "lib.impl('a', f, with_keyset=flag)", "dispatch keys"),
    "one of two": (F + "lib.impl('a', os.environ.get('X') and f or (lambda: 0))", "which of several"),
}


@pytest.mark.parametrize(("code", "reason"), UNCHECKED.values(), ids=UNCHECKED)
def test_what_cannot_be_followed_is_unchecked(code, reason):
    (kernel,) = kernels(code)
    assert reason in kernel.unchecked


def test_with_keyset():
    assert kernels(F + "lib.impl('a', f, 'Autograd', with_keyset=True)")[0].takes_keyset


@pytest.mark.parametrize(
    ("body", "lengths"),
    [
        ("if x:\n    return x, x\n  return x, x, x", (2, 3)),
        ("def inner(): return 1\n  return x, x", (2,)),
        ("if x:\n    return x\n  return x, x", ()),
        ("return x, *x", ()),
    ],
)
def test_returned_tuples(body, lengths):
    assert kernels(f"{FAKE}def f(x):\n  {body}")[0].returned_lengths == lengths


@pytest.mark.parametrize(
    ("body", "lengths"),
    [
        ("return f(*a, **k)", (3,)),
        ("return f(*a, **k)[0]", ()),
        ("return f(*a, **k), None", (2,)),
        ("return outside(*a, **k), None", (2,)),
    ],
)
def test_the_tuples_of_a_kernel_that_forwards(body, lengths):
    (kernel,) = kernels("def f(x): return x, x, x\n" + RELAY % body)
    assert (kernel.returned_lengths, kernel.unchecked) == (lengths, None)


def test_a_function_in_each_arm_has_that_arms_condition():
    found = kernels("if torch.version.hip:\n  def f(x): ...\nelse:\n  def f(y): ...\nlib.impl('a', f)")
    assert {signature(one): str(one.condition) for one in found} == {
        "x": "torch.version.hip",
        "y": "not torch.version.hip",
    }


@pytest.mark.parametrize(
    ("code", "may_be_missing", "under_version_test"),
    [
        ("if hasattr(torch.ops.m, 'a'):\n  lib.impl('a', f)", True, False),
        ("try:\n  lib.impl('a', f)\nexcept RuntimeError:\n  pass", True, False),
        ("try:\n  lib.impl('a', f)\nexcept ImportError:\n  pass", False, False),
        ("if torch.__version__ >= '2.9':\n  lib.impl('a', f)", False, True),
        (f"if not {HAS_KERNEL}('m::a', 'CPU'):\n  lib.impl('a', f)", False, False),
        (f"def go():\n  for key in 'ab':\n    if {HAS_KERNEL}('m::a', key): return\n  lib.impl('a', f)", False, False),
    ],
)
def test_guards(code, may_be_missing, under_version_test):
    (kernel,) = kernels(F + code)
    assert (kernel.may_be_missing, kernel.under_version_test) == (may_be_missing, under_version_test)


def test_a_kernel_that_gives_way_to_another_is_in_doubt():
    guarded = F + "if not torch._C._dispatch_has_kernel_for_dispatch_key('m::a', 'CPU'):\n  lib.impl('a', f, 'CPU')"
    assert kernels(guarded)[0].doubt is None
    first, second = kernels("lib.impl('a', lambda x: x, 'CPU')\n" + guarded)
    assert first.doubt is None
    assert "no kernel yet" in second.doubt


def test_a_file_with_kernels_that_does_not_parse_is_listed():
    reading = read_code(FAKE + "def (")
    assert [type(use) for use in reading.uses] == [UnreadFile]
    assert reading.gaps == []


def test_uses_are_left_out_where_they_are_not_wanted():
    assert read_code(FAKE + F + "torch.ops.m.a(1)", wants_uses=False).uses == []
