"""A call that cannot be followed is listed only if it may really declare."""

import pytest

from tests.readers.python.reading import read_code

WRAPPERS = """
def add(schema):
    lib.define(schema)
class Op:
    def __init__(self, f):
        lib.define(f.__name__ + torch.library.infer_schema(f, mutates_args=[]))
        outside.keep(self.fake)
    def fake(self, x): ...
@Op
def norm(x: Tensor) -> Tensor: ...
add('a() -> ()')
"""


def read_user(code):
    return read_code(WRAPPERS, {"user.py": "import outside, torch\nfrom ops import add, norm\n" + code})


@pytest.mark.parametrize("handed", ["norm", "norm.fake", "torch.ops._C.norm", "torch.add"])
def test_a_mere_use_is_not_listed(handed):
    assert read_user(f"def test():\n  outside.check({handed})").gaps == []


@pytest.mark.parametrize("handed", ["add", "torch.library.define"])
def test_a_way_to_declare_is_listed(handed):
    (gap,) = read_user(f"outside.run({handed})").gaps
    assert "handed to code that is not followed" in gap.reason


def test_another_helper_of_the_same_name_makes_no_operator():
    reading = read_user("outside.add('aten::relu')")
    assert reading.names == []
    assert [gap.name for gap in reading.gaps] == [None]
