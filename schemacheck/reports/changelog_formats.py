"""What `diff` prints: text, JSON, and Markdown for release notes."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import attrs

from schemacheck.gate.change_list import ChangeList, ListedChange
from schemacheck.reports.changelog import by_namespace, cautions, counts, describe_field, summary, version_advice
from schemacheck.reports.formats.json import dumps
from schemacheck.reports.markup import code, prose
from schemacheck.reports.safety import plain_lines
from schemacheck.reports.terminal import Terminal
from schemacheck.rules.changes.differences import ADDED, CHANGED, REMOVED, Difference
from schemacheck.rules.rule import BACKWARD, WARNING

_SIGNS = {REMOVED: "-", CHANGED: "~", ADDED: "+"}
_DETAIL_MARGIN = " " * 15
_QUOTED_OR_SPACES = r"""(?P<quoted>"(?>[^"\\]|\\.)*+"|'(?>[^'\\]|\\.)*+')|\s+"""
_EXEMPT = "An override exempts it from the promise of compatibility."


def as_json(change_list: ChangeList) -> str:
    changes = [
        {**attrs.asdict(change.difference), "reasons": change.reasons, "exempt": change.exempt}
        for change in change_list.changes
    ]
    totals = {**counts(change_list.changes), "bump": change_list.bump}
    return dumps({"format": 1, "old": change_list.old, "new": change_list.new, "summary": totals, "changes": changes})


def as_text(change_list: ChangeList, terminal: Terminal) -> str:
    lines = []
    for namespace in by_namespace(change_list.changes):
        lines += _text_section(namespace.name, namespace.public, terminal)
        lines += _text_section(f"{namespace.name}, private", namespace.private, terminal)
    lines.append(version_advice(change_list))
    lines += terminal.prose(f"From {change_list.old} to {change_list.new}: {summary(change_list.changes)}")
    return plain_lines("\n".join(lines) + "\n")


def _text_section(title: str, changes: Sequence[ListedChange], terminal: Terminal) -> list[str]:
    if not changes:
        return []
    return [title, *(line for change in changes for line in _text_lines(change, terminal)), ""]


def _text_lines(change: ListedChange, terminal: Terminal) -> Iterator[str]:
    difference = change.difference
    label = f"  {_verdict(difference):8} {_SIGNS[difference.change]} "
    schema = difference.new or difference.old
    if difference.change == CHANGED or schema is None:
        yield label + difference.op
    else:
        yield from terminal.schema(schema, label)
    for field in difference.fields:
        sentence = describe_field(field)
        if field.breaking:
            sentence += " (breaking)"
        elif difference.breaking:
            sentence += " (safe)"
        yield from terminal.prose(sentence, _DETAIL_MARGIN)
    for remark in _remarks(change):
        yield from terminal.prose(remark, _DETAIL_MARGIN)
    for reason in change.reasons:
        yield from terminal.prose(reason, f"{_DETAIL_MARGIN}Reason: ")


def _verdict(difference: Difference) -> str:
    """What may hurt old callers is not called safe, though it is no error."""
    if difference.breaking:
        return "BREAKING"
    if any(finding.direction == BACKWARD and finding.level == WARNING for finding in difference.findings):
        return "warning"
    return "safe"


def _remarks(change: ListedChange) -> list[str]:
    remarks = cautions(change.difference)
    if change.exempt:
        remarks.append(_EXEMPT)
    return remarks


def as_markdown(change_list: ChangeList) -> str:
    overview = f"From {code(change_list.old)} to {code(change_list.new)}: {summary(change_list.changes)}"
    parts = ["## Operator changes", overview, version_advice(change_list)]
    for namespace in by_namespace(change_list.changes):
        parts.append(f"### {code(namespace.name)}")
        for title, bullets in _markdown_lists(namespace.public).items():
            parts += [f"#### {title}", "\n".join(bullets)]
        if namespace.private:
            parts.append(f"<details>\n<summary>Private operators: {summary(namespace.private)}</summary>")
            for title, bullets in _markdown_lists(namespace.private).items():
                parts += [f"**{title}**", "\n".join(bullets)]
            parts.append("</details>")
    # Each part is safe as it stands, and `plain_lines` is for what a CI log would obey.
    return plain_lines("\n\n".join(parts) + "\n")


def _markdown_lists(changes: Sequence[ListedChange]) -> dict[str, list[str]]:
    """The bullets under each title."""
    lists = defaultdict(list)
    for change in changes:
        difference = change.difference
        title = "Breaking" if difference.breaking else f"{difference.change.capitalize()} ({_verdict(difference)})"
        lists[title].append(_bullet(change))
        lists[title] += [f"  - Reason: {prose(reason)}" for reason in change.reasons]
    return lists


def _bullet(change: ListedChange) -> str:
    difference = change.difference
    remarks = " ".join(_remarks(change))
    if difference.change == ADDED:
        return f"- {code(_with_single_spaces(difference.new or difference.op))} {prose(remarks)}".rstrip()
    details = []
    for field in difference.fields:
        is_the_safe_part = difference.breaking and not field.breaking
        details.append(f"{describe_field(field)} (safe)" if is_the_safe_part else describe_field(field))
    what = "; ".join(details) or difference.change
    return f"- {code(difference.op)}: {prose(f'{what}. {remarks}')}"


def _with_single_spaces(schema: str) -> str:
    """C++ often indents the parts of a long schema inside its string. A quoted default keeps its spaces."""
    return re.sub(_QUOTED_OR_SPACES, lambda match: match["quoted"] or " ", schema)
