"""Finds the repository or folder that a path belongs to, and opens each once in a run."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from schemacheck import files
from schemacheck.errors import Error
from schemacheck.trees.folders import Folder, Revision, WorkTree
from schemacheck.trees.git import Repository, find_root


class Checkouts:
    """The trees that a run has opened. `is_source` says which files some reader takes."""

    def __init__(self, is_source: Callable[[str], bool]) -> None:
        self._is_source = is_source
        self._folders: dict[Path, Folder] = {}
        self._work_trees: dict[Path, WorkTree] = {}
        self._revisions: dict[tuple[Path, str], Revision] = {}

    def close(self) -> None:
        for work_tree in self._work_trees.values():
            work_tree.repository.close()

    def work_tree(self, path: Path) -> WorkTree | None:
        root = find_root(path)
        if root is None:
            return None
        if root not in self._work_trees:
            self._work_trees[root] = WorkTree(Repository(root))
        return self._work_trees[root]

    def revision(self, path: str, revision: str) -> Revision:
        """A revision of the repository that holds `path`."""
        work_tree = self.work_tree(Path(os.path.realpath(path)))
        if work_tree is None:
            raise Error(f"git:{revision}: {files.shown(path)} is not in a git repository")
        key = (work_tree.root, revision)
        if key not in self._revisions:
            self._revisions[key] = Revision(work_tree, revision)
        return self._revisions[key]

    def group(self, paths: Sequence[Path]) -> dict[Folder, list[str]]:
        """Each tree with the paths inside it. These are read together, since they can include and import each other."""
        groups: dict[Folder, list[str]] = {}
        outside_git = []
        for path in paths:
            work_tree = self.work_tree(path)
            if work_tree is None or self._is_ignored_folder(work_tree, path):
                outside_git.append(path)
            else:
                groups.setdefault(work_tree, []).append(path.relative_to(work_tree.root).as_posix())
        for path, root in zip(outside_git, _roots_for(outside_git), strict=True):
            folder = self._folders.setdefault(root, Folder(root))
            groups.setdefault(folder, []).append(path.relative_to(root).as_posix())
        return groups

    def _is_ignored_folder(self, work_tree: WorkTree, path: Path) -> bool:
        """A folder that git ignores was named on purpose, such as an installed package. It is read as a plain one."""
        if path == work_tree.root or not path.is_dir():
            return False
        inside = path.relative_to(work_tree.root).as_posix()
        return not any(map(self._is_source, work_tree.under(inside))) and work_tree.repository.ignores(inside)


def _roots_for(paths: Sequence[Path]) -> list[Path]:
    """Paths below the current folder share one root. Any others are kept apart, so that `/` is never listed."""
    folders = [path if path.is_dir() else path.parent for path in paths]
    if folders:
        shared = Path(os.path.commonpath(folders))
        if shared.is_relative_to(Path.cwd()):
            return [shared] * len(folders)
    return folders
