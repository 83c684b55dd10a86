"""Fetches what a checkout in CI lacks. Only the action does this: a command just says what to fetch."""

from __future__ import annotations

import re
from contextlib import suppress

from schemacheck.errors import Error
from schemacheck.trees.git import Repository
from schemacheck.trees.revisions import is_tag_pattern, releases_among, resolve, version_tags, with_tags_chosen

_REMOTE = "origin"
_FULL_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_SHORT_ID = re.compile(r"[0-9a-f]{4,63}")
_BEHIND_HEAD = re.compile(r"HEAD(?:[~^][0-9]*)*")
# A shallow checkout is deepened only as far as is needed. For a pull request's merge commit, the first step is enough.
_DEEPER = ("--depth=2", "--deepen=64", "--deepen=1024", "--unshallow")
_ALL_BRANCHES = f"+refs/heads/*:refs/remotes/{_REMOTE}/*"


def fetch_merge_base(repository: Repository, name: str) -> str:
    """Fetch the merge base of HEAD and a branch, tag or commit. Returns its revision, such as `origin/main...`."""
    if is_tag_pattern(name):
        fetch_baseline(repository, name)
        name = with_tags_chosen(repository, name)
    for local_name in _local_names(name):
        if _resolves(repository, f"{local_name}..."):
            return f"{local_name}..."
    local_name, refspecs = _find_on_remote(repository, name)
    revision = f"{local_name}..."
    head = resolve(repository, "HEAD") or "HEAD"
    if refspecs and not repository.is_shallow():
        repository.fetch(_REMOTE, *refspecs)
    for depth in _DEEPER:
        if repository.is_shallow() and not _resolves(repository, revision):
            repository.fetch(depth, _REMOTE, *refspecs, head)
    if not refspecs and not _resolves(repository, revision):
        # A server cannot be asked for a commit by a short id, and this one is not behind HEAD.
        repository.fetch(_REMOTE, _ALL_BRANCHES)
    return revision


def fetch_baseline(repository: Repository, revision: str) -> None:
    """Fetch the one commit that a baseline names, or the highest release among the tags that it matches.

    Do this before fetching a merge base, since it can cut a shallow clone's history short.
    """
    if is_tag_pattern(revision):
        revision = _highest_release(repository, revision) or "HEAD"
    if _resolves(repository, revision):
        return
    # Of anything that cannot be found, the check itself gives the best account.
    with suppress(Error):
        _, refspecs = _find_on_remote(repository, revision)
        if refspecs:
            depth = ["--depth=1"] if repository.is_shallow() else []
            repository.fetch(*depth, _REMOTE, *refspecs)


def _highest_release(repository: Repository, pattern: str) -> str | None:
    try:
        refs = _remote_refs(repository, "refs/tags/*")
    except Error:
        # A full clone came with its tags, and the checkout may have kept no credentials.
        if repository.is_shallow() or not version_tags(repository, pattern):
            raise
        return None
    releases = releases_among([ref.removeprefix("refs/tags/") for ref in refs], pattern)
    return releases[-1] if releases else None


def _local_names(name: str) -> list[str]:
    """A branch is always the remote's: a local one of that name may be the very change that is checked."""
    if name.startswith("refs/tags/") or _FULL_ID.fullmatch(name) or _BEHIND_HEAD.fullmatch(name):
        return [name]
    names = [f"{_REMOTE}/{_as_branch(name)}", f"tags/{name}"]
    if _SHORT_ID.fullmatch(name):
        names.append(name)
    return names


def _as_branch(name: str) -> str:
    return re.sub(rf"^(refs/heads/|(refs/remotes/)?{_REMOTE}/)", "", name)


def _find_on_remote(repository: Repository, name: str) -> tuple[str, list[str]]:
    """What a branch, tag or commit will be called here, and the refspecs that fetch it."""
    if _FULL_ID.fullmatch(name):
        return name, [name]
    branch, tag = _as_branch(name), name.removeprefix("refs/tags/")
    refs = _remote_refs(repository, f"refs/heads/{branch}", f"refs/tags/{tag}")
    if f"refs/heads/{branch}" in refs:
        return f"{_REMOTE}/{branch}", [f"+refs/heads/{branch}:refs/remotes/{_REMOTE}/{branch}"]
    if f"refs/tags/{tag}" in refs:
        return tag, [f"+refs/tags/{tag}:refs/tags/{tag}"]
    if _SHORT_ID.fullmatch(name) or _BEHIND_HEAD.fullmatch(name):
        # Only more history can find it.
        return name, []
    raise Error(f"{_REMOTE} has no branch or tag '{name}', and that is not the id of a commit")


def _remote_refs(repository: Repository, *patterns: str) -> list[str]:
    # Each line is an object id and a name.
    return repository.words("ls-remote", "--refs", _REMOTE, *patterns)[1::2]


def _resolves(repository: Repository, revision: str) -> bool:
    try:
        return resolve(repository, revision) is not None
    except Error:
        return False
