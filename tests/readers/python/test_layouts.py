"""Files are searched as bytes before they are parsed, and no layout may hide anything from that search."""

import ast
import io
import tokenize
from typing import NamedTuple

import pytest

from schemacheck.library.conditions import ALWAYS
from schemacheck.readers.python.files.layout import find_imports
from tests.readers.python.reading import read_files, texts

OPENING, CLOSING = ("(", "[", "{"), (")", "]", "}")
REMARKS = ("\n  #" + " A long remark" * 8) * 4 + "\n        "


class Layout(NamedTuple):
    """What to put where the code has a blank, where it has one inside brackets, next to a bracket and at a dot."""

    blank: str = " "
    blank_in_brackets: str = " "
    inside_a_bracket: str = ""
    before_a_bracket: str = ""
    before_an_inner_bracket: str = ""
    before_a_statement: str = ""
    at_a_dot: str = ""
    at_a_dot_in_brackets: str = ""
    sides_of_a_dot: tuple[str, ...] = ("before", "after")


LAYOUTS = {
    "usual": Layout(),
    "aligned": Layout("   ", "   "),
    "tabs": Layout("\t", "\t"),
    "airy": Layout(inside_a_bracket=" ", before_a_bracket=" ", before_an_inner_bracket=" "),
    "backslashes": Layout(" \\\n        ", " \\\n        "),
    "exploded": Layout(" ", "\n        ", "\n        "),
    "commented": Layout(" ", "  # it's (k=1\n        ", "  # type: ignore[x]\n        "),
    "blanks at dots": Layout(at_a_dot=" ", at_a_dot_in_brackets=" "),
    "dots on their own lines": Layout(at_a_dot=" \\\n        ", at_a_dot_in_brackets="  # See a.b.\n        "),
    "dots start lines": Layout(at_a_dot=" \\\n        ", at_a_dot_in_brackets=REMARKS, sides_of_a_dot=("before",)),
    "dots end lines": Layout(at_a_dot=" \\\n        ", at_a_dot_in_brackets=REMARKS, sides_of_a_dot=("after",)),
    "long comments": Layout(inside_a_bracket=REMARKS),
    "comments that close brackets": Layout(" ", "  # See f(x)])\n\n        ", "  # See f(x)])\n\n        "),
    "comments that mention an import": Layout(before_a_statement="# Note: import (late, to avoid\n# a cycle).\n"),
    "calls on their own lines": Layout(before_an_inner_bracket="  # Now the arguments.\n        "),
}


def laid_out(code, layout):
    text, depth, previous = "", 0, None
    for token in tokenize.generate_tokens(io.StringIO(code).readline):
        if token.type in (tokenize.INDENT, tokenize.DEDENT):
            continue
        if previous:
            text += gap_between(previous, token, depth, layout)
        else:
            text += layout.before_a_statement + " " * token.start[1]
        text += token.string
        depth += (token.string in OPENING) - (token.string in CLOSING)
        previous = None if token.type == tokenize.NEWLINE else token
    assert ast.dump(ast.parse(text)) == ast.dump(ast.parse(code))
    return text


def side_of_a_dot(left, right):
    if right.string == ".":
        return "before"
    if left.string == ".":
        return "after"
    return None


def gap_between(left, right, depth, layout):
    if left.string in OPENING or right.string in CLOSING:
        return layout.inside_a_bracket
    if side_of_a_dot(left, right) in layout.sides_of_a_dot and left.end == right.start:
        return layout.at_a_dot_in_brackets if depth else layout.at_a_dot
    if left.end != right.start:
        return layout.blank_in_brackets if depth else layout.blank
    if right.string in OPENING:
        return layout.before_an_inner_bracket if depth else layout.before_a_bracket
    return ""


@pytest.fixture(params=LAYOUTS)
def read(request):
    def read(code, others):
        files = {"ops.py": "import sys, torch\n" + code, **others}
        layout = LAYOUTS[request.param]
        return read_files({path: laid_out(text, layout) for path, text in files.items()}, ["ops.py"], wants_uses=True)

    return read


