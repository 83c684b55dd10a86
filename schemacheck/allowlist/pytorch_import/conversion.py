"""Turns the items of PyTorch's script into entries for exactly the operators that they match in a snapshot."""

from __future__ import annotations

import datetime
from collections import defaultdict
from collections.abc import Iterator, Sequence

import attrs

from schemacheck.allowlist.entry import Entry
from schemacheck.allowlist.pytorch_import.script import SKIP_LIST, Item
from schemacheck.allowlist.pytorch_import.search import Spans, search_all
from schemacheck.library.declarations import Declaration
from schemacheck.library.side import Side
from schemacheck.schema.names import exact_pattern, family, namespace_of, split_name
from schemacheck.schema.printer import one_line


@attrs.define
class Conversion:
    """`accidents` are the operators that an item matched without naming them, and `dropped` gave no entry."""

    entries: list[Entry] = attrs.Factory(list)
    accidents: list[tuple[Item, str]] = attrs.Factory(list)
    dropped: list[tuple[Item, str]] = attrs.Factory(list)
    invalid: list[tuple[Item, str]] = attrs.Factory(list)


def convert(items: Sequence[Item], sides: Sequence[Side], today: datetime.date, script: str) -> Conversion:
    distinct = {d.text: d for side in sides for d in side.declarations() if d.text}
    declarations = sorted(distinct.values(), key=lambda declaration: declaration.name)
    live = [item for item in items if item.date >= today]
    patterns = list(dict.fromkeys(p for item in live for p in (item.pattern, item.second_pattern) if p is not None))
    hits = search_all(patterns, [d.text or "" for d in declarations])
    namespaces = sorted({namespace_of(d.name) for d in declarations})
    whole = search_all(patterns, [f"{namespace}::" for namespace in namespaces])
    members: defaultdict[str, set[int]] = defaultdict(set)
    for index, declaration in enumerate(declarations):
        members[family(declaration.name)].add(index)
        members[f"{split_name(declaration.name)[0]}::*"].add(index)
    conversion = Conversion(dropped=[(item, f"expired on {item.date}") for item in items if item.date < today])
    decided: set[int] = set()
    refused: set[int] = set()
    for item in live:
        first, second = hits[item.pattern], hits[item.second_pattern] if item.second_pattern is not None else None
        spans = whole[item.pattern]
        if isinstance(first, str) or isinstance(second, str) or isinstance(spans, str):
            conversion.invalid.append((item, first if isinstance(first, str) else str(second)))
            continue
        # In the script, the first item whose pattern hits decides, even if its second pattern then misses.
        mine = {index: span for index, span in first.items() if index not in decided}
        matched = {index: span for index, span in mine.items() if second is None or index in second}
        decided |= mine.keys()
        refused |= mine.keys() - matched.keys()
        named = [f"{namespaces[index]}::*" for index, (start, _) in spans.items() if start == 0]
        groups = [group for group in named if members[group] <= first.keys() and not members[group] & refused]
        made = list(_entries(item, matched, declarations, groups, members, conversion, script))
        conversion.entries += made
        prefixed = {f"{namespaces[index]}::*" for index, (_, end) in spans.items() if end < len(namespaces[index])}
        conversion.accidents += [(item, op) for op in sorted(prefixed & {entry.op for entry in made})]
        if not made:
            conversion.dropped.append(
                (item, "is covered by an earlier one" if first and not mine else "matches nothing")
            )
    conversion.entries = list(dict.fromkeys(conversion.entries))
    return conversion


def _entries(
    item: Item,
    matched: Spans,
    declarations: Sequence[Declaration],
    namespaces: Sequence[str],
    members: dict[str, set[int]],
    conversion: Conversion,
    script: str,
) -> Iterator[Entry]:
    reason = item.comment or f"Imported from {item.list_name} in {script}, which gave no reason."
    reason += f" (There, only if {item.condition}.)" if item.condition else ""
    permanent = item.date.year == datetime.MAXYEAR
    # A skipped line was never checked at all, core or not.
    protected = item.not_core or item.list_name == SKIP_LIST
    model = Entry(
        op="", reason=reason, expires=None if permanent else item.date, permanent=permanent, protected=protected
    )
    for index, (start, end) in matched.items():
        declaration = declarations[index]
        name, text = declaration.name, declaration.text or ""
        namespace, head = f"{namespace_of(name)}::*", text.partition("(")[0]
        whole_name = _names_operator(item.pattern, head, start, end)
        by_class = "." in split_name(name)[0] and _names_class(text[start:end], name)
        if item.second_pattern is None and (namespace in namespaces or by_class):
            yield attrs.evolve(model, op=namespace if namespace in namespaces else f"{split_name(name)[0]}::*")
        elif not (whole_name or by_class):
            conversion.accidents.append((item, name))
            why = f"Matched only as a substring by {item.pattern!r}; remove this if it was not meant. {reason}"
            yield attrs.evolve(model, op=exact_pattern(name), reason=why, was=_was(item, text))
        elif item.second_pattern is None and members[family(name)] <= matched.keys() and end <= len(family(head)):
            yield attrs.evolve(model, op=family(name))
        else:
            yield attrs.evolve(model, op=exact_pattern(name), was=_was(item, text))


def _was(item: Item, text: str) -> str | None:
    """A second pattern singles out one old schema, so the entry must not outlive that schema."""
    return None if item.second_pattern is None else one_line(text)


def _names_operator(pattern: str, head: str, start: int, end: int) -> bool:
    """Whether the match covers a whole name, with or without its namespace and its overload."""
    from_start = start == 0 or head[:start].endswith("::")
    # A pattern that reaches into the overload through a wildcard asks for a family of them.
    on_purpose = ".*" in pattern and "." in head[:end]
    return from_start and start < end and (end >= len(head) or "." in head[end - 1 : end + 1] or on_purpose)


def _names_class(matched: str, name: str) -> bool:
    """A method's schema has no namespace, so a pattern reaches it through the class in its first argument."""
    namespace, _, class_name = split_name(name)[0].partition(".")
    words = matched.partition(" ")[0].split(".")
    return namespace in words or class_name in words
