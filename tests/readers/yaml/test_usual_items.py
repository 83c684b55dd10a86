"""The short way to read an item gives what the YAML parser gives, or nothing."""

import random
import re

import yaml

from schemacheck.readers.yaml.parser import load
from schemacheck.readers.yaml.usual_items import usual_item

ITEM = """- func: n::add.out(Tensor self, str mode="a", int[2] k=[1, 2], *, Tensor(a!) out) -> Tensor(a!)  # why
  variants: function, method

  # A comment.
  dispatch:  # where
    CPU, CUDA: add_out
# Another.
    CompositeImplicitAutograd: add
  autogen: add.out
  tags: [core, pointwise]
  no_defaults: ['k']
  precomputed:
  - k -> int h, int w
  empty: {}
"""
EDITS = [*"\n\t\r\x85\xa0 #:-,'\"[]{}&*!|>%@?x", "", "  ", ": ", " #", "\n  ", "\n    ", "\n  func: f", "\n---", "<<"]


def read_whole(text):
    return usual_item(text, set(re.findall(r"\w+", text)))


def test_the_usual_layout_is_read():
    item = read_whole(ITEM)
    assert item == yaml.safe_load(ITEM)[0]
    assert list(item.lines.values()) == [1, 2, 6, 9, 10, 11, 13, 14]


def test_a_key_that_is_not_wanted_is_left_out_and_must_still_have_the_usual_layout():
    item = usual_item(ITEM, {"autogen"})
    assert (item["autogen"], item.lines) == ("add.out", {"func": 1, "autogen": 9})
    assert usual_item(ITEM.replace("function, method", "&anchor function"), {"autogen"}) is None


def test_an_edited_item_is_read_as_yaml_reads_it_or_is_left_to_yaml():
    chance = random.Random(0)
    read = 0
    for _ in range(5000):
        text = ITEM
        for _ in range(chance.randint(1, 3)):
            start = chance.randrange(len(text))
            text = text[:start] + chance.choice(EDITS) + text[start + chance.choice([0, 0, 1, 2, 9]) :]
        if (item := read_whole(text)) is not None:
            ((parsed,),) = load(text, "").documents
            assert (item, item.lines) == (parsed, parsed.lines), text
            read += 1
    assert 500 < read < 4500