@pytest.mark.parametrize(
    "code",
    [
        "f = (torch.ops.m.f)\nf(x)",
        "f: Callable[[int], int] = (torch.ops.m.f)\nf(x)",
        "f = getattr(torch.ops.m, 'f', None)\nf(x)",
        "getattr(torch.ops.m, 'f')(x)",
        "print(getattr(torch.ops.m, 'f')(x))",
        "print((torch.ops.m.f or other)(x))",
        "f = (None if is_old(k=1) else torch.ops.m.f)\nf(x)",
        "f = None if version == '=' else (torch.ops.m.f)\nf(x)",
        "f = (custom or torch.ops.m.f)\nf(x)",
        "f = is_new() and (torch.ops.m.f) or other\nf(x)",
        "(torch.ops.m.f if is_new(')') else other)(x)",
        "(other if old else torch.ops.m).f(x)",
        "(custom or torch.ops.m.f or other)(x)",
        "(f := torch.ops.m.f)(x)",
        "torch.compile(torch.ops.m.f, options={'a': [1]},)(x)",
        "f = torch.compile(torch.ops.m.f, dynamic=True)\nf(x)",
        "import names\ntorch.compile(names.f, **options)(x)",
        "g, f = (other, torch.ops.m.f)\nf(x)",
        "g, f = [other(1), torch.ops.m.f]\nf(x)",
        "(f, g) = torch.ops.m.f, other\nf(x)",
        "if(new): f = torch.ops.m.f\nf(x)",
        "if (f := torch.ops.m.f):\n  f(x)",
        "from torch import (nn, ops as o)\no.m.f(x)",
        "from torch.ops import (other, m)\nm.f(x)",
        "import torch as t\nt.ops.m.f(x)",
        "from names import f\nf(x)",
        "from names import (other, f as g)\ng(x)",
        "from names import *\nf(x)",
        "from names import f as größe\ngröße(x)",
        "from maße import größe\ngröße(x)",
        "from maße import गुणा\nगुणा(x)",
        "from maße import *\nगुणा(x)",
        "class A:\n  m = torch.ops.m\n  def g(self):\n    getattr(self.m, 'f')(x)",
        "import maße\nmaße.größe(x)",
        "import os; from names import f\nf(x)",
        "if new: from names import f\nf(x)",
        "import names as n\nn.f(x)",
        "import names\nprint(names.f(x))",
        "import pkg.names\npkg.names.f(x)",
        "from pkg.names import f\nf(x)",
        "from pkg import names\ng = names.f\ng(x)",
        "from .names import f\nf(x)",
        "from torch._ops import ops\nops.m.f(x)",
        "größe = torch.ops.m.f\ngröße(x)",
        "class A:\n  def __init__(self):\n    self.f = torch.ops.m.f\n  def g(self):\n    print(self.f(x))",
    ],
)
def test_a_call_is_found(read, code):
    modules = dict.fromkeys(["names.py", "pkg/names.py", "maße.py"], "import torch\nf = größe = गुणा = torch.ops.m.f")
    [call] = read(code, modules).uses
    assert call.op == "m::f"


LIBRARY = "import torch\nlib = torch.library.Library('m', 'DEF')\n"
PROJECT = {
    "helpers.py": LIBRARY + "def add(schema):\n  lib.define(schema)",
    "again.py": "from helpers import *",
    "left/base.py": LIBRARY.replace("'m'", "'n'"),
    "right/base.py": LIBRARY,
}


@pytest.mark.parametrize(
    "code",
    [
        "from helpers import add\nadd('a() -> ()')",
        "import helpers\nhelpers.add('a() -> ()')",
        "import helpers\nprint(helpers.add('a() -> ()'))",
        "import helpers\ndef get(): return helpers\nprint(get().add('a() -> ()'))",
        "import helpers\nfrom left.base import *\nprint(helpers.add('a() -> ()'))",
        "import right.base\nright.base.lib.define('a() -> ()')",
        "from right.base import *\nlib.define('a() -> ()')",
        "import helpers\ndefine = helpers.lib.define\ndefine('a() -> ()')",
        "from again import add\nadd('a() -> ()')",
        "from again import *\nlib.define('a() -> ()')",
        "import helpers\ngetattr(helpers.lib, 'define')('a() -> ()')",
        "import os; from helpers import *\nadd('a() -> ()')",
        "sys.path.insert(0, str(here / 'right'))\nfrom base import lib\nlib.define('a() -> ()')",
    ],
)
def test_a_declaration_is_found(read, code):
    assert texts(read(code, PROJECT)) == ["m::a() -> ()"]


