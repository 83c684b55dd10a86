"""Spaces a schema as torch prints it. Source code wraps and spaces its schemas in many ways."""

from __future__ import annotations

import re

_STRING = re.compile(r"""("[^"]*+"|'[^']*+')""")
# With one of these, it takes the grammar to tell where the strings are.
_HARD_TO_SPLIT = ("\\", "#", '"""', "'''")
_BLANKS = re.compile(r"[ \n\t]{2,}|[\n\t]")
_SPACINGS = {" ,": ",", " =": "=", "= ": "=", "( ": "(", " )": ")", "Tensor (": "Tensor("}
_SUFFIX_BEFORE_NAME = re.compile(r"\?(?=\w)")


def in_usual_layout(text: str) -> str:
    """Only blanks between two tokens are added or removed."""
    if _looks_usual(text) or any(sign in text for sign in _HARD_TO_SPLIT):
        return text
    parts = _STRING.split(text)
    parts[::2] = map(_respaced, parts[::2])
    return "".join(parts).strip(" ")


def _looks_usual(text: str) -> bool:
    """A quick test, for the thousands of schemas that torch has printed."""
    if "  " in text or "\n" in text or " =" in text or "= " in text or "Tensor (" in text:
        return False
    return ") -> " in text and text.count(",") == text.count(", ")


def _respaced(code: str) -> str:
    code = _BLANKS.sub(" ", code.replace(",", ", ").replace("->", " -> "))
    for unusual, usual in _SPACINGS.items():
        code = code.replace(unusual, usual)
    return _SUFFIX_BEFORE_NAME.sub("? ", code)
