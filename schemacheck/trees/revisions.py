"""Finds the commit that a revision names, and says what to fetch when a clone lacks it."""

from __future__ import annotations

import re
import shlex

from schemacheck.errors import Error
from schemacheck.trees.git import Repository


def resolve(repository: Repository, revision: str) -> str | None:
    """The commit that `REV`, `REV...` or `A...B` names, or None for HEAD before the first commit."""
    left, dots, right = revision.partition("...")
    if not dots:
        return _commit(repository, revision)
    left, right = left or "HEAD", right or "HEAD"
    left_commit, right_commit = _commit(repository, left), _commit(repository, right)
    if left_commit is None or right_commit is None:
        return None
    merge_base = repository.ask("merge-base", left_commit, right_commit)
    if merge_base is None:
        message = f"git:{revision}: '{left}' and '{right}' have no common ancestor"
        if repository.is_shallow():
            message += ". This clone is shallow. Run: git fetch --unshallow"
        raise Error(message)
    return merge_base


def _commit(repository: Repository, name: str) -> str | None:
    if name.startswith("-") or not name.isprintable() or ".." in name:
        raise Error(f"git:{name}: '{name}' is not a revision. Write git:REV, or git:REV... for the merge base")
    try:
        commit = repository.ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
    except Error as error:
        raise Error(f"git:{name}: {error}") from None
    if commit is None and name != "HEAD":
        raise Error(f"git:{name}: this repository has no revision '{name}'. {_how_to_fetch(repository, name)}")
    return commit


def _how_to_fetch(repository: Repository, revision: str) -> str:
    remotes = repository.words("remote")
    if not remotes:
        return "Check the spelling with `git branch --all` and `git tag`"
    remote = _remote_of(revision, remotes)
    wanted = _what_to_fetch(repository, revision, remote)
    if repository.is_shallow():
        return f"This clone is shallow. Run: {shlex.join(['git', 'fetch', '--unshallow', remote, *wanted])}"
    return f"If the name is right, run: {shlex.join(['git', 'fetch', remote, *wanted])}"


def _remote_of(revision: str, remotes: list[str]) -> str:
    for remote in remotes:
        if revision.startswith(f"{remote}/"):
            return remote
    return "origin" if "origin" in remotes else remotes[0]


def _what_to_fetch(repository: Repository, revision: str, remote: str) -> list[str]:
    """The last arguments of `git fetch`. There are none where more history is all that can help."""
    name = re.split(r"[~^@]", revision)[0]
    if name.startswith(f"{remote}/"):
        branch = name.removeprefix(f"{remote}/")
        return [f"+refs/heads/{branch}:refs/remotes/{name}"]
    if name in ("", "HEAD"):
        return []
    if name != revision and repository.ask("rev-parse", "--verify", "--quiet", name):
        return []
    if re.fullmatch(r"[0-9a-f]{40,64}", name):
        return [name]
    if re.fullmatch(r"[0-9a-f]{7,39}", name):
        # A server cannot be asked for a commit by a short id.
        return []
    if re.search(r"[0-9]\.[0-9]|^v[0-9]", name):
        return ["tag", name]
    return [f"{name}:{name}"]