@pytest.mark.parametrize("names", ["ON", "other, ON", "größe, ON"])
def test_a_flag_that_a_function_may_set_is_a_condition(read, names):
    code = f"ON = True\ndef off():\n  global {names}\n  ON = False\nif ON:\n  lib.define('a() -> ()')"
    [found] = read(LIBRARY + code, {}).schemas
    assert str(found.details.condition) == "ON"


@pytest.mark.parametrize(
    "code",
    [
        "S = ['a']\ndef add(n):\n  S.append(n)\nfor n in S:\n  lib.define(n + '() -> ()')",
        "S = {'a': 1}\ndef add(n):\n  S[n] = 1\nfor n in S:\n  lib.define(n + '() -> ()')",
        "S = {'a': 1}\ndef add(n):\n  S[n[0]] = 1\nfor n in S:\n  lib.define(n + '() -> ()')",
        "S = {'a': 1}\ndef add(n):\n  S[n + '['] = 1\nfor n in S:\n  lib.define(n + '() -> ()')",
        "größen = ['a']\ndef add(n):\n  print('a#b', größen.append(n))\nfor n in größen:\n  lib.define(n + '() -> ()')",
        "S = ['a']\ndef add(n):\n  print(S.append(n))\nfor n in S:\n  lib.define(n + '() -> ()')",
        "exec('lib.define(schema)')",
    ],
)
def test_what_cannot_be_followed_is_unresolved(read, code):
    assert len(read(LIBRARY + code, {}).gaps) == 1


@pytest.mark.parametrize(
    "code",
    ["from torch.library import impl\n@impl(lib, 'a')", "from torch.library import (impl as add)\n@add(lib, 'a')"],
)
def test_a_kernel_is_found(read, code):
    assert [use.op for use in read(f"{LIBRARY}{code}\ndef f(x): ...", {}).uses] == ["m::a"]


@pytest.mark.parametrize(
    "body",
    [
        "# Keep in step with S.\n  update(x)",
        "'Reads S. update() comes later.'",
        "# S.append(x)\n  pass",
        "pass  # Once this was S[0] = x.",
        "(x  # One for each of S\n  .append(1))",
    ],
)
def test_prose_does_not_grow_a_list(body):
    code = f"S = ['a']\ndef setup(x):\n  {body}\nfor n in S:\n  lib.define(n + '() -> ()')"
    reading = read_files({"ops.py": LIBRARY + code}, ["ops.py"])
    assert (texts(reading), reading.gaps) == (["m::a() -> ()"], [])


def test_a_comment_makes_no_flag_global():
    code = "ON = True\ndef f():\n  pass  # Reads the global ON.\nif ON:\n  lib.define('a() -> ()')"
    [found] = read_files({"ops.py": LIBRARY + code}).schemas
    assert found.details.condition == ALWAYS


def test_a_declaration_inside_brackets_is_found(read):
    code = "from torch.library import *\nprint(define('m::a', '() -> ()'))"
    assert texts(read(code, {})) == ["m::a() -> ()"]


def test_a_conflict_among_imported_names_does_not_hide_a_file():
    code = "from helpers import (\n<<<<<<< HEAD\n  add,\n=======\n  other,\n>>>>>>> b\n)\nadd('a() -> ()')"
    reading = read_files({"ops.py": code, **PROJECT}, ["ops.py"])
    assert [gap.unparsed for gap in reading.gaps] == [True]


def test_code_after_a_long_string_is_no_comment():
    code = 'import torch\nprint("""\n# Heading""", torch.ops.m.f(x))'
    assert [use.op for use in read_files({"ops.py": code}).uses] == ["m::f"]


def test_imports_that_are_commented_out_are_not_searched():
    """Their brackets never close, so searching on from each would take quadratic time."""
    code = b"# from old import (\n#   f,\n# )\n" * 3 + b"from new import (f,  # g()\n  g); import os"
    assert [found[1] for found in find_imports(code)] == [b"(f,  # g()\n  g", b"os"]


def test_no_text_is_searched_again_for_each_comment_that_opens_an_import():
    code = b"x = 1  # A late import (see\n# why).\n" * 100 + b"from old import g\nfrom new import (f)"
    listed = [found[1] for found in find_imports(code)]
    assert listed[-2:] == [b"g", b"(f"]
    assert sum(map(len, listed)) < len(code)
