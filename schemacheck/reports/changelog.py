"""What `diff` prints: text, JSON, and Markdown for release notes."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import attrs

from schemacheck.reports.formats.json import dumps
from schemacheck.reports.markup import code, prose
from schemacheck.reports.safety import plain_lines, printable
from schemacheck.rules.changes.differences import ADDED, CHANGED, REMOVED, Difference, FieldChange
from schemacheck.rules.findings import Finding
from schemacheck.rules.rule import ERROR
from schemacheck.schema.names import namespace_of, split_name

_SIGNS = {REMOVED: "-", CHANGED: "~", ADDED: "+"}
_NOT_PLAIN = {
    "broadcast-lost": "One number no longer stands for the whole list.",
    "symint-narrowed": "A dynamic size can no longer be passed.",
    "argument-inserted": "The arguments after the new one have moved.",
    "keyword-inserted": "Mobile models pass the arguments after the new one by position.",
}


def _counts(differences: Sequence[Difference]) -> dict[str, int]:
    kinds = Counter(difference.change for difference in differences)
    return {kind: kinds[kind] for kind in (ADDED, REMOVED, CHANGED)} | {
        "breaking": sum(d.breaking for d in differences)
    }


def _summary(differences: Sequence[Difference]) -> str:
    if not differences:
        return "No operator has changed."
    counts = _counts(differences)
    breaking = counts.pop("breaking")
    return f"{', '.join(f'{count:,} {kind}' for kind, count in counts.items())}; {breaking:,} breaking."


def _is_private(name: str) -> bool:
    base = split_name(name)[1]
    return base.startswith("_") and not (base.startswith("__") and base.endswith("__"))


def _grouped(differences: Sequence[Difference]) -> list[tuple[str, list[Difference], list[Difference]]]:
    """Each namespace, with its public operators and its private ones, the breaking first."""
    groups: defaultdict[str, tuple[list[Difference], list[Difference]]] = defaultdict(lambda: ([], []))
    for item in sorted(differences, key=lambda d: (not d.breaking, list(_SIGNS).index(d.change), d.op)):
        groups[namespace_of(item.op) or "(no namespace)"][_is_private(item.op)].append(item)
    return [(namespace, *groups[namespace]) for namespace in sorted(groups)]


def _sentence(change: FieldChange) -> str:
    name = change.argument or ""
    subject = name if " " in name else f"`{name}`"
    old, new = (f"`{value}`" if value else "none" for value in (change.old, change.new))
    if change.field == "argument":
        return f"new argument {new}" if change.new else f"argument {old} removed"
    if change.field == "name":
        return f"{subject} renamed to {new}" if change.new else f"{subject} loses its name"
    if change.field == "passing":
        return f"{subject} is now {change.new}"
    if change.field in ("core", "varargs"):
        return (
            f"{'gains' if change.new == 'True' else 'loses'} {'the `core` tag' if change.field == 'core' else '`...`'}"
        )
    return f"{change.field}{f' of {subject}' if name else ''} from {old} to {new}"


def _cautions(difference: Difference) -> list[str]:
    """Why a break is one where its fields do not make that plain, and what may matter in a safe change."""
    said = (_caution(finding) for finding in difference.findings)
    return list(dict.fromkeys(filter(None, said)))


def _caution(finding: Finding) -> str | None:
    if finding.rule == "operator-removed":
        return finding.message.partition(". ")[2]
    return _NOT_PLAIN.get(finding.rule) or (finding.message if finding.level != ERROR else None)


def as_json(differences: Sequence[Difference], old: str, new: str) -> str:
    changes = [attrs.asdict(difference) for difference in differences]
    return dumps({"format": 1, "old": old, "new": new, "summary": _counts(differences), "changes": changes})


def _text_lines(difference: Difference) -> Iterator[str]:
    shown = difference.op if difference.change == CHANGED else difference.new or difference.old or difference.op
    yield printable(f"  {'BREAKING' if difference.breaking else 'safe':8} {_SIGNS[difference.change]} {shown}")
    for change in difference.fields:
        mark = " (breaking)" if change.breaking else " (safe)" * difference.breaking
        yield printable(f"{'':15}{_sentence(change)}{mark}")
    yield from (printable(f"{'':15}{caution}") for caution in _cautions(difference))


def as_text(differences: Sequence[Difference], old: str, new: str) -> str:
    lines = []
    for namespace, public, private in _grouped(differences):
        for title, group in ((namespace, public), (f"{namespace}, private", private)):
            lines += [title, *(line for difference in group for line in _text_lines(difference)), ""] if group else []
    return plain_lines("\n".join([*lines, printable(f"From {old} to {new}: {_summary(differences)}"), ""]))


def _bullet(difference: Difference) -> str:
    cautions = " ".join(_cautions(difference))
    if difference.change == ADDED:
        return f"- {code(difference.new or difference.op)} {prose(cautions)}".rstrip()
    marks = [" (safe)" * (difference.breaking and not change.breaking) for change in difference.fields]
    details = "; ".join(_sentence(change) + mark for change, mark in zip(difference.fields, marks, strict=True))
    return f"- {code(difference.op)}: {prose(f'{details or REMOVED}. {cautions}')}"


def _markdown_lists(group: Sequence[Difference], heading: str) -> Iterator[str]:
    lists = defaultdict(list)
    for difference in group:
        title = "Breaking" if difference.breaking else f"{difference.change.capitalize()} (safe)"
        lists[title].append(_bullet(difference))
    for title, bullets in lists.items():
        yield heading.format(title)
        yield "\n".join(bullets)


def as_markdown(differences: Sequence[Difference], old: str, new: str) -> str:
    parts = ["## Operator changes", f"From {code(old)} to {code(new)}: {_summary(differences)}"]
    for namespace, public, private in _grouped(differences):
        parts += [f"### {code(namespace)}", *_markdown_lists(public, "#### {}")]
        if private:
            title = f"Private operators: {_summary(private)}"
            parts += [f"<details>\n<summary>{title}</summary>", *_markdown_lists(private, "**{}**"), "</details>"]
    return plain_lines("\n\n".join(parts) + "\n")
