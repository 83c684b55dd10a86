"""Compares two configurations, and says which edits loosen the gate."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct

from schemacheck.config.overrides import Override
from schemacheck.library.wrappers import Wrapper
from schemacheck.readers.specs import TORCH, is_path, label
from schemacheck.rules.levels import Levels, find_rule, make_levels
from schemacheck.rules.rule import ERROR, LEVELS, WARNING

# A configuration as plain data. Each key that bears on the gate has a table, and a list is a table of its items.
_Outline = dict[str, dict[str, str]]
# The one name in the table of a key that holds a single value.
_VALUE = ""
_BREAKS, _FOR = "`breaks`", " for "


class Loosening(Struct, frozen=True):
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
    found = []
    for key, edits in _edits(before, after).items():
        if key == "overrides":
            descriptions = _describe_overrides(edits, before[key], _levels(now))
        else:
            descriptions = _describe(key, edits, before[key], after[key])
        found += [Loosening(key, what) for what in descriptions]
    if _is_reordered(before["overrides"], after["overrides"]):
        found.append(Loosening("overrides", "reorders the overrides, of which later ones win"))
    return found


def _levels(values: Mapping[str, Any]) -> Levels:
    return make_levels(values.get("profile", "default"), values.get("level"), values.get("forward", WARNING))


def _outline(values: Mapping[str, Any], named_rules: Iterable[str]) -> _Outline:
    levels = _levels(values)
    return {
        "ignore": _listed(values.get("ignore", ())),
        "exclude": _listed(glob.pattern for glob in values.get("exclude", ())),
        "against": _listed(label([source]) for source in values.get("against", ())),
        "used-by": _listed(label([source]) for source in values.get("used_by", ())),
        "with": _dependencies(values.get("dependencies", ())),
        "protect": _listed(values.get("protect", ())),
        "wrappers": _listed(_what_wrappers_read(values.get("wrappers", ()))),
        "only": _listed(values.get("only", ())),
        "sources": _listed(values.get("sources", ())),
        "strict": {_VALUE: "on" if values.get("strict") else "off"},
        "base": {_VALUE: label([values["base"]])} if "base" in values else {},
        "profile": {_VALUE: levels.profile},
        "forward": {_VALUE: levels.forward},
        "level": {rule: levels.level_of(find_rule(rule)) for rule in named_rules},
        "overrides": _override_settings(values.get("overrides", ())),
    }


def _dependencies(sources: Iterable[str]) -> dict[str, str]:
    """Every release of PyTorch has one name here, so that moving to the next drops nothing."""
    named = {}
    for source in sources:
        name = TORCH if source.startswith(TORCH) else label([source])
        named[name] = label([source])
    return named


def _what_wrappers_read(wrappers: Iterable[Wrapper]) -> Iterator[str]:
    for wrapper in wrappers:
        yield wrapper.function
        if wrapper.fake is not None:
            yield f"the `fake` of {wrapper.function}"


def _override_settings(overrides: Iterable[Override]) -> dict[str, str]:
    """The level that each override gives, under a name such as "breaks for *::_* in mylib/**".

    There is one for each pair of pattern and glob, so that narrowing an override only drops some.
    """
    settings: dict[str, str] = {}
    for override in overrides:
        levels = dict(override.level)
        if override.breaks is not None:
            levels[_BREAKS] = override.breaks
        for subject in override.subjects():
            for setting, level in levels.items():
                name = f"{setting}{_FOR}{subject}"
                settings.pop(name, None)  # a later one wins, and takes the later place
                settings[name] = level
    return settings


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
    dropped = ", ".join(edit.old or "" for edit in edits if edit.new is None)
    match key:
        case "ignore" | "exclude" if added:
            yield f"adds {added} to `{key}`"
        case "against" | "with" | "protect" | "wrappers" if dropped:
            yield f"drops {dropped} from `{key}`"
        case "used-by" if lost := _not_covered(before, after):
            yield f"drops {label(lost)} from `used-by`"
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


def _describe_overrides(edits: list[_Edit], before: Mapping[str, str], levels: Levels) -> Iterator[str]:
    """`levels` are those that hold where no override applies."""
    for name, old, new in edits:
        setting = name.partition(_FOR)[0]
        usual = ERROR if setting == _BREAKS else levels.level_of(find_rule(setting))
        if old is not None and new is not None:
            if _is_lower(new, old):
                yield f"lowers the override of {name} from {old} to {new}"
        elif new is not None:
            if _is_lower(new, usual):
                yield f"adds an override that sets {name} to {new}"
        elif old is not None:
            # With this one gone, the usual level holds again, or that of an earlier override.
            dropped = {edit.item for edit in edits if edit.new is None}
            earlier = takewhile(name.__ne__, before)
            fallbacks = [
                before[other] for other in earlier if other.startswith(setting + _FOR) and other not in dropped
            ]
            if any(_is_lower(level, old) for level in (usual, *fallbacks)):
                yield f"drops the override that sets {name} to {old}"


def _is_reordered(before: Mapping[str, str], after: Mapping[str, str]) -> bool:
    """Whether the overrides that stay now give their levels in another order."""
    return [before[name] for name in before if name in after] != [before[name] for name in after if name in before]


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
