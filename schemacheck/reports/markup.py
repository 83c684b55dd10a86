"""Puts any text into Markdown so that it stays text: no link, mention, HTML or emphasis comes of it."""

from __future__ import annotations

import re
from collections.abc import Iterable

from schemacheck.reports.safety import printable

_PLAIN_WORD = re.compile(r"""[("']*+(?!www\.|GH-)[^\W_]++(?:[-',./][^\W_]++)*+[)"'.,;:?!]*+|[)'.,;:?!]++""", re.I)


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])


def code(text: str) -> str:
    text = printable(text).strip()
    fence, gap = _fence(text, 1), " " * ("`" in text)
    return f"{fence}{gap}{text}{gap}{fence}" if text else ""


def prose(text: str) -> str:
    """Code spans stay so. Any other word that Markdown or GitHub could read something into becomes one."""

    def safe(word: str) -> str:
        if spanned := re.fullmatch(r"(\(?)`([^`]+)`([).,;:?!]*)", word):
            return spanned[1] + code(spanned[2]) + spanned[3]
        bare = word.rstrip(".,;")
        return word if _PLAIN_WORD.fullmatch(word) else code(bare) + word[len(bare) :]

    return " ".join(map(safe, re.findall(r"\(?`[^`]+`[).,;:?!]*(?= |$)|\S+", printable(text))))


def block(language: str, lines: Iterable[str]) -> str:
    body = "\n".join(map(printable, lines))
    return f"{_fence(body, 3)}{language}\n{body}\n{_fence(body, 3)}"
