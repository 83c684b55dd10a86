"""Reads an item of the usual layout without a YAML parser, which takes several times as long.

That layout is `- func: SCHEMA`, and under it lines of `key: value` with at most one level of nesting. Whatever could
mean more to YAML than it seems to, such as an escape, an anchor or a folded line, is left to the parser.
"""

from __future__ import annotations

import re

from schemacheck.readers.yaml.nodes import YamlMapping

# Printable ASCII that starts like a word. A `:` before a blank would start a mapping, and a `#` may start a comment.
_PLAIN = r"\w(?>[!\"$-9;-~]++|:(?=[!-~])| ++(?=[!\"$-~]))*+"
_WORD = r"(?:\w++|'\w++'|\"\w++\")"
_LIST = rf"\[(?:{_WORD}(?>, {_WORD})*+)?\]"
# YAML has a limit on the length of a key.
_KEY = r"\w[\w, ]{0,200}+(?<! )"
_COMMENT_LINES = r"(?>\n *+(?:#[ -~]*+)?(?=\n|\Z))*+"
_END = rf"(?: ++#[ -~]*+| *+){_COMMENT_LINES}"
_INLINE = rf" (?P<inline>{_PLAIN}|{_LIST}|\{{\}}){_END}"
_PAIRS = rf"(?P<pairs>(?>\n    (?!func:){_KEY}: {_PLAIN}{_END})++)"
_ITEMS = rf"(?P<items>(?>\n  - {_PLAIN}{_END})++)"

_FIRST_LINE = re.compile(rf"- func: ({_PLAIN}){_END}", re.ASCII)
_FIELD = re.compile(rf"\n  (?!func:)(\w{{1,200}}):(?:{_INLINE}|{_END}(?:{_PAIRS}|{_ITEMS}))", re.ASCII)
_PAIR = re.compile(rf"\n    ({_KEY}): ({_PLAIN})", re.ASCII)
_ITEM = re.compile(rf"\n  - ({_PLAIN})", re.ASCII)


def is_only_comments(head: str) -> bool:
    """`head` is what stands before the first item. Each of its lines starts with a line end."""
    return re.fullmatch(_COMMENT_LINES, head) is not None


def usual_item(text: str) -> YamlMapping | None:
    """The item as the parser would give it. None if its layout is any other."""
    match = _FIRST_LINE.match(text)
    if match is None:
        return None
    item = YamlMapping(func=match[1])
    item.lines = {"func": 1}
    while match.end() < len(text):
        match = _FIELD.match(text, match.end())
        if match is None:
            return None
        key, inline, pairs, items = match.groups()
        if inline is None:
            item[key] = YamlMapping(_PAIR.findall(pairs)) if pairs else _ITEM.findall(items)
        elif inline[0] == "[":
            item[key] = re.findall(r"\w+", inline)
        elif inline == "{}":
            item[key] = YamlMapping()
        else:
            item[key] = inline
        # The text of a nested value starts with the end of the line before it.
        item.lines[key] = 1 + text.count("\n", 0, match.start(match.lastindex or 0) + 1)
    return item
