"""What every format is given."""

from __future__ import annotations

from pathlib import PurePath

import attrs

from schemacheck.gate.result import Outcome, Result
from schemacheck.library.places import Location
from schemacheck.reports.wrapping import DEFAULT_WIDTH

_TOP = PurePath("/")


@attrs.frozen(kw_only=True)
class Report:
    """The outcome of a run, and how the user asked to see it."""

    outcome: Outcome
    # The command line that would accept the open breaks, if there are any.
    accept_command: str | None = None
    verbose: bool = False
    colour: bool = False
    width: int = DEFAULT_WIDTH
    current_folder: PurePath = _TOP
    repository_root: PurePath = _TOP

    @property
    def result(self) -> Result:
        return self.outcome.result

    @property
    def is_brief(self) -> bool:
        """Whether to say nothing about what has long been so, beyond counting it."""
        return self.result.passed and not self.verbose

    def path_from_root(self, location: Location | None) -> str | None:
        """A path as CI systems want it: from the top of the repository. Stdin and `torch:` have none."""
        if location is None or location.path == "stdin" or location.path.startswith("torch:"):
            return None
        absolute = self.current_folder / location.path
        if absolute.is_relative_to(self.repository_root):
            return absolute.relative_to(self.repository_root).as_posix()
        return location.path
