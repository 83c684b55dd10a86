"""The level that each rule has in a run."""

from __future__ import annotations

from collections.abc import Mapping

import attrs

from schemacheck.errors import Error, nearest
from schemacheck.rules.catalogue import RULES
from schemacheck.rules.rule import FORWARD, LEVELS, PROFILES, WARNING, Rule

FORWARD_LEVELS = ("off", "warning", "error")


@attrs.frozen
class Levels:
    profile: str
    of: Mapping[str, str]


def find_rule(name: str) -> Rule:
    if name not in RULES:
        raise Error(f"there is no rule '{name}'.{nearest(name, RULES)} `schemacheck explain` lists the rules.")
    return RULES[name]


def check_choice(what: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise Error(f"{what} is one of {', '.join(choices)}, not '{value}'")


def make_levels(profile: str = "default", overrides: Mapping[str, str] | None = None, forward: str = WARNING) -> Levels:
    check_choice("the profile", profile, PROFILES)
    check_choice("the forward level", forward, FORWARD_LEVELS)
    levels = {rule.id: forward if rule.direction == FORWARD else rule.level(profile) for rule in RULES.values()}
    for name, level in (overrides or {}).items():
        check_choice(f"the level of {find_rule(name).id}", level, LEVELS)
        levels[name] = level
    return Levels(profile, levels)
