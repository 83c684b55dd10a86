"""The level that each rule has in a run."""

from __future__ import annotations

from collections.abc import Mapping

import attrs

from schemacheck.errors import Error, nearest
from schemacheck.rules.catalogue import RULES
from schemacheck.rules.rule import FORWARD, LEVELS, OFF, PROFILES, WARNING, Rule

FORWARD_LEVELS = ("off", "warning", "error")


@attrs.frozen
class Levels:
    profile: str
    # The level of all the forward rules.
    forward: str
    # The levels that the user set, by the rule's id.
    explicit: Mapping[str, str]

    def level_of(self, rule: Rule) -> str:
        if rule.id in self.explicit:
            return self.explicit[rule.id]
        if rule.direction == FORWARD:
            return self.forward
        return rule.level(self.profile)

    def is_on(self, rule: Rule) -> bool:
        return self.level_of(rule) != OFF

    def is_explicit(self, rule: Rule) -> bool:
        return rule.id in self.explicit

    @property
    def of(self) -> dict[str, str]:
        """The level of every rule, by its id."""
        return {rule.id: self.level_of(rule) for rule in RULES.values()}


def find_rule(name: str) -> Rule:
    if name not in RULES:
        raise Error(f"there is no rule '{name}'.{nearest(name, RULES)} `schemacheck explain` lists the rules.")
    return RULES[name]


def check_choice(what: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise Error(f"{what} is one of {', '.join(choices)}, not '{value}'")


def make_levels(profile: str = "default", overrides: Mapping[str, str] | None = None, forward: str = WARNING) -> Levels:
    """Raises `Error` for a profile, rule or level that does not exist."""
    check_choice("the profile", profile, PROFILES)
    check_choice("the forward level", forward, FORWARD_LEVELS)
    explicit = dict(overrides or {})
    for name, level in explicit.items():
        check_choice(f"the level of {find_rule(name).id}", level, LEVELS)
    return Levels(profile, forward, explicit)
