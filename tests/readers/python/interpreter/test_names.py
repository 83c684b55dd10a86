"""Values that depend on how Python finds a name: stubs, star imports and attributes."""

import pytest

from tests.readers.python.reading import read_code, texts

OP = "\n@torch.library.custom_op('m::f', mutates_args=())\ndef f(k: int = %s) -> None: ..."


def defaults(code, others=None, default="K"):
    return [text.partition("=")[2].partition(")")[0] for text in texts(read_code(code + OP % default, others))]


def test_an_alias_for_type_checkers_is_not_the_type():
    code = "if typing.TYPE_CHECKING:\n  T = float\nelse:\n  T = int" + (OP % 1).replace("int", "T")
    assert texts(read_code(code)) == ["m::f(SymInt k=1) -> ()"]


def test_an_import_for_type_checkers_still_says_what_a_name_means():
    assert defaults("if typing.TYPE_CHECKING:\n  from config import K", {"config.py": "K = 3"}) == ["3"]


def test_a_stub_gives_way_to_the_modules_getattr():
    envs = "import os, typing\nif typing.TYPE_CHECKING:\n  K: int = 1\nT = {'K': lambda: %s}\n"
    envs += "def __getattr__(name):\n  return T[name]()"
    assert defaults("from envs import K", {"envs.py": envs % 2}) == ["2"]
    (computed,) = defaults("from envs import K", {"envs.py": envs % "int(os.getenv('K', 1))"})
    assert computed.startswith("computed_")


@pytest.mark.parametrize(
    "code",
    [
        "class C:\n  k = 1\n  def __init__(self):\n    if x:\n      self.k = 8\nK = C().k",
        "class B:\n  k = 1\nclass C(B):\n  if x:\n    k = 8\nK = C.k",
        "class B:\n  k = 1\nclass C(B): ...\nif x:\n  C.k = 8\nK = C.k",
        "class C:\n  k = 1\nc = C()\nif x:\n  setattr(c, 'k', 8)\nK = c.k",
    ],
)
def test_an_attribute_that_is_set_under_an_if_may_keep_the_classs_value(code):
    assert defaults(code) == ["1", "8"]


SETTINGS = "K = 0\nclass C:\n  k = 0\n  def set(self, k):\n    self.k = k\ndef fill(table):\n  table['k'] = 2"


@pytest.mark.parametrize(
    "code",
    [
        "c.K = 2\nK = c.K",
        "c.C.k = 2\nK = c.C.k",
        "options = c.C()\noptions.set(2)\nK = options.k",
        "table = {'k': 0}\nc.fill(table)\nK = table['k']",
    ],
)
def test_a_value_that_is_set_up_with_another_files_help(code):
    assert defaults("import c\n" + code, {"c.py": SETTINGS}) == ["2"]


STARS = {
    "the last wins": ("from a import *\nfrom b import *", "K = 2", ["2"]),
    "not in __all__": ("from a import *\nfrom b import *", "__all__ = ['J']\nJ = K = 2", ["1"]),
    "in __all__": ("from a import *\nfrom b import *", "__all__ = ['J']\n__all__ += ['K']\nJ = K = 2", ["2"]),
    "__all__ is computed": ("from a import *\nfrom b import *", "__all__ = names()\nK = 2", ["1", "2"]),
    "it replaces an earlier value": ("K = 3\nfrom b import *", "K = 2", ["2"]),
    "a later value replaces it": ("K = 3\nfrom b import *\nK = 3", "K = 2", ["3"]),
    "one in each arm": ("if x:\n  from a import *\nelse:\n  from b import *", "K = 2", ["1", "2"]),
    "replaced in one arm": ("from b import *\nif x:\n  K = 3", "K = 2", ["2", "3"]),
}


@pytest.mark.parametrize(("code", "module", "expected"), STARS.values(), ids=STARS)
def test_star_imports(code, module, expected):
    assert defaults(code, {"a.py": "K = 1", "b.py": module}) == expected


def test_a_star_import_leaves_private_names_behind():
    assert defaults("_K = 1\nfrom b import *", {"b.py": "_K = 2"}, default="_K") == ["1"]


@pytest.mark.parametrize(
    ("module", "expected"),
    [
        ("K = 1\nK += 1", ["2"]),
        ("K = 1\nif x:\n  K = 2", ["1", "2"]),
        ("T = [1]\nT.append(5)\nK = T[-1]", ["5"]),
        ("class B:\n  k = 3\nclass C(B): ...\nclass B:\n  k = 9\nK = C.k", ["3"]),
        ("class C:\n  k = 3\nC.k = 4\nK = C.k", ["4"]),
        ("def get(k=4): return k\nK = get()", ["4"]),
        ("from a import ALL\nT = [k + 1 for k in ALL]\nK = T[0]", ["7"]),
    ],
)
def test_statements_of_an_imported_module_that_wait_give_the_same_value(module, expected):
    assert defaults("from b import K", {"a.py": "ALL = [6]", "b.py": module}) == expected
