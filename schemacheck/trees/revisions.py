"""Finds the commit that a revision names, and says what to fetch when a clone lacks it."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable
from fnmatch import fnmatchcase

from schemacheck.errors import Error
from schemacheck.trees.git import Repository

_WILDCARD = re.compile(r"[*?]|\[[^\]]*\]")
# A final release. Anything else after the numbers, such as `rc1` or `.dev0`, makes a pre-release.
_RELEASE = re.compile(
    r"[-_/]?[vV]?(?P<numbers>[0-9]{1,20}(?:\.[0-9]{1,20})*)(?:[-.]?post(?P<post>[0-9]{1,20}))?(?:\+.*)?"
)


def is_tag_pattern(name: str) -> bool:
    """No branch or tag can have a wildcard in its name. Within braces one is part of a search of the log."""
    return "{" not in name and _WILDCARD.search(name) is not None


def version_tags(repository: Repository, pattern: str) -> list[str]:
    return releases_among(repository.words("for-each-ref", "--format=%(refname:lstrip=2)", "refs/tags"), pattern)


def releases_among(tags: Iterable[str], pattern: str) -> list[str]:
    """The tags that match a pattern such as `v*` and name a final release, from the lowest version to the highest."""
    literal_parts = _WILDCARD.split(pattern)
    # The version is what is left of a tag without these, as in `mylib-v1.2-release` for `mylib-v1.*-release`.
    prefix, suffix = literal_parts[0].rstrip("0123456789."), literal_parts[-1].lstrip("0123456789.")
    versions = {}
    for tag in tags:
        release = _RELEASE.fullmatch(tag.removeprefix(prefix).removesuffix(suffix))
        if release and fnmatchcase(tag, pattern):
            numbers = [int(number) for number in release["numbers"].split(".")]
            while numbers and numbers[-1] == 0:
                numbers.pop()
            versions[tag] = (numbers, int(release["post"] or -1))
    return sorted(versions, key=lambda tag: (versions[tag], tag))


def require_version_tags(repository: Repository, pattern: str) -> list[str]:
    tags = version_tags(repository, pattern)
    if tags:
        return tags
    message = f"git:{pattern}: no tag that matches '{pattern}' names a release (pre-releases do not count)"
    if remotes := repository.words("remote"):
        depth = ["--unshallow"] if repository.is_shallow() else []
        command = ["git", "fetch", "--tags", *depth, _remote_of(pattern, remotes)]
        message += f". This clone may lack the tags. Run: {shlex.join(command)}"
    raise Error(message)


def with_tags_chosen(repository: Repository, revision: str) -> str:
    """The revision with the highest tag in place of each pattern, as in `v1.2...` for `v*...`."""
    names = revision.split("...")
    return "...".join(require_version_tags(repository, name)[-1] if is_tag_pattern(name) else name for name in names)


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
    if not _is_certain(repository, merge_base, left_commit, right_commit):
        raise Error(
            f"git:{revision}: the history of '{left}' and '{right}' is cut off, so their merge base is not certain. "
            "This clone is shallow. Run: git fetch --unshallow"
        )
    return merge_base


def _is_certain(repository: Repository, merge_base: str, left: str, right: str) -> bool:
    """Behind a commit at which a shallow clone is cut off, there may be a later common ancestor than git can see."""
    if merge_base in (left, right):
        return True
    cut_off = repository.shallow_commits()
    return not cut_off or cut_off.isdisjoint(repository.words("rev-list", left, right, f"^{merge_base}"))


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
