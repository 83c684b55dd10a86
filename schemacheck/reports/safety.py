"""Keeps text from schemas, reasons and paths harmless, on a terminal and in a CI log."""

from __future__ import annotations

import re


def printable(text: str) -> str:
    """One line, with every control character spelt out, so that none reaches a terminal."""
    if text.isprintable():
        return text
    one_line = re.sub(r" *[\n\t][ \n\t]*", " ", text)
    return "".join(map(_spelt_out, one_line))


def _spelt_out(character: str) -> str:
    if character.isprintable():
        return character
    return character.encode("unicode_escape").decode()


def for_log(text: str) -> str:
    """CI runners obey a line that starts with `::`, and `##[` or `##vso[` anywhere. A backslash disarms each."""
    text = re.sub(r"##(?=(?:vso)?\[)", r"##\\", text)
    lines = []
    for line in text.split("\n"):
        if line.lstrip().startswith("::"):
            line = "\\" + line
        lines.append(line)
    return "\n".join(lines)


def plain_lines(text: str) -> str:
    """Several lines, each made safe in both ways."""
    return for_log("\n".join(map(printable, text.split("\n"))))
