"""`[[overrides]]`: other levels for some operators, such as private ones or prototypes."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs

from schemacheck import toml_input as toml
from schemacheck.allowlist.patterns import check_pattern
from schemacheck.errors import Error
from schemacheck.rules.levels import check_choice, make_levels
from schemacheck.rules.rule import NOTE, OFF, WARNING
from schemacheck.trees.selection import Glob

OVERRIDE_KEYS = ("op", "glob", "breaks", "level")


@attrs.frozen
class Override:
    """It applies to an operator that matches one of `op` and one of `glob`. An empty one of the two matches all."""

    op: tuple[str, ...] = ()
    # The files in which the baseline declares the operator.
    glob: tuple[Glob, ...] = ()
    # The highest level that a change to the operator can have.
    breaks: str | None = None
    level: Mapping[str, str] = attrs.Factory(dict)

    def subjects(self) -> list[str]:
        """What it applies to, as in "*::_* in mylib/prototype/**", for each pattern and each glob."""
        paths = [glob.pattern for glob in self.glob]
        if self.op and paths:
            return [f"{pattern} in {path}" for pattern in self.op for path in paths]
        return [*self.op, *paths]


def read_override(table: Mapping[str, Any], folder: Path) -> Override:
    for key in ("op", "glob"):
        if table.get(key) == []:
            raise Error(f"'{key}' is empty in an [[overrides]] table. Name some, or leave the key out")
    if "op" not in table and "glob" not in table:
        raise Error("each [[overrides]] needs 'op' or 'glob', to say which operators it is for")
    if "breaks" not in table and "level" not in table:
        raise Error("each [[overrides]] needs 'breaks' or 'level', to say what it changes")
    breaks = None
    if "breaks" in table:
        breaks = toml.as_text("breaks", table["breaks"])
        check_choice("'breaks'", breaks, (WARNING, NOTE, OFF))
    level = toml.as_assignments("level", table.get("level", {}))
    make_levels("default", level)  # refuses an unknown rule or level
    return Override(
        op=tuple(check_pattern(pattern) for pattern in toml.as_texts("op", table.get("op", []))),
        glob=tuple(Glob(folder, pattern) for pattern in toml.as_texts("glob", table.get("glob", []))),
        breaks=breaks,
        level=level,
    )
