"""The interpreter works out the value that Python does."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.readers.python.interpreter.test_names import defaults
from tests.readers.python.reading import read_code, texts

DIAMOND = """
class A:
  N = 1
  def f(self): return 1
  @classmethod
  def g(cls): return 1
class B(A):
  def f(self): return super().f() + 10
  @classmethod
  def g(cls): return super().g() + 10
class C(A):
  N = 2
  def f(self): return 2
  @classmethod
  def g(cls): return 2
class D(B, C): pass
"""
IMPORTS = "from dataclasses import KW_ONLY, dataclass, field\nfrom typing import ClassVar\n"

# Each sets `K`.
PROGRAMS = {
    "a shared base comes last": DIAMOND + "K = D.N",
    "a mixin stays behind a shared base": "class A: N = 1\nclass M: N = 2\nclass B(A, M): pass\nclass C(A): pass\n"
    "class D(B, C): pass\nK = D.N",
    "super goes to the sibling": DIAMOND + "K = D().f()",
    "super in a class method": DIAMOND + "K = D.g()",
    "super with no sibling": DIAMOND + "K = B().f()",
    "a class method gets the subclass": "class A:\n  @classmethod\n  def f(c): return c.N\n"
    "class B(A): N = 2\nK = B().f()",
    "a merge in place": "T = {'a': 1}\nU = T\nT |= {'a': 2}\nK = U['a']",
    "a merge in a helper": "def fill(t):\n  t |= {'a': 2}\nT = {'a': 1}\nfill(T)\nK = T['a']",
    "a merge into a new dict": "T = {'a': 1}\nU = T\nT = T | {'a': 2}\nK = U['a']",
    "a copy of a dict": "T = {'a': 1}\nU = T.copy()\nU |= {'a': 2}\nK = T['a'] * 10 + U['a']",
    "a copy of a list": "L = [1]\nM = L.copy()\nM.append(2)\nK = len(L) * 10 + len(M)",
    "setdefault": "T = {'a': 1}\nT.setdefault('a', 2)\nT.setdefault('b', 3)\nK = T['a'] * 10 + T['b']",
    "pop": "T = {'a': 1}\nK = T.pop('a', 5) + T.get('a', 10)",
    "several updates of a set": "S = set()\nS.update([1], [2, 3])\nK = len(S)",
    "a class variable is no field": f"{IMPORTS}@dataclass\nclass A:\n  n: ClassVar[int] = 1\n  k: int = 2\n"
    "K = A(3).n * 10 + A(3).k",
    "a plain base has no fields": f"{IMPORTS}class A:\n  n: int = 1\n@dataclass\nclass B(A):\n  k: int = 2\nK = B(3).k",
    "a field before an irregular one": f"{IMPORTS}@dataclass\nclass A:\n  k: int\n  n: int = field(init=False)\n"
    "K = A(3).k",
    "keywords that change nothing": f"{IMPORTS}@dataclass(kw_only=False)\nclass A:\n  k: int = field(init=True)\n"
    "K = A(3).k",
    "a decorated subclass of a named tuple": "import typing\nclass A(typing.NamedTuple):\n  k: int = 2\n"
    "@typing.final\nclass B(A): pass\nK = B(3).k",
    "a frozen dataclass sets its own field": f"{IMPORTS}@dataclass\nclass A:\n  k: int\n  def __post_init__(self):\n"
    "    object.__setattr__(self, 'k', self.k + 1)\nK = A(3).k",
    "an item of a list": "L = [1, 2]\nL[-1] = 7\nK = L[1]",
    "break": "K = 0\nfor i in [1, 2, 3]:\n  if i == 2: break\n  K += i\nelse:\n  K = 99",
    "return from a loop": "def f():\n  for i in [1, 2]:\n    return i\n  return 9\nK = f()",
    "with": "class A:\n  def __enter__(s): return 4\n  def __exit__(s, *a): pass\nwith A() as K: pass",
    "match": "match 2:\n  case 1: K = 5\n  case 2: K = 6\n  case _: K = 7",
}


def value_in_python(code):
    names = {}
    exec(code, names)
    return str(names["K"])


@pytest.mark.parametrize("code", PROGRAMS.values(), ids=PROGRAMS)
def test_a_default_has_pythons_value(code):
    assert defaults(code) == [value_in_python(code)]


def test_a_merge_under_an_if_gives_a_declaration_for_each_arm():
    assert defaults("T = {'a': 1}\nif torch.version.hip:\n  T |= {'a': 2}\nK = T['a']") == ["1", "2"]


@given(st.lists(st.booleans(), min_size=4, max_size=4), st.permutations("BC"))
def test_the_class_that_wins_in_a_diamond_is_pythons(overrides, order):
    bodies = [f"N = {number}" if sets else "pass" for number, sets in enumerate(overrides, 1)]
    heads = ["B(A)", "C(A)", f"D({', '.join(order)})", "E(D, A)"]
    code = "class A: N = 0\n" + "".join(f"class {head}: {body}\n" for head, body in zip(heads, bodies, strict=True))
    assert defaults(code + "K = E.N") == [value_in_python(code + "K = E.N")]


def test_super_goes_through_any_hierarchy_in_pythons_order():
    chance, compared = random.Random(0), 0
    while compared < 300:
        code = "class Root:\n  def f(self): return ''\n"
        for number in range(6):
            bases = [f"C{base}" for base in chance.sample(range(number), chance.randint(0, min(number, 3)))]
            code += f"class C{number}({', '.join(bases) or 'Root'}):\n  def f(self): return '{number}' + super().f()\n"
        code += "K = int(C5().f())"
        try:
            expected = value_in_python(code)
        except TypeError:
            # Python refuses these bases.
            continue
        compared += 1
        assert defaults(code) == [expected], code


def test_bases_that_python_refuses_still_give_a_value():
    assert defaults("class A: N = 1\nclass B(A): pass\nclass C(A, B): pass\nK = C.N") == ["1"]


def test_a_mixin_hands_on_to_the_base_that_declares():
    code = """
class Logged:
  def __init__(self, schema): super().__init__(schema)
class Op:
  def __init__(self, schema): lib.define(schema)
class LoggedOp(Logged, Op): pass
LoggedOp('f(int k) -> ()')
"""
    reading = read_code(code)
    assert texts(reading) == ["m::f(int k) -> ()"]
    assert reading.gaps == []


def test_classes_that_seem_to_derive_from_each_other_come_to_an_end():
    files = {
        "a.py": "from b import B\nclass M: pass\nclass A(B, M): pass",
        "b.py": "from a import A\nclass B(A): N = 3",
    }
    assert defaults("from a import A\nK = A.N", files) == ["3"]


@pytest.mark.parametrize(
    "classes",
    [
        "@dataclass\nclass A:\n  n: int = field(default=1, init=False)\n  k: int = 2",
        "@dataclass\nclass A:\n  n: int = field(default=1, kw_only=True)\n  k: int = 2",
        "@dataclass(kw_only=True)\nclass B:\n  n: int = 1\n@dataclass\nclass A(B):\n  k: int = 2",
        "@dataclass\nclass B:\n  _: KW_ONLY\n  n: int = 1\n@dataclass\nclass A(B):\n  k: int = 2",
    ],
)
def test_a_field_whose_position_is_not_plain_is_not_given_its_default(classes):
    code = f"{IMPORTS}{classes}\nK = A(3).k"
    assert value_in_python(code) == "3"
    reading = read_code(f"{code}\nlib.define(f'f(int k={{K}}) -> ()')")
    assert (texts(reading), len(reading.gaps)) == ([], 1)
