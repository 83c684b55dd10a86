"""Tells which earlier sides a saved model dates from, since those have the schemas that it was saved with."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property

from schemacheck.config.settings import Settings
from schemacheck.gate.loading import load_used_by
from schemacheck.library.side import Side
from schemacheck.readers.loader import Loader
from schemacheck.readers.specs import GIT


class GoldenModels:
    """`earlier` has each baseline and the base, with the sources that named it. Nothing is read until it is asked."""

    def __init__(self, earlier: Mapping[Side, Sequence[str]], settings: Settings, loader: Loader) -> None:
        self._earlier = earlier
        self._settings = settings
        self._loader = loader

    def sides_having(self, digest: str) -> list[Side]:
        """A snapshot keeps no models, so it is taken to have each one, unless git shows that the model is new."""
        in_git = self._digests_in_git
        if in_git and not any(digest in digests for digests in in_git.values()):
            return []
        return [side for side in self._earlier if side not in in_git or digest in in_git[side]]

    @cached_property
    def _digests_in_git(self) -> dict[Side, set[str]]:
        # Most runs have no model, and need not pay for importing all that one is made of.
        from schemacheck.library.uses.models import SavedModel

        digests = {}
        for side, specs in self._earlier.items():
            if any(spec.startswith(GIT) for spec in specs):
                uses = [*side.uses, *load_used_by(self._settings, self._loader, specs).uses]
                digests[side] = {use.digest for use in uses if isinstance(use, SavedModel)}
        return digests
