"""The condition, the block and the tags of a declaration."""

import pytest

from tests.readers.python.reading import read_code, texts

D = "lib.define('a() -> ()')"
HIP = "torch.version.hip"


def conditions(code, others=None):
    return {found.text: str(found.details.condition) for found in read_code(code, others).schemas}


CONDITIONS = {
    "none": (D, "always"),
    "if": (f"if {HIP}:\n  {D}", HIP),
    "elif": (f"if a:\n  pass\nelif b and not c:\n  {D}", "not a and b and not c"),
    "a named test": (f"ROCM = {HIP}\nif not ROCM:\n  {D}", f"not {HIP}"),
    "a test in a function": (f"def on():\n  return {HIP}\nif on():\n  {D}", HIP),
    "a loop that may not run": (f"for _ in range(count()):\n  {D}", "range(count())"),
    "and": (f"{HIP} and {D}", HIP),
    "match": (f"match kind:\n  case 'a':\n    {D}", "kind == 'a'"),
    "an early return": (f"def go():\n  if {HIP}:\n    return\n  {D}", f"not {HIP}"),
    "continue": (f"for _ in [1]:\n  if {HIP}:\n    continue\n  {D}", f"not {HIP}"),
    "after a loop": (f"for _ in [1]:\n  if {HIP}:\n    continue\n{D}", "always"),
    "around the def": (f"if {HIP}:\n  def go():\n    {D}", HIP),
    "around the call": (f"def go():\n  {D}\nif {HIP}:\n  go()", HIP),
    "called in both arms": (f"def go():\n  {D}\nif {HIP}:\n  go()\nelse:\n  go()", "always"),
    "in a wrapper": (f"def add(s):\n  if {HIP}:\n    lib.define(s)\nadd('a() -> ()')", HIP),
    "appended": (f"S = []\nif {HIP}:\n  S.append('a() -> ()')\nfor s in S:\n  lib.define(s)", HIP),
    "in a dict": (f"S = {{}}\nif {HIP}:\n  S['a'] = '() -> ()'\nfor n, s in S.items():\n  lib.define(n + s)", HIP),
    "filtered": (f"for s in [s for s in ['a() -> ()'] if {HIP}]:\n  lib.define(s)", HIP),
    "an optional import": (f"try:\n  import triton\n  {D}\nexcept ImportError:\n  pass", "triton can be imported"),
    "a plain try": (f"try:\n  {D}\nexcept RuntimeError:\n  pass", "always"),
    "a flag that is on": (f"ON = True\nif ON:\n  {D}", "always"),
    "a flag that is off": (f"ON = False\nif ON:\n  {D}", "ON is changed to True"),
    "a check that raises": (f"if {HIP}:\n  print()\n  raise ImportError\nelse:\n  {D}", "always"),
    "unless it is there": (f"if not hasattr(torch.ops.m, 'a'):\n  {D}", "always"),
    "once": (f"DONE = False\ndef go():\n  global DONE\n  if DONE:\n    return\n  DONE = True\n  {D}", "always"),
}


@pytest.mark.parametrize(("code", "condition"), CONDITIONS.values(), ids=CONDITIONS)
def test_conditions(code, condition):
    assert conditions(code) == {"m::a() -> ()": condition}


@pytest.mark.parametrize("test", ["config.ON", "config.MODE == 'a'"])
def test_a_flag_in_another_file(test):
    code = f"import config\nif {test}:\n  {D}"
    assert conditions(code, {"config.py": "ON = True\nMODE = 'a'"}) == {"m::a() -> ()": "always"}
    assert conditions(code, {"config.py": "ON = False\nMODE = 'b'"}) == {"m::a() -> ()": f"{test} is changed to True"}


@pytest.mark.parametrize("test", ["False", "0", "typing.TYPE_CHECKING", "x and typing.TYPE_CHECKING", "not True"])
def test_code_that_can_never_run_declares_nothing(test):
    assert texts(read_code(f"if {test}:\n  {D}")) == []


@pytest.mark.parametrize(
    "code",
    [
        f"if {HIP}:\n  K = 1\nelse:\n  K = 2",
        f"K = 2\nif {HIP}:\n  K = 1",
        f"K = 1 if {HIP} else 2",
        f"def get():\n  if {HIP}:\n    return 1\n  return 2\nK = get()",
    ],
)
def test_a_constant_with_a_value_in_each_arm_declares_for_each(code):
    found = conditions(code + "\nlib.define(f'a(int k={K}) -> ()')")
    assert found == {"m::a(int k=1) -> ()": HIP, "m::a(int k=2) -> ()": f"not {HIP}"}


def test_values_from_opposite_arms_are_not_combined():
    code = "if x:\n  n, k = 'a', 1\nelse:\n  n, k = 'b', 2\nlib.define(f'{n}(int k={k}) -> ()')"
    assert texts(read_code(code)) == ["m::a(int k=1) -> ()", "m::b(int k=2) -> ()"]


def test_a_loop_that_never_runs_declares_nothing():
    assert texts(read_code(f"while False:\n  {D}")) == []


def test_a_library_for_kernels_cannot_define():
    (found,) = read_code(f"lib = torch.library.Library('m', 'IMPL')\n{D}").schemas
    assert "IMPL" in found.details.refusal


def test_a_name_that_changes_between_two_tests_hides_nothing():
    code = f"x = one()\nif x:\n  x = other()\n  if not x:\n    {D}"
    assert texts(read_code(code)) == ["m::a() -> ()"]


def test_a_new_condition_changes_a_declaration_that_has_no_name():
    (before,) = read_code("lib.define(os.environ['S'])").gaps
    (after,) = read_code(f"if {HIP}:\n  lib.define(os.environ['S'])").gaps
    assert before.spelling != after.spelling


OP = "@torch.library.custom_op('m::a', mutates_args=())\ndef a() -> None: ..."


@pytest.mark.parametrize(
    ("code", "is_one_block"),
    [
        (f"{D}\n{D}", True),
        (f"def go():\n  {D}\n  {D}", True),
        (f"def one():\n  {D}\ndef other():\n  {D}", False),
        (f"{D}\nlib = torch.library.Library('m', 'DEF')\n{D}", False),
        (f"{D}\ntry:\n  {D}\nexcept RuntimeError:\n  pass", False),
        (f"{D}\nif not hasattr(torch.ops.m, 'a'):\n  {D}", False),
        (f"{D}\nwith pytest.raises(RuntimeError):\n  {D}", False),
        (f"if not has_a():\n  {D}\nif not has_a():\n  {D}", False),
        (f"if not has_a():\n  {D}\n  {D}", True),
        (f"match kind():\n  case 1:\n    {D}\n    {D}", True),
        (f"{OP}\n{OP}", False),
    ],
)
def test_two_definitions_share_a_block_only_if_torch_certainly_refuses_the_second(code, is_one_block):
    first, second = (found.details.block for found in read_code(code).schemas)
    assert (first == second != "") == is_one_block


@pytest.mark.parametrize(
    ("arguments", "tags", "are_known"),
    [
        ("", set(), True),
        (", tags=torch.Tag.core", {"core"}, True),
        (", tags=(torch.Tag.core, outside.TAG)", {"core"}, False),
        (", tags=outside.TAGS", set(), False),
        (", **outside.OPTIONS", set(), False),
    ],
)
def test_tags(arguments, tags, are_known):
    (found,) = read_code(f"import outside\nlib.define('a() -> ()'{arguments})").schemas
    assert (found.tags, found.details.tags_known) == (tags, are_known)
