"""Puts any text into Markdown so that it stays text: no link, mention, HTML or emphasis comes of it."""

from __future__ import annotations

import re
from collections.abc import Iterable

from schemacheck.reports.safety import printable

_PLAIN_WORD = re.compile(
    r"""
    [("']*+                               # what may open it
    (?!www\.|GH-)                         # GitHub links these
    [^\W_]++ (?>[-',./][^\W_]++)*+        # letters and digits, perhaps joined
    [)"'.,;:?!]*+                         # what may close it
    | [)'.,;:?!]++                        # or punctuation alone
    """,
    re.IGNORECASE | re.VERBOSE,
)
# A code span counts as one word, with the punctuation around it, though it may hold spaces.
_SPAN_OR_WORD = re.compile(r"\(?`[^`]+`[).,;:?!]*(?= |$)|\S+")
_SPAN = re.compile(r"(?P<before>\(?)`(?P<code>[^`]+)`(?P<after>[).,;:?!]*)")


def _fence(text: str, shortest: int) -> str:
    """A run of backticks that is longer than any in the text."""
    longest_inside = max(map(len, re.findall("`+", text)), default=0)
    return "`" * max(shortest, longest_inside + 1)


def code(text: str) -> str:
    """A code span."""
    text = printable(text).strip()
    if not text:
        return ""
    fence = _fence(text, shortest=1)
    if "`" in text:
        text = f" {text} "
    return f"{fence}{text}{fence}"


def prose(text: str) -> str:
    """Code spans stay so. Any other word that Markdown or GitHub could read something into becomes one."""
    return " ".join(map(_safe_word, _SPAN_OR_WORD.findall(printable(text))))


def _safe_word(word: str) -> str:
    if span := _SPAN.fullmatch(word):
        return span["before"] + code(span["code"]) + span["after"]
    if _PLAIN_WORD.fullmatch(word):
        return word
    bare = word.rstrip(".,;")
    return code(bare) + word[len(bare) :]


def block(language: str, lines: Iterable[str]) -> str:
    """A fenced block of code."""
    body = "\n".join(map(printable, lines))
    fence = _fence(body, shortest=3)
    return f"{fence}{language}\n{body}\n{fence}"
