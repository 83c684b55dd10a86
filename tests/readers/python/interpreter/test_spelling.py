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
    "a method of an unknown object": ("s = outside()\ns.write(N)\nlib.define(s.text())", ""),
    "the same in a helper": ("def g():\n  s = outside()\n  s.write(N)\n  return s.text()\nlib.define(g())", ""),
    "the same in a chain": ("s = outside()\ns.write(N).write(0)\nlib.define(s.text())", ""),
    "the same under a test": ("s = outside()\nif outside(N):\n  s.write(0)\nlib.define(s.text())", ""),
    "the same between two uses": ("s = outside()\nlib.define(s)\ns.write(N)\nlib.define(s)", ""),
    "the same for one of two objects": ("s = one() if outside() else two()\ns.write(N)\nlib.define(s.text())", ""),
    "an attribute of an unknown object": ("s = outside()\ns.name = N\nlib.define(s.text())", ""),
    "an item of an unknown object": ("s = outside()\ns['a'] = N\nlib.define(s.text())", ""),
    "a deleted item": ("s = outside()\ndel s[N]\nlib.define(s.text())", ""),
    "a part of an object in another file": (
        "from c import T\nlib.define(outside(T))",
        "import collections\nT = collections.defaultdict(list)\nT['a'].append(N)",
    ),
}
IGNORED = {
    "a change to an unknown object after its use": ("s = outside()\nlib.define(s.text())\ns.write(N)", ""),
    "a call that is only handed the object": ("s = outside()\nlog = outside()\nlog.info(N, s)\nlib.define(s)", ""),
    "a kernel on an unknown library": ("lib = outside()\nlib.impl('f', N)\nlib.define('g() -> ()')", ""),
    "the body of the operator": (f"{OP}def f(x: outside.T) -> int:\n  return N", ""),
    "the body of a function that outside code is handed": ("def g(x: int): return N\nlib.define(outside(g))", ""),
    "another constant": ("from c import K\nlib.define(outside(K))", "K = 0\nJ = N"),
    "a variable's name": ("sN = outside()\nlib.define(sN)", ""),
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
