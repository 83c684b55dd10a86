"""A word that the search misses would be a silent pass, so it is held against Python's own."""

import random
import re
import subprocess
import sys

import pytest

from schemacheck.byte_search import holds, offsets_of, words_held

PADDING = b"# nothing here\n" * 200


@pytest.mark.parametrize("word", [b"d", b":=", b"def", b"TORCH_LIBRARY", "größe".encode(), b"w" * 64, b"w" * 65])
def test_a_word_is_found_at_every_offset_across_a_page(word):
    size = 4096 + 200
    for offset in range(size + 1):
        assert holds(b"." * offset + word + b"." * (size - offset), word)
        assert not holds(b"." * offset + word[:-1] + b"." * (size - offset), word)


def test_it_agrees_with_python_where_near_matches_abound():
    chance = random.Random(0)
    answers = set()
    for _ in range(3000):
        text = bytes(chance.choices(b"ab\xff", weights=[20, 5, 1], k=chance.randrange(900, 1500)))
        word = bytes(chance.choices(b"ab\xff", weights=[20, 5, 1], k=chance.randrange(70)))
        assert holds(text, word) == (word in text), (text, word)
        assert words_held(text, [b"c", word, b"a"]) == ([word, b"a"] if word in text else [b"a"])
        if word:
            assert offsets_of(text, word) == [found.start() for found in re.finditer(re.escape(word), text)]
        answers.add(word in text)
    assert answers == {True, False}


def test_offsets_are_in_order_and_do_not_overlap():
    assert offsets_of(b"aaaaa xaa", b"aa") == [0, 2, 7]
    assert offsets_of(b"aaaaa" + PADDING + b"aa", b"aa") == [0, 2, len(PADDING) + 5]
    assert offsets_of(PADDING + b"x := 1", b":=") == [len(PADDING) + 2]
    assert offsets_of(PADDING, b":=") == []


def test_a_nul_ends_neither_the_text_nor_the_word():
    assert holds(PADDING + b"\0custom_op", b"custom_op")
    assert holds(PADDING + b"a\0b", b"a\0b")
    assert not holds(PADDING, b"nothing\0more")
    assert words_held(PADDING + b"\0impl", [b"impl"]) == [b"impl"]
    assert words_held(PADDING, [b"nothing\0more"]) == []
    assert offsets_of(b"op" + PADDING + b"\0op", b"op") == [0, len(PADDING) + 3]


def test_a_python_with_no_ctypes_gives_the_same_answers():
    program = (
        "import sys; sys.modules['ctypes'] = None\n"
        "from schemacheck.byte_search import holds\n"
        "print(holds(b'.' * 5000 + b'def', b'def'), holds(b'.' * 5000, b'def'))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["True", "False"]


def test_an_operator_after_a_nul_is_still_compared(project):
    source = PADDING.replace(b"#", b"//") + b'// \0\nTORCH_LIBRARY(ns, m) { m.def("f(int %s) -> int"); }\n'
    project.write({"old/ops.cpp": source % b"a", "new/ops.cpp": source % b"a, int b"})
    assert project.run("check new --against old").status == 1
