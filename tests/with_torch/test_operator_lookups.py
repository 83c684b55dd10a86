"""A test excuses a missing operator only if torch answers it, and does not raise, when there is none."""

import pytest

from tests.readers.python.reading import read_code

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
