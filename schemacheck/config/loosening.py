"""Compares two configurations, and says which edits loosen the gate."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from schemacheck.readers.specs import is_path, label
from schemacheck.rules.levels import make_levels
from schemacheck.rules.rule import LEVELS, WARNING

# A configuration as plain data. Each key that bears on the gate has a table, and a list is a table of its items.
_Outline = dict[str, dict[str, str]]
# The one name in the table of a key that holds a single value.
_VALUE = ""


class Loosening(NamedTuple):
    key: str
    # Completes the sentence "This change loosens the gate: it ...".
    what: str


class _Edit(NamedTuple):
    """One item of a key that was added (`old` is None), dropped (`new` is None) or changed."""

    item: str
    old: str | None
    new: str | None


def loosenings(then: Mapping[str, Any], now: Mapping[str, Any]) -> list[Loosening]:
    """`then` and `now` are the values of two configurations."""
    named_rules = sorted({*then.get("level", ()), *now.get("level", ())})
    before, after = _outline(then, named_rules), _outline(now, named_rules)
    return [
        Loosening(key, what)
        for key, edits in _edits(before, after).items()
        for what in _describe(key, edits, before[key], after[key])
    ]


def _outline(values: Mapping[str, Any], named_rules: Iterable[str]) -> _Outline:
    profile, forward = values.get("profile", "default"), values.get("forward", WARNING)
    levels = make_levels(profile, values.get("level"), forward)
    return {
        "ignore": _listed(values.get("ignore", ())),
        "exclude": _listed(glob.pattern for glob in values.get("exclude", ())),
        "against": _listed(label([source]) for source in values.get("against", ())),
        "protect": _listed(values.get("protect", ())),
        "wrappers": _listed(wrapper.function for wrapper in values.get("wrappers", ())),
        "only": _listed(values.get("only", ())),
        "sources": _listed(values.get("sources", ())),
        "strict": {_VALUE: "on" if values.get("strict") else "off"},
        "base": {_VALUE: label([values["base"]])} if "base" in values else {},
        "profile": {_VALUE: profile},
        "forward": {_VALUE: forward},
        "level": {rule: levels.of[rule] for rule in named_rules},
    }


def _listed(items: Iterable[str]) -> dict[str, str]:
    return {item: item for item in items}


def _edits(before: _Outline, after: _Outline) -> dict[str, list[_Edit]]:
    """The edits of each key that has some, in the order of the outline."""
    if before == after:
        return {}
    # Importing deepdiff costs as much as a whole check, and few changes edit the configuration.
    from deepdiff import DeepDiff

    tree = DeepDiff(before, after, view="tree", threshold_to_diff_deeper=0, ignore_private_variables=False)
    changed = {tuple(difference.path(output_format="list")) for group in tree.values() for difference in group}
    edits: dict[str, list[_Edit]] = {}
    for key in before:
        for item in before[key] | after[key]:
            if (key, item) in changed:
                edits.setdefault(key, []).append(_Edit(item, before[key].get(item), after[key].get(item)))
    return edits


def _describe(key: str, edits: list[_Edit], before: Mapping[str, str], after: Mapping[str, str]) -> Iterator[str]:
    """Put into words those edits of one key that loosen the gate."""
    added = ", ".join(edit.item for edit in edits if edit.old is None)
    dropped = ", ".join(edit.item for edit in edits if edit.new is None)
    match key:
        case "ignore" | "exclude" if added:
            yield f"adds {added} to `{key}`"
        case "against" | "protect" | "wrappers" if dropped:
            yield f"drops {dropped} from `{key}`"
        case "only" if not before:
            yield f"limits the check to {added}"
        case "only" if dropped and after:
            yield f"drops {dropped} from `only`"
        case "sources" if after and (lost := _not_covered(before or ["."], after)):
            yield f"drops {label(lost)} from `sources`"
        case "strict" if after[_VALUE] == "off":
            yield "switches `strict` off"
        case "base" if after:
            yield f"sets `base` to {after[_VALUE]}"
        case "profile" if after[_VALUE] == "torch":
            yield "sets `profile` to torch"
        case "forward" if _is_lower(after[_VALUE], before[_VALUE]):
            yield f"lowers `forward` from {before[_VALUE]} to {after[_VALUE]}"
        case "level":
            for rule, old, new in edits:
                if old and new and _is_lower(new, old):
                    yield f"lowers {rule} from {old} to {new}"


def _is_lower(level: str, other: str) -> bool:
    return LEVELS.index(level) > LEVELS.index(other)


def _not_covered(old_sources: Iterable[str], new_sources: Mapping[str, str]) -> list[str]:
    """The old sources that are neither among the new ones, nor inside one of them."""
    folders = [Path(source).absolute() for source in new_sources if is_path(source)]
    return [
        source
        for source in old_sources
        if source not in new_sources and not any(Path(source).absolute().is_relative_to(folder) for folder in folders)
    ]
