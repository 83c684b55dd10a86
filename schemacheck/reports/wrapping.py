"""Breaks prose and code into lines that fit a width."""

from __future__ import annotations

import textwrap

# For a file or a pipe, which has no width of its own.
DEFAULT_WIDTH = 100
_COMMENT = "  # "


def wrap(label: str, text: str, width: int, indent: int | None = None) -> list[str]:
    """`text` after `label`. Later lines start under the text, or at `indent`. No word is cut, however long."""
    if len(label) + len(text) <= width:
        return [label + text]
    return textwrap.wrap(
        text,
        width,
        initial_indent=label,
        subsequent_indent=" " * (len(label) if indent is None else indent),
        break_long_words=False,
        break_on_hyphens=False,
    )


def wrap_code(label: str, code: str, width: int) -> list[str]:
    """The same for a line of Python or C++. A closing comment moves to a line of its own, so that it stays one."""
    if len(label) + len(code) <= width:
        return [label + code]
    statement, _, comment = code.rpartition(_COMMENT)
    if not statement:
        return wrap(label, code, width, indent=len(label) + 4)
    lines = wrap(label, statement, width, indent=len(label) + 4)
    if len(lines[-1] + _COMMENT + comment) <= width:
        return [*lines[:-1], lines[-1] + _COMMENT + comment]
    margin = " " * len(label) + "# "
    return lines + [margin + line for line in wrap("", comment, width - len(margin))]
