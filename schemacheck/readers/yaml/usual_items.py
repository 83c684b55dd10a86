"""Reads an item of the usual layout without a YAML parser, which takes several times as long.

That layout is `- func: SCHEMA`, and under it lines of `key: value` with at most one level of nesting. Whatever could
mean more to YAML than it seems to, such as a quote, an anchor or a folded line, does not match and goes to the parser.
"""

from __future__ import annotations

import re

from schemacheck.readers.yaml.nodes import YamlMapping

# Printable ASCII that starts like a word. A `:` before a blank would start a mapping, and a `#` may start a comment.
_PLAIN = r"\w(?:[!\"$-9;-~]++|:(?=[!-~])| ++(?=[!\"$-~]))*+"
_LIST = r"\[\w++(?:, \w++)*+\]"
# YAML has a limit on the length of a key.
_KEY = r"\w[\w, ]{0,200}+(?<! )"
# A comment, and any lines that hold nothing else.
_END = r"(?: ++#[ -~]*+| *+)(?:\n *+(?:#[ -~]*+)?(?=\n|\Z))*+"
_NESTED = rf"(?:\n    (?!func:){_KEY}: {_PLAIN}{_END})++"
_FIELD = rf"\n  (?!func:)(\w{{1,200}}):(?: ({_PLAIN}|{_LIST}){_END}|{_END}({_NESTED}))"

_FIRST_LINE = re.compile(rf"- func: ({_PLAIN}){_END}", re.ASCII)
_NEXT_FIELD = re.compile(_FIELD, re.ASCII)
_NESTED_PAIR = re.compile(rf"\n    ({_KEY}): ({_PLAIN})", re.ASCII)


def usual_item(text: str) -> YamlMapping | None:
    """The item as the parser would give it. None if its layout is any other."""
    match = _FIRST_LINE.match(text)
    if match is None:
        return None
    item = YamlMapping(func=match[1])
    item.lines = {"func": 1}
    while match.end() < len(text):
        match = _NEXT_FIELD.match(text, match.end())
        if match is None:
            return None
        key, value, nested = match.groups()
        if nested:
            item[key] = YamlMapping(_NESTED_PAIR.findall(nested))
        elif value.startswith("["):
            item[key] = value[1:-1].split(", ")
        else:
            item[key] = value
        # A nested mapping starts on the line after the line end that its text starts with.
        item.lines[key] = 1 + text.count("\n", 0, match.start(match.lastindex or 0) + 1)
    return item
