"""Finds the repository or folder that a path belongs to, and opens each once in a run."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from schemacheck import files
from schemacheck.errors import Error
from schemacheck.trees.folders import Folder, Revision, WorkTree
from schemacheck.trees.git import Repository, find_root
from schemacheck.trees.revisions import resolve, with_tags_chosen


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

    def repositories_for(self, path: str, revision: str) -> list[WorkTree]:
        """Where to look for a revision of `path`, best first.

        A submodule is where its own repository and the current one both may have the revision. The current one's
        comes first, since that says which commit of the submodule the change started from.
        """
        own = self.work_tree(Path(os.path.realpath(path)))
        if own is None:
            raise Error(f"git:{revision}: {files.shown(path)} is not in a git repository")
        current = self.work_tree(Path.cwd())
        if current is None or current is own or not own.root.is_relative_to(current.root):
            return [own]
        if current.repository.has_submodule(own.root.relative_to(current.root).as_posix()):
            return [current, own]
        return [own]

    def revision(self, path: str, revision: str) -> Revision:
        """A revision of the repository that holds `path`. A pattern such as `v*` stands for its highest tag."""
        *preferred, last = self.repositories_for(path, revision)
        for work_tree in preferred:
            with suppress(Error):
                return self._revision(work_tree, revision)
        return self._revision(last, revision)

    def _revision(self, work_tree: WorkTree, revision: str) -> Revision:
        key = (work_tree.root, revision)
        if key not in self._revisions:
            name = with_tags_chosen(work_tree.repository, revision)
            self._revisions[key] = Revision(work_tree, name, resolve(work_tree.repository, name))
        return self._revisions[key]

    def submodule(self, revision: Revision, folder: str) -> Revision | None:
        """A submodule as a revision records it. None if it is not checked out, or lacks that commit."""
        work_tree = self.work_tree(revision.root / folder)
        if work_tree is None or work_tree.root != revision.root / folder:
            return None
        commit = revision.submodule_commit(folder)
        if work_tree.repository.ask("rev-parse", "--verify", "--quiet", f"{commit}^{{commit}}") is None:
            return None
        key = (work_tree.root, f"{commit} for {revision.revision}")
        if key not in self._revisions:
            self._revisions[key] = Revision(work_tree, str(revision.revision), commit)
        return self._revisions[key]

    def is_hidden_from(self, work_tree: WorkTree, path: Path) -> bool:
        """Whether git keeps no history of a path that is there: it is ignored, or in a repository of its own."""
        if not path.exists() or not path.is_relative_to(work_tree.root):
            return False
        if self.work_tree(path) is not work_tree:
            return True
        if path.is_dir():
            return self._is_ignored_folder(work_tree, path)
        return path.relative_to(work_tree.root).as_posix() not in work_tree.paths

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
            groups.setdefault(self._folder(root), []).append(path.relative_to(root).as_posix())
        return groups

    def _folder(self, root: Path) -> Folder:
        return self._folders.setdefault(root, Folder(root))

    def _is_ignored_folder(self, work_tree: WorkTree, path: Path) -> bool:
        """A folder whose sources git ignores was named on purpose, such as an installed package."""
        if path == work_tree.root or not path.is_dir():
            return False
        if any(map(self._is_source, work_tree.under(path.relative_to(work_tree.root).as_posix()))):
            return False
        return any(map(self._is_source, self._folder(path).paths))


def _roots_for(paths: Sequence[Path]) -> list[Path]:
    """Paths below the current folder share one root. Any others are kept apart, so that `/` is never listed."""
    folders = [path if path.is_dir() else path.parent for path in paths]
    below = [folder for folder in folders if folder.is_relative_to(Path.cwd())]
    return [Path(os.path.commonpath(below)) if folder in below else folder for folder in folders]
