"""What every format is given."""

from __future__ import annotations

from pathlib import PurePath

import attrs

from schemacheck.gate.result import Outcome, Result
from schemacheck.library.places import Location

_NOT_FILES = ("torch:", "stdin")
_TOP = PurePath("/")


@attrs.frozen(kw_only=True)
class Report:
    """The outcome of a run, and how the user asked to see it."""

    outcome: Outcome
    # The command line that would accept the open breaks.
    accept_command: str
    verbose: bool = False
    colour: bool = False
    current_folder: PurePath = _TOP
    repository_root: PurePath = _TOP

    @property
    def result(self) -> Result:
        return self.outcome.result

    def path_from_root(self, location: Location | None) -> str | None:
        """A path as CI systems want it: from the top of the repository. The registry and stdin have none."""
        if location is None or location.path in _NOT_FILES:
            return None
        absolute = self.current_folder / location.path
        if absolute.is_relative_to(self.repository_root):
            return absolute.relative_to(self.repository_root).as_posix()
        return location.path
