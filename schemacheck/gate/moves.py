"""Follows the files that one side reads and the other does not.

A file that moves into the checked sources would have all its operators taken for new, and a break in it would pass.
A file that is newly excluded would have all its operators taken for removed.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from posixpath import basename

from schemacheck.library.notices import Notice
from schemacheck.library.side import Side
from schemacheck.readers.loader import Loader
from schemacheck.readers.table import is_source_code
from schemacheck.readers.views import SourceTree, choose_files
from schemacheck.schema.names import split_name
from schemacheck.trees.folders import Revision, WorkTree
from schemacheck.wording import format_count, format_names

_WORD = re.compile(rb"\w+")


def follow_moves(checked: Side, earlier: Sequence[Side], loader: Loader, base: Side | None) -> None:
    """Add to the earlier sides what has entered the checked sources since, and take from them what has left."""
    pairs = [pair for side in earlier if (pair := _pair_up(checked, side, loader))]
    for pair in pairs:
        pair.adopt_arrivals()

    # A new exclusion must not hide a break of the very change that makes it. A release is no change's start.
    departures = [_Departures(pair) for pair in pairs if pair.files_that_left()]
    still_compared: set[str] = set()
    for departure in departures:
        pair = departure.pair
        if pair.earlier is base or (base is None and not pair.revision.is_tag()):
            still_compared |= departure.compare_changed()
            departure.tell(still_compared)
    for departure in departures:
        departure.forget_all_but(still_compared)


def _pair_up(checked: Side, earlier: Side, loader: Loader) -> _Pair | None:
    revision = loader.inputs_of(earlier).revision
    if revision is None:
        return None
    for now in loader.inputs_of(checked).code:
        if isinstance(now.folder, WorkTree | Revision) and now.folder.root == revision.root:
            return _Pair(checked, now, earlier, revision, loader)
    return None


class _Pair:
    """The checked side and one revision of the same repository. `now` and `then` have the files that each chose."""

    def __init__(self, checked: Side, now: SourceTree, earlier: Side, revision: Revision, loader: Loader) -> None:
        self.checked, self.now = checked, now
        self.earlier, self.revision = earlier, revision
        self._loader = loader
        own = [tree for tree in loader.inputs_of(earlier).code if tree.folder is revision]
        self.then = own[0] if own else SourceTree(revision, {}, loader.finder.selection_at(revision))

    def read(self, tree: SourceTree, paths: Iterable[str]) -> Side:
        side = Side(f"files that moved since {self.revision.revision}")
        self._loader.read_code(tree.with_only(paths), side)
        return side

    def adopt_arrivals(self) -> None:
        """Give the earlier side the operators that were outside its sources, and are inside the checked ones."""
        newcomers = self.checked.operators.keys() - self.earlier.operators.keys()
        unread = [path for path in self.revision.paths if path not in self.then.chosen and is_source_code(path)]
        moved = self._moved_whole(unread)
        suspects = moved | self._edited_and_naming(newcomers, unread)
        if not suspects:
            return
        before = self.read(self.then, suspects)
        # An operator that is still declared out there has not moved. The checked one is its namesake.
        outside = [path for path in suspects if path in self.now.paths() and path not in self.now.chosen]
        stayed = self.read(self.now, outside).operators
        arrived = {name for name in newcomers & before.operators.keys() if name not in stayed}

        # A file that is gone, and one of whose operators has arrived, has moved with all the others.
        homes = {declaration.origin.path for name in arrived for declaration in before.operators[name]}
        moved |= {path for path in suspects if path not in self.now.paths() and self.then.locate(path).path in homes}
        if moved:
            tree = self.then.with_only(moved)
            self._loader.inputs_of(self.earlier).code.append(tree)
            self._loader.read_code(tree, self.earlier, wants_uses=bool(self.earlier.uses))
        for name in arrived - self.earlier.operators.keys():
            self.earlier.add(before.operators[name])

    def _moved_whole(self, unread: Sequence[str]) -> set[str]:
        """The files that are checked now where they stood, or under the same name in another folder."""
        moved = {path for path in unread if path in self.now.chosen}
        new_files: dict[str, list[str]] = {}
        for path in self.now.chosen:
            if not self.revision.is_file(path):
                new_files.setdefault(basename(path), []).append(path)
        gone = [path for path in unread if path not in self.now.paths() and basename(path) in new_files]
        self.revision.prefetch(gone)
        for path in gone:
            if any(_are_alike(self.then.read(path), self.now.read(new)) for new in new_files[basename(path)]):
                moved.add(path)
        return moved

    def _edited_and_naming(self, operators: Collection[str], unread: Sequence[str]) -> set[str]:
        """The files that have changed or gone, and whose old text has the name of one of the operators."""
        if not operators:
            return set()
        words = {split_name(name)[1].encode() for name in operators}
        edited = [path for path in unread if not self.revision.is_same_in(self.now.folder, path)]
        self.revision.prefetch(edited)
        return {path for path in edited if not words.isdisjoint(_WORD.findall(self.then.read(path)))}

    def files_that_left(self) -> set[str]:
        """Today's files that are not checked, and that would be under the revision's own settings."""
        then, now = self.then.selection, self.now.selection
        if (then.paths, then.exclude) == (now.paths, now.exclude):
            return set()
        named = {self.revision.relative(Path(path)): path for path in (*then.paths, *now.paths)}
        inside = {path: spelt for path, spelt in named.items() if path is not None}
        left = choose_files(self.now.folder, inside, then).keys() - self.now.chosen.keys()
        return set(filter(is_source_code, left))


def _are_alike(old: bytes, new: bytes) -> bool:
    """Whether they share most of their lines, which is roughly how git tells a renamed file."""
    old_lines, new_lines = set(old.splitlines()), set(new.splitlines())
    return 2 * len(old_lines & new_lines) > max(len(old_lines), len(new_lines))


class _Departures:
    """The operators of an earlier side whose files are no longer checked."""

    def __init__(self, pair: _Pair) -> None:
        self.pair = pair
        paths = pair.files_that_left()
        self._today = pair.read(pair.now, paths)
        # These have been deleted since, but would not be checked if they had not.
        deleted = [path for path in pair.then.chosen if path not in pair.now.paths() and self._is_excluded_now(path)]
        self._files = {pair.then.locate(path).path for path in (*paths, *deleted)}
        self._names = set()
        for name, declarations in pair.earlier.operators.items():
            is_in_those_files = all(declaration.origin.path in self._files for declaration in declarations)
            if name not in pair.checked.operators and (is_in_those_files or name in self._today.operators):
                self._names.add(name)

    def _is_excluded_now(self, path: str) -> bool:
        choice = self.pair.then.chosen[path]
        return self.pair.now.selection.excludes(self.pair.now.folder.absolute(path), choice.inside_source)

    def compare_changed(self) -> set[str]:
        """Give the checked side today's declarations of those that have changed or gone, and name these."""
        changed = set()
        for name in sorted(self._names):
            today = self._today.operators.get(name, [])
            if {one.text for one in today} != {one.text for one in self.pair.earlier.operators[name]}:
                changed.add(name)
                self.pair.checked.add(today)
        return changed

    def tell(self, still_compared: set[str]) -> None:
        if names := sorted(self._names - still_compared):
            count = format_count(len(names), "operator")
            message = f"The files of {count} are newly excluded, and no longer checked: {format_names(names)}."
            self.pair.checked.notices.append(Notice("newly-excluded", message))

    def forget_all_but(self, still_compared: set[str]) -> None:
        earlier = self.pair.earlier
        for name in self._names - still_compared:
            del earlier.operators[name]
        for name, declarations in earlier.operators.items():
            # Of an operator with several copies, the others are still checked.
            kept = [declaration for declaration in declarations if declaration.origin.path not in self._files]
            if kept and name not in still_compared:
                earlier.operators[name] = kept
        if earlier.unresolved is not None:
            earlier.unresolved = [gap for gap in earlier.unresolved if gap.location.path not in self._files]
