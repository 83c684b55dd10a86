"""Reads an item of the usual layout without a YAML parser, which takes several times as long.

That layout is `- func: SCHEMA`, and under it lines of `key: value` with at most one level of nesting. Whatever could
mean more to YAML than it seems to, such as an escape, an anchor or a folded line, is left to the parser.
"""

from __future__ import annotations

import re
from collections.abc import Container

from schemacheck.readers.yaml.nodes import YamlMapping

# Printable ASCII that starts like a word. A `:` before a blank would start a mapping, and a `#` may start a comment.
# Blanks at its end are no part of it.
_PLAIN = r"\w(?>[ !\"$-9;-~]*(?:(?>:(?=[!-~]))++[ !\"$-9;-~]*)*(?<! ))"
_WORD = r"(?:\w++|'\w++'|\"\w++\")"
_LIST = rf"\[(?:{_WORD}(?>, {_WORD})*+)?\]"
# YAML has a limit on the length of a key.
_KEY = r"\w[\w, ]{0,200}+(?<! )"
_COMMENT_LINES = r"(?>\n *+(?:#[ -~]*+)?(?=\n|\Z))*+"
_END = rf"(?: ++#[ -~]*+| *+){_COMMENT_LINES}"
_INLINE = rf" ({_PLAIN}|{_LIST}|\{{\}}){_END}"
_PAIRS = rf"((?>\n    (?!func:){_KEY}: {_PLAIN}{_END})++)"
_ITEMS = rf"((?>\n  - {_PLAIN}{_END})++)"

_FIRST_LINE = re.compile(rf"- func: ({_PLAIN}){_END}", re.ASCII)
# Its groups are the whole field, its key, and its value in each of the three forms.
_FIELD = re.compile(rf"(\n  (?!func:)(\w{{1,200}}):(?:{_INLINE}|{_END}(?:{_PAIRS}|{_ITEMS})))", re.ASCII)
_PAIR = re.compile(rf"\n    ({_KEY}): ({_PLAIN})", re.ASCII)
_ITEM = re.compile(rf"\n  - ({_PLAIN})", re.ASCII)
_WORDS = re.compile(r"\w+")


def is_only_comments(head: str) -> bool:
    """`head` is what stands before the first item. Each of its lines starts with a line end."""
    return re.fullmatch(_COMMENT_LINES, head) is not None


def usual_item(text: str, keys: Container[str]) -> YamlMapping | None:
    """The item as the parser would give it, with `func` and those keys alone. None if its layout is any other."""
    first_line = _FIRST_LINE.match(text)
    if first_line is None:
        return None
    item = YamlMapping(func=first_line[1])
    item.lines = {"func": 1}
    end = first_line.end()
    for field, key, inline, pairs, items in _FIELD.findall(text, end):
        start = end
        end += len(field)
        if key not in keys:
            continue
        if inline:
            item[key] = _inline_value(inline)
        else:
            item[key] = YamlMapping(_PAIR.findall(pairs)) if pairs else _ITEM.findall(items)
            start = end - len(pairs or items)
        # A field starts with the end of the line before it, and so does a nested value.
        item.lines[key] = 2 + text.count("\n", 0, start)
    # The fields do not add up to the text if the search has passed over something.
    return item if end == len(text) else None


def _inline_value(text: str) -> object:
    if text[0] == "[":
        return _WORDS.findall(text)
    return YamlMapping() if text == "{}" else text
