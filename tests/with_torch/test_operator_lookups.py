"""A test excuses a missing operator only if torch answers it, and does not raise, when there is none."""

import pytest

from tests.readers.python.reading import read_code
from tests.rules.problems.linting import verdicts

torch = pytest.importorskip("torch")

TESTS = [
    "hasattr(torch.ops.m, 'absent')",
    "torch._C._dispatch_has_kernel('m::absent')",
    "torch._C._jit_get_operation('m::absent')[0]",
    "torch._C._dispatch_has_kernel_for_dispatch_key('m::absent', 'CPU')",
    "torch._C._dispatch_find_schema_or_throw('m::absent', '')",
    "torch._C._dispatch_has_kernel('m::absent') and torch._C._dispatch_has_kernel_for_dispatch_key('m::absent', 'CPU')",
]


def is_answered(test):
    try:
        eval(test, {"torch": torch})
    except RuntimeError:
        return False
    return True


@pytest.mark.parametrize("test", TESTS)
def test_a_kernel_and_a_call_may_lack_their_operator_where_torch_lets_them(test):
    uses = read_code(f"def f(x): ...\nif {test}:\n  lib.impl('absent', f, 'CUDA')\n  torch.ops.m.absent(1)").uses
    assert [use.may_be_missing for use in uses] == [is_answered(test)] * 2


USES = {
    "call": "torch.ops.guarded.absent(1)",
    "kernel": "torch.library.register_fake('guarded::absent', lambda a: a, lib=lib)",
}
GUARDS = [
    "if hasattr(torch.ops.guarded, 'absent'): USE",
    "if hasattr(torch.ops.guarded, 'present'): USE",
    "if hasattr(torch.ops.guarded, 'newer'): USE",
    "if hasattr(torch.ops, 'guarded'): USE",
    "if hasattr(torch.ops, 'guarded') and hasattr(torch.ops.guarded, 'absent'): USE",
    "if hasattr(torch.ops.guarded, 'present') and hasattr(torch.ops.guarded, 'newer'): USE",
    "if not hasattr(torch.ops.guarded, 'present'): USE",
    "IS_BUILT = hasattr(torch.ops.guarded, 'present')\nif IS_BUILT: USE",
    "IS_NEW = hasattr(torch.ops.guarded, 'newer')\nif IS_NEW: USE",
    "def go():\n  if not hasattr(torch.ops.guarded, 'present'): return\n  USE\ngo()",
    "try: USE\nexcept RuntimeError: pass",
    "try: torch._C._dispatch_find_schema_or_throw('guarded::absent', '')\nexcept RuntimeError: pass\nelse: USE",
    "def go():\n  if not hasattr(torch.ops, 'guarded'): return\n  ops = torch.ops.guarded\n"
    "  if hasattr(ops, 'absent'): USE\ngo()",
    "try: USE\nexcept Exception: pass",
    "try: USE\nexcept Exception: raise",
    "try: USE\nexcept BaseException as error: raise RuntimeError('it failed') from error",
]
ALIASES = [
    "try:\n  ops = torch.ops.guarded\n  ops.absent\nexcept AttributeError: ops = None\nif ops: ops.absent(1)",
    "try: op = torch.ops.guarded.absent\nexcept Exception: op = None\nif op: op.default(1)",
]
LIBRARY = "import torch\nlib = torch.library.Library('guarded', 'FRAGMENT')\nlib.define('present(int a) -> int')\n"


def raises(code):
    names = {"__name__": __name__}
    try:
        exec(code, names)
    except (AttributeError, RuntimeError):
        return True
    finally:
        names["lib"]._destroy()
    return False


@pytest.mark.parametrize("code", [guard.replace("USE", use) for guard in GUARDS for use in USES.values()] + ALIASES)
def test_a_missing_operator_is_reported_where_torch_raises(project, code):
    expected = ["warning operator-undefined"] if raises(LIBRARY + code) else []
    assert verdicts(project, LIBRARY + code) == expected


def test_a_kernel_under_a_test_of_another_namespace_may_lack_its_operator(project):
    code = f"{LIBRARY}if hasattr(torch.ops.other, 'present'): {USES['kernel']}"
    assert (raises(code), verdicts(project, code)) == (False, [])


def test_a_choice_of_imports_is_no_guard(project):
    code = f"""{LIBRARY}
try: from torch.library import register_fake
except ImportError: from torch.library import impl_abstract as register_fake
if hasattr(torch.ops.guarded, 'present'): register_fake('guarded::absent', lambda a: a, lib=lib)"""
    assert (raises(code), verdicts(project, code)) == (True, ["warning operator-undefined"])
