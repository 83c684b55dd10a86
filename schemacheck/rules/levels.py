"""Looks up the rules, profiles and levels that a user names, and refuses those that do not exist."""

from __future__ import annotations

from collections.abc import Mapping

from schemacheck.errors import Error, nearest
from schemacheck.rules.rule import LEVELS, PROFILES, WARNING, Levels, Rule

__all__ = ["FORWARD_LEVELS", "Levels", "check_choice", "find_rule", "make_levels"]

FORWARD_LEVELS = ("off", "warning", "error")


def find_rule(name: str) -> Rule:
    # Only a run that names a rule pays for importing them all.
    from schemacheck.rules.catalogue import RULES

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
