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

from msgspec import Struct

from schemacheck.byte_search import holds
from schemacheck.readers.python.call_sites.aliases import names_assigned, names_in
from schemacheck.readers.python.call_sites.callees import is_called, may_be_called_in_brackets
from schemacheck.readers.python.call_sites.headings import Headings
from schemacheck.readers.python.call_sites.words import Span, WordFinder
from schemacheck.readers.python.files.layout import (
    ATTRIBUTES,
    BLANKS,
    DOT,
    GAP,
    IMPORT,
    NAME,
    ends_in_comment_line,
    find_imports,
)

OPS = "ops"
_KEYWORDS = frozenset(keyword.kwlist)

_DOT_OPS = re.compile(rb"\.%sops\b" % GAP)
_NO_OPERATOR = re.compile(rb"\.(?:load_library|import_module|higher_order)\b")
_GETATTR = re.compile(rb"getattr%s\(%s(?=(?P<owner>%s%s))" % (GAP, GAP, NAME, ATTRIBUTES))
_AS_NAME = rb"%sas\b%s(%s)" % (GAP, GAP, NAME)
_RENAMED = re.compile(ATTRIBUTES + _AS_NAME)
_IMPORTED_FROM = re.compile(ATTRIBUTES + BLANKS + IMPORT)
_TORCH_RENAMED = re.compile(rb"torch(?=[\s\\])" + _AS_NAME)
_FROM_TORCH_IMPORT = re.compile(rb"from%storch(?:%s_ops)?\b%simport\b" % (BLANKS, DOT, BLANKS))
# After a blank, the dot's owner is not in sight.
_DOTS_THAT_MAY_MATTER = (b"self.", b"cls.", b"torch.", b" .", b"\t.", b"\n.")
_AT_MARGIN = re.compile(rb"\n[^\s#)]")
# Only this much is read before each lead, so that a long table cannot take quadratic time. `Headings` sees further.
_LONGEST_LOOK_BACK = 400


class Clues(Struct, frozen=True):
    leads: frozenset[str]
    # Those that it assigns outside any function or class, where other files can import them.
    exported: frozenset[str]
    # Where a lead is used, and where one is given another name.
    use_offsets: tuple[int, ...]
    assignment_offsets: tuple[int, ...]

    @property
    def last_names(self) -> frozenset[str]:
        """The last name of each lead: `f` for `names.f`, or for `names . f` if the file spells it so."""
        return frozenset(lead.replace(".", " ").split()[-1] for lead in self.leads)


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
    if not imported and not holds(data, OPS.encode()):
        return _NO_CLUES
    exported = {OPS} if _imports_ops(data) else set()
    leads = {*_spellings_of_torch_ops(data), *exported, *imported}
    if not leads:
        return _NO_CLUES
    uses, assignments = [], []
    outline, words, headings = _Outline(data), WordFinder(data), Headings(data)
    in_getattr = {offset for call in _GETATTR.finditer(data) for offset in range(*call.span("owner"))}
    waiting = sorted(leads)
    while waiting:
        for found in words.occurrences(waiting.pop()):
            before = data[max(0, found.start - _LONGEST_LOOK_BACK) : found.start]
            if _is_irrelevant(found, before, data):
                continue
            if is_called(data, found.end):
                uses.append(found.start)
                continue
            if with_references or found.start in in_getattr or may_be_called_in_brackets(data, found.end):
                uses.append(found.start)
            names = _names_given(found, before, data, headings) - _KEYWORDS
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
    spellings = re.findall(rb"(?:%s)%s(?:_ops%s)?ops" % (modules, DOT, DOT), data)
    return {spelling.decode(errors="replace") for spelling in set(spellings)}


def _imports_ops(data: bytes) -> bool:
    ends = {found.end() for found in _FROM_TORCH_IMPORT.finditer(data)}
    if not ends:
        return False
    return any(OPS in names_in(found[1]) for found in find_imports(data) if found.end() in ends)


def _is_irrelevant(found: Span, before: bytes, data: bytes) -> bool:
    """These are common enough that parsing their files would cost a third more."""
    # A lead that is taken from a module is spelt with that module, so this is an attribute of some other object.
    is_attribute = before.endswith(b".") and not before.endswith(_DOTS_THAT_MAY_MATTER)
    return ends_in_comment_line(before) or is_attribute or bool(_NO_OPERATOR.match(data, found.end))


def _names_given(found: Span, before: bytes, data: bytes, headings: Headings) -> set[str]:
    """The names that this occurrence of a lead is assigned to, or imported as."""
    renamed = _RENAMED.match(data, found.end)
    if renamed:
        return {renamed[1].decode(errors="replace")}
    imported = _IMPORTED_FROM.match(data, found.end)
    if imported:
        return set(names_in(imported[1]))
    return names_assigned(found, before, data, headings)
