"""Turns the items of PyTorch's script into entries for exactly the operators that they match in a snapshot."""

from __future__ import annotations

import datetime
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import attrs

from schemacheck.allowlist.entry import Entry
from schemacheck.allowlist.pytorch_import.script import SKIP_LIST, Item, Remark
from schemacheck.allowlist.pytorch_import.search import Span, search_all
from schemacheck.library.side import Side
from schemacheck.schema.names import exact_pattern, family, namespace_of, split_name
from schemacheck.schema.readable import one_line


@attrs.define
class Conversion:
    entries: list[Entry] = attrs.Factory(list)
    # The operators that an item matched without naming them.
    accidents: list[Remark] = attrs.Factory(list)
    # The items that excuse nothing, and so gave no entry.
    dropped: list[Remark] = attrs.Factory(list)
    # The items whose pattern is no regular expression.
    invalid: list[Remark] = attrs.Factory(list)


def convert(items: Sequence[Item], sides: Sequence[Side], today: datetime.date, script_name: str) -> Conversion:
    live = [item for item in items if item.date >= today]
    converter = _Converter(live, sides, script_name)
    for item in live:
        converter.add(item)
    conversion = converter.conversion
    conversion.entries = list(dict.fromkeys(conversion.entries))
    for item in items:
        if item.date < today:
            conversion.dropped.append(Remark(item.line, f"{item.pattern!r} expired on {item.date}"))
    return conversion


def _patterns_of(item: Item) -> list[str]:
    if item.second_pattern is None:
        return [item.pattern]
    return [item.pattern, item.second_pattern]


class _Converter:
    """Takes the items in the script's order, since there the first whose pattern is found in a schema decides."""

    def __init__(self, items: Sequence[Item], sides: Sequence[Side], script_name: str) -> None:
        self.conversion = Conversion()
        self._script_name = script_name
        self._operator_of = {found.text: found.name for side in sides for found in side.declarations() if found.text}
        # The schemas that each entry for a family (`ns::name`), a class or a namespace (`ns::*`) would stand for.
        self._members: defaultdict[str, set[str]] = defaultdict(set)
        for schema, name in self._operator_of.items():
            self._members[family(name)].add(schema)
            self._members[f"{split_name(name)[0]}::*"].add(schema)
        patterns = list(dict.fromkeys(pattern for item in items for pattern in _patterns_of(item)))
        self._in_schemas = search_all(patterns, sorted(self._operator_of, key=self._operator_of.__getitem__))
        prefixes = sorted({f"{namespace_of(name)}::" for name in self._operator_of.values()})
        self._in_namespaces = search_all(patterns, prefixes)
        # The schemas that an earlier item has decided, and those of them that its second pattern then missed.
        self._decided: set[str] = set()
        self._refused: set[str] = set()

    def add(self, item: Item) -> None:
        for pattern in _patterns_of(item):
            if why := self._in_schemas.invalid.get(pattern):
                remark = Remark(item.line, f"{item.pattern!r} is not a regular expression: {why}")
                self.conversion.invalid.append(remark)
                return
        found = self._in_schemas.matches[item.pattern]
        undecided = {schema: span for schema, span in found.items() if schema not in self._decided}
        exempt = undecided
        if item.second_pattern is not None:
            second = self._in_schemas.matches[item.second_pattern]
            exempt = {schema: span for schema, span in undecided.items() if schema in second}
        self._decided |= undecided.keys()
        self._refused |= undecided.keys() - exempt.keys()
        entries = list(self._entries(item, exempt))
        # A namespace may be missing from this dump, such as one that only some builds load, and be in the next.
        if (namespace := _namespace_spelt_out(item)) and not self._members[namespace]:
            entries.append(attrs.evolve(_template(item, self._script_name), op=namespace))
        self.conversion.entries += entries
        self._note_namespaces_matched_in_part(item, entries)
        if not entries:
            why = "is covered by an earlier one" if found and not undecided else "matches nothing"
            self.conversion.dropped.append(Remark(item.line, f"{item.pattern!r} {why}"))

    def _entries(self, item: Item, exempt: Mapping[str, Span]) -> Iterator[Entry]:
        """For each exempt schema, the widest entry that exempts nothing more."""
        template = _template(item, self._script_name)
        whole_namespaces = self._whole_namespaces(item)
        # A second pattern singles out one old schema, so the entry must not outlive that schema.
        is_pinned = item.second_pattern is not None
        for schema, span in exempt.items():
            name = self._operator_of[schema]
            head = schema.partition("(")[0]
            names_class = _names_class(schema[span.start : span.end], name)
            exact = attrs.evolve(template, op=exact_pattern(name), was=one_line(schema) if is_pinned else None)
            if not is_pinned and f"{namespace_of(name)}::*" in whole_namespaces:
                yield attrs.evolve(template, op=f"{namespace_of(name)}::*")
            elif not is_pinned and names_class:
                yield attrs.evolve(template, op=f"{split_name(name)[0]}::*")
            elif not names_class and not _names_operator(item.pattern, head, span):
                self._note_accident(item, name)
                warning = f"Matched only as a substring by {item.pattern!r}; remove this if it was not meant."
                yield attrs.evolve(exact, reason=f"{warning} {exact.reason}")
            elif not is_pinned and self._members[family(name)] <= exempt.keys() and span.end <= len(family(head)):
                yield attrs.evolve(template, op=family(name))
            else:
                yield exact

    def _whole_namespaces(self, item: Item) -> set[str]:
        """`ns::*` for each namespace whose name the pattern matches, and whose every schema is then exempt."""
        found = self._in_schemas.matches[item.pattern].keys()
        named = [f"{prefix}*" for prefix, span in self._in_namespaces.matches[item.pattern].items() if span.start == 0]
        return {op for op in named if self._members[op] <= found and not self._members[op] & self._refused}

    def _note_namespaces_matched_in_part(self, item: Item, entries: Sequence[Entry]) -> None:
        """`static` matches all of the namespace `static_runtime`, which may not have been meant."""
        written = {entry.op for entry in entries}
        for prefix, span in self._in_namespaces.matches[item.pattern].items():
            if span.end < len(prefix.removesuffix("::")) and f"{prefix}*" in written:
                self._note_accident(item, f"{prefix}*")

    def _note_accident(self, item: Item, op: str) -> None:
        self.conversion.accidents.append(Remark(item.line, f"{op}, by {item.pattern!r}"))


