"""Finds the repository or folder that a path belongs to, and opens each once in a run."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from schemacheck import files
from schemacheck.errors import Error
from schemacheck.trees.folders import Folder, Revision, WorkTree
from schemacheck.trees.git import Repository, find_root


class Checkouts:
    def __init__(self) -> None:
        self._work_trees: dict[Path, WorkTree] = {}
        self._revisions: dict[tuple[Path, str], Revision] = {}

    def close(self) -> None:
        for work in self._work_trees.values():
            work.repository.close()

    def work_tree(self, path: Path) -> WorkTree | None:
        root = find_root(path)
        if root is not None and root not in self._work_trees:
            self._work_trees[root] = WorkTree(Repository(root))
        return None if root is None else self._work_trees[root]

    def revision(self, path: str, revision: str) -> Revision:
        work = self.work_tree(Path(os.path.realpath(path)))
        if work is None:
            raise Error(f"git:{revision}: {files.shown(path)} is not in a git repository")
        if (work.root, revision) not in self._revisions:
            self._revisions[work.root, revision] = Revision(work, revision)
        return self._revisions[work.root, revision]

    def locate(self, tree: Revision, path: str) -> str:
        """The PATH of `git:REV:PATH` starts at the current folder or, as in git, at the top of the repository."""
        for start in (Path.cwd(), tree.root):
            inside = tree.relative(start / path)
            if inside is not None and (tree.is_file(inside) or tree.under(inside)):
                return str(start / path)
        return os.path.abspath(path)

    def group(self, paths: Sequence[Path]) -> list[tuple[Folder, list[str]]]:
        """Paths of one repository are read together, since they can include and import each other."""
        groups: dict[Folder, list[str]] = {}
        loose = []
        for path in paths:
            work = self.work_tree(path)
            inside = path.relative_to(work.root).as_posix() if work else ""
            # A folder that git ignores was named on purpose, such as an installed package.
            if work is None or (inside != "." and path.is_dir() and _all_ignored(work, inside)):
                loose.append(path)
            else:
                groups.setdefault(work, []).append(inside)
        folders = [path if path.is_dir() else path.parent for path in loose]
        shared = Path(os.path.commonpath(folders)) if folders else None
        for path, folder in zip(loose, folders, strict=True):
            root = shared if shared and shared.is_relative_to(Path.cwd()) else folder
            tree = next((known for known in groups if type(known) is Folder and known.root == root), Folder(root))
            groups.setdefault(tree, []).append(path.relative_to(root).as_posix())
        return list(groups.items())


def _all_ignored(work: WorkTree, folder: str) -> bool:
    return not any(path.startswith(f"{folder}/") for path in work.sources) and work.repository.ignores(folder)
