"""Where entries stand in the text of an allowlist file. tomllib does not say, and an edit must keep all the rest."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

# Strings and comments are matched too, so that a header inside one is passed over.
_STRING_COMMENT_OR_HEADER = r"""(?msx)
      "{3} (?> [^"\\] | \\. | "(?!"") )*+ "{3,5}
    | '{3} .*? '{3,5}
    | " (?> [^"\\] | \\. )*+ "
    | ' [^']*+ '
    | \# [^\n]*+
    | ^ [ \t]*+ (?P<header> \[\[ [ \t]*+ ["']? allow ["']? [ \t]*+ \]\] )
"""


def header_lines(text: str) -> list[int]:
    """The number of each line that holds `[[allow]]`, in valid TOML."""
    numbers = []
    number = 1
    counted_to = 0
    for match in re.finditer(_STRING_COMMENT_OR_HEADER, text):
        if match["header"]:
            number += text.count("\n", counted_to, match.start())
            counted_to = match.start()
            numbers.append(number)
    return numbers


def without_entries(text: str, positions: Collection[int]) -> str:
    """Cut some entries out. One goes from its header to its last key; comments on lines of their own around it stay."""
    lines = text.split("\n")
    starts = [number - 1 for number in header_lines(text)] + [len(lines)]
    cut: set[int] = set()
    for position in positions:
        cut.update(_lines_of_entry(lines, starts[position], starts[position + 1]))
    kept = "\n".join(line for index, line in enumerate(lines) if index not in cut).strip("\n")
    if not kept:
        return ""
    return kept + "\n"


def _lines_of_entry(lines: Sequence[str], start: int, next_start: int) -> range:
    end = next_start
    while _is_between_entries(lines[end - 1], lines[start : end - 1]):
        end -= 1
    # The blank lines after it go too, unless they are all that would part the text above from the text below.
    follows_text = start > 0 and lines[start - 1].strip() != ""
    while not follows_text and end < next_start and not lines[end].strip():
        end += 1
    return range(start, end)


def _is_between_entries(line: str, lines_before: Sequence[str]) -> bool:
    """Whether a line is blank or a comment. The last line of a string of several lines may look like a comment."""
    if not line.strip():
        return True
    if not line.lstrip().startswith("#"):
        return False
    before = "\n".join(lines_before)
    closes_a_string = any(quotes in line and before.count(quotes) % 2 == 1 for quotes in ('"""', "'''"))
    return not closes_a_string
