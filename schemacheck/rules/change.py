"""A change as a rule saw it, and the pieces that the rules' messages share."""

from __future__ import annotations

from collections.abc import Hashable

import attrs

from schemacheck.rules.rule import ERROR, WARNING, Levels, Rule
from schemacheck.schema.printer import show_default, show_type
from schemacheck.schema.values import Argument, Default

# One argument or return, as the old schema has it and as the new one does.
ArgumentPair = tuple[Argument, Argument]

USE_A_NEW_OVERLOAD = "Keep this overload as it was, and put the change in a new one."
# Follows any advice to add an argument. A kernel that lacks it fails only once a call passes it.
UPDATE_THE_KERNELS = "Add it to every kernel too, the fake kernel included; a Python kernel needs the default as well."


@attrs.frozen
class Change:
    """One cause of a break. It becomes a `Finding` once it has a level, a place and an example call."""

    rule: Rule
    # An argument's name, or a `return_title`, or None where the change is to the whole operator.
    argument: str | None
    message: str
    # What tells it from another change of the same rule and argument.
    values: Hashable = None
    # The argument concerned, on each side.
    old: Argument | None = None
    new: Argument | None = None
    # What a call would show that binding it cannot, such as "now writes to x".
    effect: str | None = None
    # The profiles in which this case of the rule only warns, unless the user has set the rule's level.
    only_warns_in: tuple[str, ...] = ()
    # Advice for this case, in place of the rule's.
    fix: str | None = None

    def level(self, levels: Levels) -> str:
        level = levels.level_of(self.rule)
        if level == ERROR and levels.profile in self.only_warns_in and not levels.is_explicit(self.rule):
            return WARNING
        return level


def return_title(number: int) -> str:
    """What stands for a return where an argument would have its name. The first is number 1."""
    return f"return {number}"


def is_return_title(argument: str | None) -> bool:
    return argument is not None and argument.startswith("return ")


def spell_default(default: Default) -> str:
    """A default as its author wrote it, so that `float16` is not shown as 5."""
    if default.written and default.written.isprintable():
        return default.written
    return show_default(default)


def format_default(default: Default | None) -> str:
    if default is None:
        return "no default"
    return f"`{spell_default(default)}`"


def format_type(argument: Argument) -> str:
    return f"`{show_type(argument.type)}`"


def format_argument(argument: Argument) -> str:
    return f"`{show_type(argument.type)} {argument.name}`"
