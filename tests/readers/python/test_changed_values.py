"""Values that another file's code changes, or that change after it was handed them. Each declares what Python would."""

import subprocess
import sys

import pytest

from tests.readers.python.reading import read_files, texts

BASE = """import torch
lib = torch.library.Library('m', 'DEF')
def one(name):
  lib.define(name + '() -> ()')
  return True
"""
HELPER = """import dataclasses
from base import lib, one
def fill(names):
  names.append('b')
def first():
  return ['a']
def joined(names):
  return '_'.join(names)
class Registry:
  def __init__(self):
    self.names = ['a']
  def add(self, name):
    self.names.append(name)
    return self
  def note(self, function):
    self.add(function.__name__)
  def note_as(self, name):
    return lambda function: self.add(name)
@dataclasses.dataclass
class Options:
  name: str = 'a'
def with_variants(name, variants):
  lib.define(name + '() -> ()')
  for variant in variants:
    one(name + variant)
def checked(name):
  lib.define('z' + name + '() -> ()')
  if not one(name):
    raise RuntimeError(name)
def asserted(name):
  lib.define('z' + name + '() -> ()')
  assert one(name)
"""
EACH = "for name in names: lib.define(name + '() -> ()')"
CASES = {
    "a wrapper's last loop": "with_variants('a', ['b', 'c'])",
    "a wrapper's last check": "checked('a')",
    "a wrapper's last assert": "asserted('a')",
    "filled in a function": f"def f():\n  names = ['a']\n  fill(names)\n  {EACH}\nf()",
    "filled in a wrapper": f"def f(names):\n  fill(names)\n  {EACH}\nf(['a'])",
    "filled in a plain helper": f"def f():\n  found = ['a']\n  fill(found)\n  return found\nnames = f()\n{EACH}",
    "filled after the last declaration": f"names = ['a']\ndef f():\n  {EACH}\nfill(names)\nf()",
    "filled for a result": f"names = ['a']\nresult = fill(names=names)\n{EACH}",
    "made and filled elsewhere": f"names = first()\nfill(names)\n{EACH}",
    "a builder": f"def f():\n  r = Registry()\n  r.add('b')\n  names = r.names\n  {EACH}\nf()",
    "a chain": f"r = Registry()\nr.add('b').add('c')\nnames = r.names\n{EACH}",
    "a chain in a function": f"def f():\n  r = Registry()\n  r.add('b').add('c')\n  names = r.names\n  {EACH}\nf()",
    "a decorator": f"r = Registry()\n@r.note\ndef b(): ...\nnames = r.names\n{EACH}",
    "a decorator with options": f"r = Registry()\n@r.note_as('b')\ndef f(): ...\nnames = r.names\n{EACH}",
    "an attribute": "options = Options()\noptions.name = 'b'\none(options.name)",
    "an attribute by its name": "options = Options()\nsetattr(options, 'name', 'b')\none(options.name)",
    "added to under another name": f"made = first()\nnames = made\nmade += ['b']\n{EACH}",
    "changed after a call": f"parts = ['a']\nearly = joined(parts)\nparts.append('b')\nnames = [early]\n{EACH}",
}
# Prints each schema that it is given.
STAND_IN_FOR_TORCH = """class library:
  class Library:
    def __init__(self, namespace, kind): self.namespace = namespace
    def define(self, schema): print(f'{self.namespace}::{schema}')
"""
NAMES = "Options, Registry, asserted, checked, fill, first, joined, with_variants"


def files_with(code):
    return {
        "base.py": BASE,
        "helper.py": HELPER,
        "ops.py": f"from base import lib, one\nfrom helper import {NAMES}\n{code}",
    }


@pytest.mark.parametrize("code", CASES.values(), ids=CASES)
def test_the_operators_are_those_that_running_it_declares(code, tmp_path):
    for path, text in {**files_with(code), "torch.py": STAND_IN_FOR_TORCH}.items():
        (tmp_path / path).write_text(text)
    declared = subprocess.check_output([sys.executable, "ops.py"], cwd=tmp_path, text=True).splitlines()
    assert declared
    assert sorted(set(texts(read_files(files_with(code))))) == sorted(declared)


def test_a_table_that_loses_a_key_is_not_taken_to_be_whole():
    files = {"helper.py": "def table():\n  return {'a': 1, 'b': 2}"}
    files["ops.py"] = f"{BASE}from helper import table\nnames = table()\ndel names['b']\n{EACH}"
    assert [gap.line for gap in read_files(files, ["ops.py"]).gaps if gap.line > 5] == [9]
