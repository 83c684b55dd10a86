"""What a search of a file's bytes says about its calls to operators. Most files need nothing more.

A *lead* is a name that may stand for an operator or for a way to one: `torch.ops` itself, a name that is assigned or
imported from a lead, and a lead that another file offers. The search may find too much, which only costs time. What
it misses is never looked at again.
"""

from __future__ import annotations

import bisect
import keyword
import re
from functools import cached_property

import attrs

from schemacheck.readers.python.call_sites.words import Span, WordFinder

OPS = "ops"
_KEYWORDS = frozenset(keyword.kwlist)

# A long chain may be broken at any dot, with a few comments between its lines.
_GAP = rb"[\s\\]*+(?>#.*+\s*+){0,8}+"
_DOT = _GAP + rb"\." + _GAP
_CHAIN = rb"(?>%s\w++)*+" % _DOT
_DOT_OPS = re.compile(rb"\.[\s\\]*+ops\b")
# The closing bracket is that of a name which a formatter has wrapped: `(torch.ops.ns.f)(x)`.
_CALLED = re.compile(_CHAIN + rb"(?:\s*+\))?[ \t]*+\(")
_NO_OPERATOR = re.compile(rb"\.(?:load_library|import_module|higher_order)\b")
_IN_GETATTR = re.compile(rb"getattr\([\w.]*\Z")
_RENAMED = re.compile(_CHAIN + rb"[ \t]+as[ \t]+(\w+)")
_IMPORTED_FROM = re.compile(_CHAIN + rb" +import\b *(\([^)]*|.*)")
_TORCH_RENAMED = re.compile(rb"torch as (\w+)")
_OPS_IMPORTED = re.compile(rb"from torch(?:\._ops)? import (?:\([^)]*?|.*?)\bops\b")
_ASSIGNED_NAME = re.compile(rb"\b[^\W\d]\w*+(?!\.)")
_ANNOTATION = re.compile(rb"\A(\s*+(?!else|try|finally|except)[\w.]++) *+:.*")
_OPENS_CONTAINER = re.compile(rb"[\[{]|(?<!getattr)(?<=\w)\(")
_AT_MARGIN = re.compile(rb"\n[^\s#)]")
# No assignment is looked for further back than this, so that one endless line cannot take quadratic time.
_LONGEST_LINE = 400


@attrs.frozen
class Clues:
    leads: frozenset[str]
    # Those that it assigns outside any function or class, where other files can import them.
    exported: frozenset[str]
    # Where a lead is used, and where one is given another name.
    use_offsets: tuple[int, ...]
    assignment_offsets: tuple[int, ...]


_NO_CLUES = Clues(frozenset(), frozenset(), (), ())


class _Outline:
    """Where a file's top-level statements start, as far as its left margin shows."""

    def __init__(self, data: bytes) -> None:
        self._data = data

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *(found.start() + 1 for found in _AT_MARGIN.finditer(self._data))]

    def is_in_definition(self, offset: int) -> bool:
        start = self._starts[bisect.bisect(self._starts, offset) - 1]
        return self._data.startswith((b"def ", b"async def ", b"class "), start)


def find_clues(data: bytes, imported: frozenset[str], *, with_references: bool) -> Clues:
    """`imported` are the leads that the file gets from other files, such as `f` or `names.f`."""
    if not imported and OPS.encode() not in data:
        return _NO_CLUES
    exported = {OPS} if _imports_ops(data) else set()
    leads = {*_spellings_of_torch_ops(data), *exported, *imported}
    if not leads:
        return _NO_CLUES
    uses, assignments = [], []
    outline, words = _Outline(data), WordFinder(data)
    waiting = sorted(leads)
    while waiting:
        for found in words.occurrences(waiting.pop()):
            before = _statement_before(found.start, data)
            if _is_irrelevant(found, before, data):
                continue
            is_called = _CALLED.match(data, found.end)
            if is_called or with_references or _IN_GETATTR.search(before):
                uses.append(found.start)
            if is_called:
                continue
            names = _names_given(found, before, data) - _KEYWORDS
            if not names:
                continue
            assignments.append(found.start)
            waiting += sorted(names - leads)
            leads |= names
            if not outline.is_in_definition(found.start):
                exported |= names
    return Clues(frozenset(leads), frozenset(exported), tuple(uses), tuple(assignments))


def _spellings_of_torch_ops(data: bytes) -> set[str]:
    if not _DOT_OPS.search(data):
        return set()
    modules = b"|".join(sorted({b"torch", *_TORCH_RENAMED.findall(data)}))
    spellings = re.findall(rb"(?:%s)%s(?:_ops%s)?ops" % (modules, _DOT, _DOT), data)
    return {spelling.decode(errors="replace") for spelling in set(spellings)}


def _imports_ops(data: bytes) -> bool:
    start = data.find(b"from torch")
    return start >= 0 and _OPS_IMPORTED.search(data, start) is not None


def _statement_before(offset: int, data: bytes) -> bytes:
    """The line up to `offset`, with the line before it if that ends in the middle of an assignment."""
    earlier, _, line = data[max(0, offset - _LONGEST_LINE) : offset].rpartition(b"\n")
    if earlier.endswith((b"= (", b"\\", b"getattr(")):
        return earlier.rpartition(b"\n")[2] + line.lstrip()
    return line


def _is_irrelevant(found: Span, before: bytes, data: bytes) -> bool:
    """These are common enough that parsing their files would cost a third more."""
    is_comment = before.lstrip().startswith(b"#")
    # A lead that is taken from a module is spelt with that module, so this is an attribute of some other object.
    is_attribute = before.endswith(b".") and not before.endswith((b"self.", b"cls.", b"torch."))
    return is_comment or is_attribute or bool(_NO_OPERATOR.match(data, found.end))


def _names_given(found: Span, before: bytes, data: bytes) -> set[str]:
    """The names that this occurrence of a lead is assigned to, or imported as."""
    renamed = _RENAMED.match(data, found.end)
    if renamed:
        return {renamed[1].decode()}
    imported = _IMPORTED_FROM.match(data, found.end)
    if imported:
        return {name.decode() for name in _ASSIGNED_NAME.findall(imported[1])}
    targets, equals, value = before.rpartition(b"=")
    if not equals or targets.endswith((b"=", b"!", b"<", b">")) or _OPENS_CONTAINER.search(value):
        return set()
    if targets.endswith(b":"):
        return {name.decode() for name in _ASSIGNED_NAME.findall(targets)[-1:]}
    rest_of_line = data[found.end : found.end + _LONGEST_LINE].partition(b"\n")[0]
    is_keyword_argument = rest_of_line.endswith(b",") or targets.count(b"(") > targets.count(b")")
    if is_keyword_argument:
        return set()
    return {name.decode() for name in _ASSIGNED_NAME.findall(_ANNOTATION.sub(rb"\1", targets))}
