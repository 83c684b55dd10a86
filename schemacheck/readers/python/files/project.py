"""The Python files of one side: which file an import means, and which files can see a name.

A *place* is a module's path less `.py`, or the path of a folder that holds modules.
"""

from __future__ import annotations

import posixpath
import sys
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from schemacheck.readers.python.files.text import WORD, Text, TextCache
from schemacheck.readers.reading import Tree

# Searching every file for a name is fastest for a few names. Past this many, an index of all words pays.
_SEARCHES_BEFORE_INDEX = 100


class Project:
    def __init__(self, tree: Tree, selected: Sequence[str], cache: TextCache) -> None:
        self._tree = tree
        self._selected = selected
        self._cache = cache
        self._texts: dict[str, Text] = {}
        self._searches = 0
        self.paths = {path for path in tree.paths() if path.endswith(".py")}.union(selected)

    def text(self, path: str) -> Text:
        if path not in self._texts:
            self._texts[path] = self._cache.text_of(self._tree.read(path))
        return self._texts[path]

    @cached_property
    def reach(self) -> list[str]:
        """The selected files, and the others that their imports may lead to: a wrapper can live in any of them."""
        unreached: dict[bytes, list[str]] = defaultdict(list)
        for path in self.paths.difference(self._selected):
            unreached[posixpath.basename(_place_of(path)).encode()].append(path)
        reached = list(dict.fromkeys(self._selected))
        # The list grows while it is walked.
        for path in reached:
            if not unreached:
                break
            for word in self._module_names_in(path):
                reached += unreached.pop(word, [])
        return sorted(reached)

    def _module_names_in(self, path: str) -> set[bytes]:
        # `from . import x` reaches a package without naming it. The package at the root has an empty name.
        return {b"", *self.text(path).import_words, *path.encode(errors="replace").split(b"/")}

    def takers(self, name: str) -> list[str]:
        """The files within reach that may import `name`."""
        self._searches += 1
        candidates = self.reach
        if self._searches > _SEARCHES_BEFORE_INDEX:
            candidates = self._paths_by_word.get(name.encode(), [])
        return [path for path in candidates if self.text(path).takes(name)]

    @cached_property
    def _paths_by_word(self) -> dict[bytes, list[str]]:
        index = defaultdict(list)
        for path in self.reach:
            for word in set(WORD.findall(self.text(path).data)):
                index[word].append(path)
        return index

    @cached_property
    def _places(self) -> set[str]:
        places = {""}
        for path in self.paths:
            place = _place_of(path)
            while place not in places:
                places.add(place)
                place = place.rpartition("/")[0]
        return places

    @cached_property
    def _places_by_last_name(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for place in sorted(self._places):
            index[posixpath.basename(place)].append(place)
        return index

    def file_of(self, place: str) -> str | None:
        for path in (posixpath.join(place, "__init__.py"), f"{place}.py"):
            if path in self.paths:
                return path
        return None

    def child(self, place: str, name: str) -> str | None:
        """The place of a package's submodule, if it has one of that name."""
        child = posixpath.join(place, name)
        return child if child in self._places else None

    def sys_path_words(self, importer: str) -> frozenset[str]:
        return self.text(importer).sys_path_words if importer else frozenset()

    def places(self, module: str, importer: str) -> list[str]:
        """Where an import may lead, likeliest first. A `module` that starts with `/` is a place already.

        The import roots are not known, so any folder may be one.
        """
        if module.startswith("/"):
            return [module[1:]] if module[1:] in self._places else []
        parts = module.split(".")
        if parts[0] in sys.stdlib_module_names:
            return []
        tail = "/".join(parts)
        roots = self._roots_holding(tail, importer)
        # Inside a package a folder is an import root only for the scripts in it, or once it is put on `sys.path`.
        likely = [root + tail for root in roots if not self._is_package(root) or importer.startswith(root)]
        if not likely:
            # The tree's own root may be the package, or a folder inside it.
            endings = ["/".join(parts[count:]) for count in range(1, max(2, len(parts)))]
            likely = [place for place in endings if place in self._places]
        if parts[0] == "torch":
            return likely
        on_sys_path = [root + tail for root in roots if posixpath.basename(root[:-1]) in self.sys_path_words(importer)]
        # Any other file may have extended `sys.path`, so the remaining folders are the last resort.
        remaining = [root + tail for root in roots]
        return list(dict.fromkeys([*on_sys_path, *likely, *remaining]))

    def _roots_holding(self, tail: str, importer: str) -> list[str]:
        """The folders, each with its last `/`, that hold `tail`. Those nearest to the importer come first."""
        named = self._places_by_last_name.get(posixpath.basename(tail), [])
        roots = [place[: -len(tail)] for place in named if f"/{place}".endswith(f"/{tail}")]
        return sorted(roots, key=lambda root: (self._is_package(root), -_shared_folders(root + tail, importer)))

    def _is_package(self, root: str) -> bool:
        return f"{root}__init__.py" in self.paths


def _place_of(path: str) -> str:
    folder, _, name = path.rpartition("/")
    return folder if name == "__init__.py" else path.removesuffix(".py")


def _shared_folders(place: str, path: str) -> int:
    return posixpath.commonprefix([f"{place}/", path]).count("/")
