"""What `check` compares when pre-commit runs it."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import closing
from typing import Any

import attrs

from schemacheck import files
from schemacheck.config.file import is_bare_revision
from schemacheck.config.settings import Settings
from schemacheck.gate.loading import make_loader
from schemacheck.gate.result import Outcome
from schemacheck.library.notices import Notice
from schemacheck.readers.loader import Loader
from schemacheck.readers.specs import GIT, is_path
from schemacheck.rules.rule import WARNING

_HEAD = f"{GIT}HEAD"


def hook_flags(settings: Settings, env: Mapping[str, str]) -> dict[str, Any]:
    """The flags to add to the hook's own. Defaults in its `args` would replace the configured baselines."""
    start, end = env.get("PRE_COMMIT_FROM_REF"), env.get("PRE_COMMIT_TO_REF")
    if not (start and end):
        return {} if settings.against else {"against": (_HEAD,)}
    if not _compares_revisions(settings):
        return {}
    with closing(make_loader(settings)) as loader:
        if loader.revision_of(GIT + end).commit == loader.revision_of(_HEAD).commit:
            return _starting_at(f"{GIT}{start}...", settings)
    # The range ends elsewhere, such as at the head of a pull request whose merge is checked out.
    flags = _starting_at(f"{GIT}{start}...{end}", settings)
    if "sources" in settings.flagged:
        return flags | {"sources": tuple(f"{GIT}{end}:{files.shown(path)}" for path in settings.sources)}
    return flags | {"sources": (GIT + end,)}


def _compares_revisions(settings: Settings) -> bool:
    """A range of commits says nothing about a build that is checked against a snapshot."""
    if not all(map(is_path, settings.sources)):
        return False
    return not settings.against or any(map(is_bare_revision, (*settings.against, settings.base or "")))


def _starting_at(start: str, settings: Settings) -> dict[str, Any]:
    """`start` replaces whatever stood for the start of the change. After a merge, that one would be HEAD itself."""
    if settings.base is not None and is_bare_revision(settings.base):
        against = [start if spec == settings.base else spec for spec in settings.against]
        return {"against": tuple(against or [start]), "base": start}
    against = [start if _follows_head(spec) else spec for spec in settings.against]
    return {"against": tuple(against or [start])}


def _follows_head(spec: str) -> bool:
    return spec == _HEAD or (is_bare_revision(spec) and spec.endswith("..."))


def warn_if_idle(outcome: Outcome, settings: Settings, loader: Loader) -> Outcome:
    """`pre-commit run --all-files` on a fresh checkout compares HEAD with itself, and so cannot fail."""
    starts = [settings.base] if settings.base else settings.against
    if not all(map(is_bare_revision, starts)) or not all(map(is_path, settings.sources)):
        return outcome
    head = loader.revision_of(_HEAD)
    if any(loader.revision_of(spec).commit != head.commit for spec in starts) or head.repository.has_changes():
        return outcome
    message = (
        f"There is nothing to compare: {starts[0]} is the commit that is checked out, and no file has changed. "
        "In CI, run: pre-commit run --from-ref BASE --to-ref HEAD"
    )
    notices = (*outcome.result.notices, Notice("nothing-to-compare", message, level=WARNING))
    return attrs.evolve(outcome, result=attrs.evolve(outcome.result, notices=notices))