def _template(item: Item, script_name: str) -> Entry:
    """What all the entries of one item share."""
    reason = _reason(item, script_name)
    if item.condition:
        reason += f" (There, only if {item.condition}.)"
    # A skipped line was never checked at all, core or not.
    protected = item.covers_core or item.list_name == SKIP_LIST
    if item.date.year == datetime.MAXYEAR:
        return Entry(op="", reason=reason, permanent=True, protected=protected)
    return Entry(op="", reason=reason, expires=item.date, protected=protected)


def _reason(item: Item, script_name: str) -> str:
    group = item.group
    if group is None:
        return item.comment or f"Imported from {item.list_name} in {script_name}, which gave no reason."
    # People add to the end of a list, so an item may stand under a comment that was never about it.
    same_namespace = item.pattern.partition("::")[0] == group.first_pattern.partition("::")[0]
    if same_namespace and item.date == group.first_date:
        return f"{group.comment} {item.comment}".strip()
    return f'{item.comment} Listed in {item.list_name} under "{group.comment}".'.strip()


def _namespace_spelt_out(item: Item) -> str | None:
    """`ns::*` for a pattern that says "all of this namespace", such as `fsdp::.*`."""
    spelt = re.fullmatch(r"\^?(\w+)::(?:\.?\*|\.\+)?\$?", item.pattern, re.ASCII)
    if spelt is None or item.second_pattern is not None:
        return None
    return f"{spelt[1]}::*"


def _names_operator(pattern: str, head: str, span: Span) -> bool:
    """Whether a match covers a whole name in `head`, the start of a schema, with or without namespace and overload."""
    start, end = span
    starts_at_a_name = start == 0 or head[:start].endswith("::")
    ends_at_a_name = end >= len(head) or "." in head[end - 1 : end + 1]
    # A pattern that reaches into the overload through a wildcard asks for a family of them.
    asks_for_overloads = ".*" in pattern and "." in head[:end]
    return start < end and starts_at_a_name and (ends_at_a_name or asks_for_overloads)


def _names_class(matched: str, name: str) -> bool:
    """A method's schema has no namespace, so a pattern reaches it through the class in its first argument."""
    namespace, dot, class_name = split_name(name)[0].partition(".")
    words = matched.partition(" ")[0].split(".")
    return bool(dot) and (namespace in words or class_name in words)
