"""What a branch or a jump may skip. In each build, the reader finds what running the program declares."""

import pytest

from tests.readers.python.builds import (
    BUILDS,
    declared_by_reading,
    declared_by_running,
    declared_in_any_build,
    read_program,
)
from tests.readers.python.interpreter.generated_programs import program
from tests.readers.python.reading import texts

HIP, CUDA = "torch.version.hip", "torch.version.cuda"
EACH = "for each in names: one(each)"
PROGRAMS = {
    "added after a continue": f"names = []\nfor n in 'ab':\n  if {HIP}: continue\n  names.append(n)\n{EACH}",
    "added after a return": f"def f():\n  found = ['a']\n  if {HIP}: return found\n  found += ['b']\n  return found\n"
    f"names = f()\n{EACH}",
    "yielded after a return": f"def f():\n  yield 'a'\n  if {HIP}: return\n  yield 'b'\nnames = f()\n{EACH}",
    "set after a continue": f"name = 'a'\nfor n in 'b':\n  if {HIP}: continue\n  name = n\none(name)",
    "an attribute after a return": f"class C:\n  name = 'a'\n  def __init__(self):\n    if {HIP}: return\n"
    "    self.name = 'b'\none(C().name)",
    "finally": f"class C: name = 'a'\ndef f():\n  try:\n    if {HIP}: return\n  finally:\n    C.name = 'b'\n"
    "  C.name = 'c'\nf()\none(C.name)",
    "joined before the jump lands": f"def f():\n  parts = ['a']\n  if {HIP}: return\n  parts.append('b')\n"
    "  one('_'.join(parts))\nf()",
    "popped before the jump lands": f"def f(**given):\n  if {HIP}: return\n  one(given.pop('k') + '_'.join(given))\n"
    "f(k='a', b=1)",
    "made in one branch and added to in the next": f"if {CUDA}:\n  names = ['a']\nelse:\n  names = ['b']\n"
    f"if {HIP}:\n  names += ['c']\n{EACH}",
    "made in a branch and appended to in the next": f"names = []\nif {CUDA}: names = ['a']\n"
    f"if {CUDA} and {HIP}: names.append('b')\n{EACH}",
    "a placeholder": f"class C:\n  name = ''\n  def __init__(self):\n    if {HIP}: return\n    self.name = 'a'\n"
    f"c = C()\nif not {HIP}: one(c.name)",
    "a flag that says it is done": "DONE, NAME = False, None\ndef init():\n  global DONE, NAME\n  if DONE: return\n"
    "  DONE, NAME = True, 'a'\ninit()\none(f'{NAME}')",
    "an empty name until it is done": "DONE, NAME = False, ''\ndef init():\n  global DONE, NAME\n  if DONE: return\n"
    "  DONE, NAME = True, 'a'\ninit()\none(NAME)",
    "keywords that only a closure sees": f"def op(**given):\n  if {HIP}: return lambda: None\n  given['b'] = 1\n"
    "  return lambda: one('_'.join(given))\nop(a=1)()",
    "a default for a key that is there": f"T = {{'k': 'a'}}\nif {HIP}: T['j'] = 'b'\nT.setdefault('k', 'c')\n"
    "one(T['k'])",
    "a test around a loop of many jumps": f"if {CUDA}:\n  for n in 'abcdefghijkl':\n    one(n)\n"
    f"    if {CUDA}: continue\n    if {HIP}: break",
    "a key that gets another value": f"names = {{'a': 1}}\nif {HIP}: names['a'] = 2\n{EACH}",
    "a key that is added for certain later": f"names = {{}}\nif {HIP}: names['a'] = 1\nnames['a'] = 2\n{EACH}",
    "a member that is added again": f"names = {{'a'}}\nif {HIP}: names.add('a')\n{EACH}",
}


@pytest.mark.parametrize("code", PROGRAMS.values(), ids=PROGRAMS)
def test_each_build_has_just_the_operators_that_it_declares(code):
    reading = read_program(code)
    assert reading.gaps == []
    for build in BUILDS:
        assert declared_by_reading(reading, build) == declared_by_running(code, build), sorted(build)


