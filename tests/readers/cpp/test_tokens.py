"""The quick ways to find words and lines give what the plain ways give."""

import pytest

from schemacheck.readers.cpp.language.masking import mask
from schemacheck.readers.cpp.language.tokens import WORD, LineMap, words_in


@pytest.mark.parametrize("last", [127, 0x2100])
def test_the_words_of_a_text(last):
    text = "".join(f"a{chr(code)}b " for code in range(last + 1))
    assert words_in(text) == WORD.findall(text)


@pytest.mark.parametrize("text", ["", "\n" * 4096, "ab\n" * 2000, "x" * 5000 + "\ny"], ids=len)
def test_the_line_of_each_offset(text):
    lines = LineMap("a.cpp", text)
    offsets = range(len(text) + 1)
    assert list(map(lines.line, offsets)) == [len(text[:offset].split("\n")) for offset in offsets]


def test_a_paragraph_of_comments_hides_no_code_and_no_directive():
    text = "a; // one\n  // two /*\n\n// three\n#define B // four\n// five\nc / d; // six"
    masked = mask(text)
    assert len(masked.code) == len(text)
    assert words_in(masked.code) == ["a", "c", "d"]
    assert [directive.text for directive in masked.directives] == ["#define B // four"]
    assert not masked.flaws
