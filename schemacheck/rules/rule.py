"""What a rule is, and the words for its levels, directions and callers."""

from __future__ import annotations

import enum
from collections.abc import Mapping

from msgspec import Struct

ERROR, WARNING, NOTE, OFF = LEVELS = ("error", "warning", "note", "off")
BACKWARD, FORWARD = "backward", "forward"
PROFILES = ("default", "torch")
POSITIONAL, KEYWORD, SCRIPT, MOBILE, EXPORT = EVERYONE = ("positional", "keyword", "TorchScript", "mobile", "export")

# Values of `Rule.note_without_call`.
ONLY_MOBILE_BREAKS = "Only saved mobile models break, so no call shows it."
SCRIPT_BREAKS = "No Python call was found that shows it; TorchScript and saved models break."


class ShownBy(enum.Enum):
    """The kind of example call to try for a change."""

    PASSING_THE_ARGUMENT = enum.auto()
    PASSING_EVERY_ARGUMENT = enum.auto()
    OMITTING_THE_ARGUMENT = enum.auto()
    PASSING_A_DYNAMIC_SIZE = enum.auto()
    NO_CALL = enum.auto()


class Rule(Struct, frozen=True, eq=False, kw_only=True):
    """All that is known about one rule. It stands beside its check, and `explain`, the docs and the gate read it.

    A change rule compares an old declaration with a new one. A problem rule, made with `problem_rule`, judges one side.
    """

    id: str
    summary: str
    why: str
    # Whom it breaks.
    callers: tuple[str, ...]
    fix: str
    # A change rule's example, as the lines of two snapshots.
    old: str = ""
    new: str = ""
    # Its level in each profile.
    default: str = ERROR
    torch: str = ERROR
    # Empty for a problem rule.
    direction: str = BACKWARD
    # Why the two profiles differ.
    departure: str = ""
    # An example that two snapshots cannot give: source code in `example_language`, or prose if that is empty.
    example: str = ""
    example_language: str = ""

    # The rest says how the other stages treat a change rule's findings.

    # False where two schemas cannot show it, as with a tag. A compatible or pinned schema then does not vouch for it.
    is_about_schema: bool = True
    is_about_marks: bool = False
    # An operator or an argument is gone, so a report says which of the baselines had it.
    is_removal: bool = False
    # After such an error, PyTorch's position-by-position forward check has nothing of its own to say.
    hides_forward_findings: bool = False
    shown_by: ShownBy = ShownBy.PASSING_THE_ARGUMENT
    # Ends the message when no example call was found.
    note_without_call: str = ""
    # The field of `diff` that it marks as breaking. None stands for an argument's type, or the whole argument.
    field: str | None = None
    # For a rule that is reported once however many arguments it touches, the value that their field now has.
    field_value: str | None = None
    # What `diff` adds where the changed fields do not make the break plain.
    release_note: str = ""

    @property
    def is_problem(self) -> bool:
        return not self.direction

    def level(self, profile: str) -> str:
        return self.torch if profile == "torch" else self.default


class Levels(Struct, frozen=True):
    """The level that each rule has in a run. `make_levels` makes one from what the user wrote."""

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


def problem_rule(
    *, id: str, summary: str, why: str, fix: str, example: str, example_language: str = "", default: str = ERROR
) -> Rule:
    """A rule about one side alone. It has no direction, and the torch profile turns it off."""
    return Rule(
        id=id,
        summary=summary,
        why=why,
        callers=(),
        fix=fix,
        default=default,
        torch=OFF,
        direction="",
        departure="PyTorch's script only compares schemas.",
        example=example,
        example_language=example_language,
    )
