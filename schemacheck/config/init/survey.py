"""Reads a repository, and decides what its first configuration says."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path, PurePosixPath

import attrs

from schemacheck.config.init.extensions import Extension, find_extensions
from schemacheck.config.init.layout import Exclusion, paths_of_users, usual_exclusions
from schemacheck.library.side import Side
from schemacheck.readers.loader import Loader
from schemacheck.readers.specs import GIT
from schemacheck.trees.git import Repository
from schemacheck.trees.revisions import releases_among, version_tags
from schemacheck.trees.selection import Glob, Selection

_TAG_PATTERNS = ("v*", "[0-9]*")


@attrs.frozen
class LastRelease:
    # As in "v*".
    pattern: str
    tag: str
    operators: int
    # The highest of the lower versions that were built on it. If there is one, `tag` is probably mistyped.
    later_tag: str | None


@attrs.frozen(kw_only=True)
class Survey:
    # The library as the configuration makes `check` read it.
    side: Side
    exclusions: Sequence[Exclusion]
    # How many operators are declared in the files of each pattern.
    hidden: dict[str, int]
    used_by: Sequence[str]
    extensions: Sequence[Extension]
    # The default branch. None outside git.
    branch: str | None
    release: LastRelease | None

    @property
    def has_release_to_compare(self) -> bool:
        return self.release is not None and self.release.operators > 0


def survey(root: Path, loader: Loader) -> Survey:
    """`root` is the real path of the top of the repository."""
    sources = (str(root),)
    inside = partial(_inside, root)
    loader.selection = Selection(sources)
    inputs = loader.finder.find(sources)
    everything = loader.read(inputs)
    files = [inside(tree.folder.absolute(path)) for tree in inputs.code for path in tree.chosen]
    exclusions = usual_exclusions(root, files)

    loader.selection = Selection(sources, exclude=tuple(Glob(root, exclusion.pattern) for exclusion in exclusions))
    side = loader.load(sources)
    extensions = []
    if side.stand_ins:
        extensions = find_extensions(side, loader.read(inputs, wants_uses=True).uses, inside)
        defines = tuple((Glob(root, glob), {macro: value}) for glob, macro, value in extensions if value)
        loader.selection = attrs.evolve(loader.selection, path_defines=defines)
        side = loader.load(sources)

    work_tree = loader.checkouts.work_tree(root)
    return Survey(
        side=side,
        exclusions=exclusions,
        hidden={exclusion.pattern: _operators_in(exclusion, everything, root) for exclusion in exclusions},
        used_by=paths_of_users(exclusions),
        extensions=extensions,
        branch=work_tree.repository.default_branch() if work_tree else None,
        release=_last_release(work_tree.repository, loader) if work_tree else None,
    )


def _inside(root: Path, path: str) -> PurePosixPath:
    return PurePosixPath(Path(os.path.relpath(path, root)).as_posix())


def _operators_in(exclusion: Exclusion, side: Side, root: Path) -> int:
    files = set(exclusion.files)
    part = Side(exclusion.pattern)
    part.add(declaration for declaration in side.declarations() if _inside(root, declaration.origin.path) in files)
    return part.count()


def _last_release(repository: Repository, loader: Loader) -> LastRelease | None:
    """Where tags are spelt both as `v1.2` and as `1.2`, the spelling of the later release is the one in use."""
    patterns = {tags[-1]: pattern for pattern in _TAG_PATTERNS if (tags := version_tags(repository, pattern))}
    if not patterns:
        return None
    references = [f"refs/tags/{tag}" for tag in patterns]
    tag = repository.words("for-each-ref", "--sort=creatordate", "--format=%(refname:lstrip=2)", *references)[-1]
    pattern = patterns[tag]
    return LastRelease(pattern, tag, loader.load([GIT + pattern]).count(), _later_tag(repository, tag, pattern))


def _later_tag(repository: Repository, tag: str, pattern: str) -> str | None:
    commit = f"refs/tags/{tag}^{{commit}}"
    descendants = repository.words(
        "for-each-ref", "--format=%(refname:lstrip=2)", f"--contains={commit}", f"--no-merged={commit}", "refs/tags"
    )
    later = releases_among(descendants, pattern)
    return later[-1] if later else None
