"""The Python files of one side: which file an import means, and which files can see a name."""

from __future__ import annotations

import posixpath
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from schemacheck.readers.python.source import SIGNS, WORD, Source, Text
from schemacheck.readers.reading import Tree

# Searching every file for a name is fastest for a few names. Past this many, an index of all words pays.
_SEARCHES_BEFORE_INDEX = 100


class Project:
    def __init__(self, tree: Tree, selected: Sequence[str], signs: Iterable[str], memo: dict[object, object]) -> None:
        self._tree, self._memo = tree, memo
        self._selected = selected
        self._sources: dict[str, Source] = {}
        self._texts: dict[str, Text] = {}
        self._searches = 0
        self.paths = {path for path in tree.paths() if path.endswith(".py")}.union(selected)
        self.signs = (*SIGNS, *signs)

    def text(self, path: str) -> Text:
        if path not in self._texts:
            data = self._tree.read(path)
            text = self._memo.get((Text, data))
            if not isinstance(text, Text):
                text = self._memo[Text, data] = Text(data)
            self._texts[path] = text
        return self._texts[path]

    def source(self, path: str) -> Source:
        if path not in self._sources:
            self._sources[path] = Source(path, self.text(path))
            self._sources[path].heat(self.signs)
        return self._sources[path]

    @cached_property
    def reach(self) -> list[str]:
        """The selected files, and the others that their imports may lead to: a wrapper can live in any of them."""
        others = defaultdict(list)
        for path in self.paths.difference(self._selected):
            others[posixpath.basename(_place(path)).encode()].append(path)
        reached: list[str] = []
        fresh = list(dict.fromkeys(self._selected))
        while fresh:
            reached += fresh
            words = {word for path in fresh for word in self._leads(path)} if others else set()
            fresh = [path for word in words for path in others.pop(word, [])]
        return sorted(reached)

    def _leads(self, path: str) -> set[bytes]:
        # `from . import x` reaches a package without naming it.
        return {b"", *self.text(path).import_words, *path.encode(errors="replace").split(b"/")}

    def reads_as(self, other: Project, names: Collection[str]) -> bool:
        """Whether this side differs from one that was read only in files that have nothing to do with declarations."""
        if (self.paths, self.signs, self.reach) != (other.paths, other.signs, other.reach):
            return False
        if any(self.text(path) is not other.text(path) for path in other._sources):
            return False
        changed = [self.text(path) for path in self.reach if self.text(path) is not other.text(path)]
        return not any(any(map(text.uses, self.signs)) or any(map(text.takes, names)) for text in changed)

    def with_signs(self) -> list[str]:
        return [path for path in self.reach if any(map(self.text(path).uses, self.signs))]

    def takers(self, name: str) -> list[str]:
        self._searches += 1
        paths = self.reach if self._searches <= _SEARCHES_BEFORE_INDEX else self._by_word.get(name.encode(), [])
        return [path for path in paths if self.text(path).takes(name)]

    @cached_property
    def _by_word(self) -> dict[bytes, list[str]]:
        index = defaultdict(list)
        for path in self.reach:
            for word in set(WORD.findall(self.text(path).data)):
                index[word].append(path)
        return index

    @cached_property
    def _places(self) -> set[str]:
        """Every module's path less `.py`, and every folder that holds one."""
        places = {""}
        for path in self.paths:
            place = _place(path)
            while place not in places:
                places.add(place)
                place = place.rpartition("/")[0]
        return places

    @cached_property
    def _by_last_name(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for place in sorted(self._places):
            index[posixpath.basename(place)].append(place)
        return index

    def file_of(self, place: str) -> str | None:
        return next(
            (path for path in (posixpath.join(place, "__init__.py"), f"{place}.py") if path in self.paths), None
        )

    def child(self, place: str, name: str) -> str | None:
        child = posixpath.join(place, name)
        return child if child in self._places else None

    def added_roots(self, importer: str) -> frozenset[str]:
        return self.text(importer).added_roots if importer else frozenset()

    def places(self, module: str, importer: str) -> list[str]:
        """Where an import may lead, likeliest first. The import roots are not known, so any folder may be one."""
        if module.startswith("/"):
            return [module[1:]] if module[1:] in self._places else []
        parts = module.split(".")
        if parts[0] in sys.stdlib_module_names:
            return []
        tail = "/".join(parts)
        named = [place for place in self._by_last_name.get(parts[-1], []) if f"/{place}".endswith(f"/{tail}")]
        roots = [place[: -len(tail)] for place in named]
        roots.sort(key=lambda root: (f"{root}__init__.py" in self.paths, -_shared_folders(root + tail, importer)))
        added = [root for root in roots if posixpath.basename(root[:-1]) in self.added_roots(importer)]
        # Inside a package a folder is an import root only for the scripts in it, or once it is put on `sys.path`.
        usual = [root for root in roots if f"{root}__init__.py" not in self.paths or importer.startswith(root)]
        # The tree's own root may be the package, or a folder inside it.
        inside = ("/".join(parts[count:]) for count in range(1, max(2, len(parts))))
        likely = [root + tail for root in usual] or [place for place in inside if place in self._places]
        if parts[0] == "torch":
            return likely
        # Any other file may have extended `sys.path`, so the remaining folders are the last resort.
        return list(dict.fromkeys([*(root + tail for root in added), *likely, *(root + tail for root in roots)]))


def _place(path: str) -> str:
    folder, _, name = path.rpartition("/")
    return folder if name == "__init__.py" else path.removesuffix(".py")


def _shared_folders(one: str, other: str) -> int:
    return posixpath.commonprefix([f"{one}/", other]).count("/")
