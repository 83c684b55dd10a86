"""What a rule is, and the words for its levels, directions and callers."""

from __future__ import annotations

import attrs

ERROR, WARNING, NOTE, OFF = LEVELS = ("error", "warning", "note", "off")
BACKWARD, FORWARD = "backward", "forward"
PROFILES = ("default", "torch")
POSITIONAL, KEYWORD, SCRIPT, MOBILE, EXPORT = EVERYONE = ("positional", "keyword", "TorchScript", "mobile", "export")


@attrs.frozen
class Rule:
    """The one description of a rule. `explain`, the docs and the tests all read it.

    `old` and `new` are an example, as the lines of two snapshots. `departure` says why the profiles differ.
    """

    id: str
    summary: str
    why: str
    callers: tuple[str, ...]
    fix: str
    old: str
    new: str
    default: str = ERROR
    torch: str = ERROR
    direction: str = BACKWARD
    departure: str = ""

    def level(self, profile: str) -> str:
        return self.torch if profile == "torch" else self.default
