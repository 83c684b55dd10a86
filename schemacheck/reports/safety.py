"""Text from schemas, reasons and paths stays text, on a terminal and in a CI log."""

from __future__ import annotations

import re


def printable(text: str) -> str:
    """One line, with every control character spelt out, so that none reaches a terminal."""
    if text.isprintable():
        return text
    text = re.sub(r" *[\n\t][ \n\t]*", " ", text)
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def for_log(text: str) -> str:
    """CI runners obey a line that starts with `::`, and `##[` or `##vso[` anywhere."""
    if "##" in text:
        text = re.sub(r"##(?=(?:vso)?\[)", r"##\\", text)
    return "\n".join("\\" + line if line.lstrip().startswith("::") else line for line in text.split("\n"))


def plain_lines(text: str) -> str:
    return for_log("\n".join(map(printable, text.split("\n"))))