CONDITION_NOT_KEPT = {
    "added in the turn after a break": f"names = []\nfor n in 'ab':\n  names.append(n)\n  if {HIP}: break\n{EACH}",
    "set before a break": f"for n in 'a':\n  if {HIP}:\n    name = n\n    break\nelse:\n  name = 'z'\none(name)",
    "a loop's variable": f"for name in 'ab':\n  if {HIP}: break\none(name)",
    "a return after a continue": f"def f():\n  for n in 'a':\n    if {HIP}: continue\n    return n\n  return 'z'\n"
    "one(f())",
    "an else that returns": f"def f():\n  for n in 'a':\n    if {HIP}: break\n  else:\n    return\n  one('z')\nf()",
    "a value after a return": f"def f(t):\n  if {HIP}: return\n  t['k'] = 'b'\nT = {{'k': 'a'}}\nf(T)\none(T['k'])",
    "a pop after a return": f"def f(t):\n  if {HIP}: return\n  t.pop('a')\nnames = {{'a': 1}}\nf(names)\n{EACH}",
    "an item after a return": f"def f(t):\n  if {HIP}: return\n  t[0] = 'b'\nnames = ['a']\nf(names)\n{EACH}",
    "a default": f"T = {{}}\nif {HIP}: T['k'] = 'a'\nT.setdefault('k', 'b')\none(T['k'])",
}


@pytest.mark.parametrize("code", CONDITION_NOT_KEPT.values(), ids=CONDITION_NOT_KEPT)
def test_no_operator_is_lost_or_invented_where_its_condition_is_not_kept(code):
    assert set(texts(read_program(code))) == declared_in_any_build(code)


@pytest.mark.parametrize(
    "code",
    [
        f"parts = ['a']\nfor n in 'b':\n  if {HIP}: continue\n  parts.append(n)\none('_'.join(parts))",
        "names = ['a']\nfor each in names:\n  one(each)\n  if each == 'a': names.append('b')",
    ],
    ids=["a name whose parts may be skipped", "a list that grows in its own loop"],
)
def test_what_cannot_be_told_is_unresolved(code):
    assert len(read_program(code).gaps) == 1


@pytest.mark.parametrize("first_seed", range(0, 400, 100))
def test_no_build_of_a_generated_program_loses_an_operator(first_seed):
    for code in map(program, range(first_seed, first_seed + 100)):
        reading = read_program(code)
        assert reading.gaps == [], code
        for build in BUILDS:
            assert declared_by_reading(reading, build) >= declared_by_running(code, build), code


def test_a_long_loop_that_may_break_in_any_turn():
    code = f"def f(n):\n  return f'op{{n}}'\nfor n in range(2000):\n  one(f(n))\n  if {HIP}: break"
    assert declared_by_reading(read_program(code), frozenset()) == declared_by_running(code, frozenset())


def test_each_turn_of_a_search_keeps_its_tests():
    reading = read_program("def f(on):\n  if on:\n    for n in 'ab':\n      if x(n):\n        one(n)\n        break")
    assert [str(found.details.condition) for found in reading.schemas] == ["on and x(n)"] * 2


@pytest.mark.parametrize(
    "setting", [f"if {HIP}: return\n  C.ok, C.name = True, 'a'", f"if not {HIP}:\n    C.ok, C.name = True, 'a'"]
)
@pytest.mark.parametrize(
    "use", ["if C.ok: one(C.name)", "if not (C.name == 'stub' or C.ok is False): one(C.name)", "C.ok and one(C.name)"]
)
def test_a_value_that_a_test_rules_out_is_not_used(setting, use):
    code = f"class C:\n  ok, name = False, 'stub'\ndef set_up():\n  {setting}\nset_up()\n{use}"
    assert set(texts(read_program(code))) == declared_in_any_build(code)
