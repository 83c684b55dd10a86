"""An unresolved declaration changes when anything that it names does, and not otherwise."""

import pytest

from tests.readers.python.reading import read_code

OP = "@torch.library.custom_op('m::f', mutates_args=())\n"
# Each `N` becomes 1 on one side and 2 on the other.
WATCHED = {
    "a constant of another file": ("from c import K\nlib.define(outside(K))", "K = N"),
    "the test that picks a value": ("s = 'a' if outside(N) else 'b'\nlib.define(outside(s))", ""),
    "the test that adds a member": ("s = []\nif outside(N):\n  s.append('a')\nlib.define(','.join(s))", ""),
    "the test of a loop": ("s = ''\nwhile len(s) < N:\n  s += 'a'\nlib.define(s)", ""),
    "a method that sets it": ("class C:\n  def a(self): self.s = N\n  def b(self): lib.define(self.s)", ""),
    "a lambda": ("lib.define(outside(lambda: N))", ""),
    "a constant in a lambda": ("import c\nlib.define(outside(lambda: c.K))", "K = N"),
    "a callback": ("import re\ndef g(m): return str(N)\nlib.define(re.sub('x', g, 'ax'))", ""),
    "a helper of a recursive function": ("def h(): return N\ndef g(n): return g(n) + h()\nlib.define(g(x))", ""),
    "a function picked from a table": ("def g(): return N\nT = {'a': g}\nlib.define(T[os.environ['K']]())", ""),
    "an alias in a signature": ("from c import T\ndef g(x: T): ...\nlib.define(outside(g))", "T = outside[N]"),
    "a module as a whole": ("import c\nlib.define(getattr(c, os.environ['K']))", "K = N"),
    "a file that does not parse": ("from c import S\nlib.define(S)", "S = N\ndef ("),
    "a default from such a file": (f"from c import K\n{OP}def f(k: int = K) -> int: ...", "K = N\ndef ("),
    "the source of a part whose method is called": (
        "spec = outside(N)\npart = spec.op()\npart.validate()\n"
        "def declare(name, schema=''):\n  lib.define(name + (schema or spec.default()))\n"
        "def register():\n  declare('f', '() -> ()')\n  lib.define('g(' + part.signature)",
        "",
    ),
}
IGNORED = {
    "the body of the operator": (f"{OP}def f(x: outside.T) -> int:\n  return N", ""),
    "the body of a function that outside code is handed": ("def g(x: int): return N\nlib.define(outside(g))", ""),
    "another constant": ("from c import K\nlib.define(outside(K))", "K = 0\nJ = N"),
    "a variable's name": ("sN = outside()\nlib.define(sN)", ""),
    "a change to an object after the call that declares from it": (
        "cfg = outside()\ndef register():\n  lib.define(cfg.schema)\nregister()\ncfg.freeze(N)",
        "",
    ),
    "a huge attribute that is not read": ("cfg = outside()\ncfg.table = [N] * (1 << 20)\nlib.define(cfg.schema)", ""),
    "a comment": ("lib.define(outside(lambda: 0))  # N", ""),
}


def spellings(code, other, number):
    reading = read_code(code.replace("N", number), {"c.py": other.replace("N", number)})
    assert reading.gaps
    return [gap.spelling for gap in reading.gaps]


@pytest.mark.parametrize(("code", "other"), WATCHED.values(), ids=WATCHED)
def test_watched(code, other):
    assert spellings(code, other, "1") != spellings(code, other, "2")


@pytest.mark.parametrize(("code", "other"), IGNORED.values(), ids=IGNORED)
def test_ignored(code, other):
    assert spellings(code, other, "1") == spellings(code, other, "2")
