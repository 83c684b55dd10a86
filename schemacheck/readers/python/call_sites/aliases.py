"""Finds the names that a lead is assigned to, from the bytes before it. As with all clues, too many do no harm."""

from __future__ import annotations

import re

from schemacheck.readers.python.call_sites.headings import Headings
from schemacheck.readers.python.call_sites.summary import HANDING_ON
from schemacheck.readers.python.call_sites.words import Span
from schemacheck.readers.python.files.layout import NAME, START_OF_NAME, STRING_OR_COMMENT, ends_midway, opening_bracket

_BEFORE_A_VALUE = (b"=", b"(", b"[", b",", b"else", b"or", b"and", b".")
# No such code can stand inside brackets. Most leads follow one closely, which spares the search for their heading.
_UP_TO_LAST_STATEMENT_START = re.compile(
    rb"(?s:.*)\n(?=[ \t]*+(?:(?:def|class|import|return|raise|assert|with|while|elif) |(?:if|for) [^#\n]*:\n))"
)
# What may hold an `=`, a bracket or a line break that says nothing about an assignment.
_MISLEADING = re.compile(rb"%s|\\\n|==|!=|<=|>=" % STRING_OR_COMMENT)
# Those of a target stay, as in `(f, g) = ...`.
_CLOSED_BRACKETS = re.compile(rb"[(\[{][^()\[\]{}]*+[)\]}](?![ \t]*+=)")
_ENDS_ITS_STATEMENT = re.compile(rb"[^(\[{\n]*+\n")
# A call hides what it is given, unless it is one of these.
_CALLS_THAT_HAND_ON = (b"getattr", *map(str.encode, HANDING_ON))
_OPENS_CALL_OR_DICT = re.compile(
    rb"\{|\w%s[(\[]" % b"".join(b"(?<!%s)" % word for word in (*_CALLS_THAT_HAND_ON, b"else", rb"\bor", rb"\band"))
)
_FOLLOWED_BY_COMMA = re.compile(rb"[\w.]*+\s*+,")
_ANNOTATION = re.compile(rb"\A(\s*+(?!else|try|finally|except)[\w.]++)\s*+:.*")
_WHOLE_NAME = re.compile(rb"%s(?!\d)%s(?!\.)" % (START_OF_NAME, NAME))


def names_assigned(lead: Span, before: bytes, data: bytes, headings: Headings) -> set[str]:
    """`before` is a short stretch of `data` that ends at the lead."""
    start_of_line = before.rpartition(b"\n")[2].strip()
    if start_of_line and not start_of_line.endswith(_BEFORE_A_VALUE):
        return set()
    if earlier_code := _UP_TO_LAST_STATEMENT_START.match(before):
        from_statement_start = before[earlier_code.end() :]
        # If a string ends after that line, the line was in the string.
        if not ends_midway(from_statement_start):
            return _targets(lead, from_statement_start, data)
    # The heading shows an `=` that is far away, and only the near text shows a `:=` inside brackets.
    heading = headings.heading(lead.start, bytes_in_sight=len(before))
    return _targets(lead, before, data) | _targets(lead, heading, data)


def _targets(lead: Span, before: bytes, data: bytes) -> set[str]:
    """The names that the lead would be assigned to, if it came straight after `before`."""
    if b"=" not in before:
        return set()
    earlier, equals, value = _what_is_still_open(before).rpartition(b"=")
    if not equals or _OPENS_CALL_OR_DICT.search(value):
        return set()
    if earlier.endswith(b":"):
        # `name := ...` stands inside brackets, so a new line does not end it.
        return set(names_in(earlier)[-1:])
    targets = _last_line(earlier.rstrip(b" \t"))
    is_keyword_argument = targets.count(b"(") > targets.count(b")")
    if is_keyword_argument or _ENDS_ITS_STATEMENT.match(value):
        return set()
    targets = _ANNOTATION.sub(rb"\1", targets)
    if b"," not in targets and _is_in_sequence(lead, value, data):
        return set()
    return set(names_in(targets))


def names_in(code: bytes) -> list[str]:
    """Of a dotted name, only the last."""
    return [name.decode(errors="replace") for name in _WHOLE_NAME.findall(code)]


def _what_is_still_open(code: bytes) -> bytes:
    """The code less its strings, comments and comparisons, and with `~` for each closed bracket."""
    code = _MISLEADING.sub(b" ", code)
    while True:
        code, replaced = _CLOSED_BRACKETS.subn(b"~", code)
        if not replaced:
            return code


def _last_line(code: bytes) -> bytes:
    """If it ends by closing a bracket, with all the lines of that bracket."""
    end = len(code)
    if code.endswith((b")", b"]")):
        end = opening_bracket(code, end - 1)
    return code[code.rfind(b"\n", 0, end) + 1 :].replace(b"\n", b" ")


def _is_in_sequence(lead: Span, value_before: bytes, data: bytes) -> bool:
    if any(word in value_before for word in _CALLS_THAT_HAND_ON):
        return False
    return b"[" in value_before or b"," in value_before or _FOLLOWED_BY_COMMA.match(data, lead.end) is not None
