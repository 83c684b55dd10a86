"""The Python files of one side: which file an import means, and which files can see a name.

A *place* is a module's path less `.py`, or the path of a folder that holds modules.
"""

from __future__ import annotations

import hashlib
import posixpath
import sys
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from typing import TypeVar

from schemacheck.byte_search import words_held
from schemacheck.readers.prefixes import shared_folders
from schemacheck.readers.python.files.text import WORD, Text, TextCache
from schemacheck.readers.reading import Request
from schemacheck.trees.cache import digest_of_texts
from schemacheck.trees.sharing import map_shared

T = TypeVar("T")

# Looking up an answer for each file would cost nearly as much as searching it, so answers are kept for whole shards.
_SHARDS = 64
# With more modules of one name than this, only those in the folders around the importer are considered.
_MOST_NAMESAKES = 100
# Searching a file for each name is fastest for a few names. Past this many, listing its words pays.
_NAMES_BEFORE_LISTING = 40
# The syntax tree of a larger file is not kept once the file has been read.
_LARGE_FILE_BYTES = 32 * 1024


class Project:
    def __init__(self, request: Request, texts: TextCache) -> None:
        tree, selected = request.tree, request.selected
        self.cache = request.cache
        self.on_parse = request.on_parse
        self.paths = {path for path in tree.paths() if path.endswith(".py")}.union(selected)
        # Those of all the files that have been asked about.
        self.content_ids: dict[str, str] = {}
        self._tree = tree
        self._selected = list(dict.fromkeys(selected))
        self._text_cache = texts
        self._texts: dict[str, Text] = {}
        self._digests: dict[tuple[str, ...], bytes] = {}
        self._places_found: dict[tuple[str, str, frozenset[str]], list[str]] = {}
        self._sys_path_words: dict[str, frozenset[str]] = {}

    def text(self, path: str) -> Text:
        if path not in self._texts:
            self._texts[path] = self._text_cache.text_of(self._tree.read(path))
            # The file may have been saved again since its id was asked for.
            content_id = self._tree.content_id(path)
            if self.content_ids.setdefault(path, content_id) != content_id:
                self.content_ids[path] = content_id
                self._digests.clear()
        return self._texts[path]

    def content_id(self, path: str) -> str:
        if path not in self.content_ids:
            self.content_ids[path] = self._tree.content_id(path)
        return self.content_ids[path]

    def digest_of(self, paths: Sequence[str]) -> bytes:
        """Changes when the name or the contents of any of the files does."""
        key = tuple(paths)
        if key not in self._digests:
            self._digests[key] = digest_of_texts([*paths, *map(self.content_id, paths)])
        return self._digests[key]

    def is_large(self, path: str) -> bool:
        return len(self.text(path).data) > _LARGE_FILE_BYTES

    def forget_large_tree(self, path: str) -> None:
        if path in self._texts and self.is_large(path):
            self._texts[path].forget_syntax()

    def ask_each(self, question: object, answer: Callable[[Text], T | None]) -> dict[str, T]:
        """The answer of each file within reach that has a true one, in the order of their paths.

        `question` is plain data that tells this `answer` from all others. It may depend on nothing else but the text.
        """

        def answers_of(shard: Sequence[str]) -> dict[str, T]:
            return {path: given for path in shard if (given := answer(self.text(path)))}

        answers: dict[str, T] = {}
        ask_shard = partial(self._remember, question, work=answers_of)
        for of_shard in map_shared(self.cache, ask_shard, self._shards_within_reach):
            answers.update(of_shard)
        return dict(sorted(answers.items()))

    def _remember(self, question: object, paths: Sequence[str], work: Callable[[Sequence[str]], T]) -> T:
        shelf = self.cache.shelf("python-searches")
        result: T | None = shelf.find((question, self.digest_of(paths)))
        if result is None:
            result = work(paths)
            shelf.keep((question, self.digest_of(paths)), result)
        return result

    @cached_property
    def _shards_within_reach(self) -> list[list[str]]:
        return _shards(self.reach)

    @cached_property
    def reach(self) -> list[str]:
        """The selected files, and the others that their imports may lead to: a wrapper can live in any of them."""
        unreached: dict[bytes, list[str]] = defaultdict(list)
        for path in self.paths.difference(self._selected):
            unreached[posixpath.basename(_place_of(path)).encode(errors="replace")].append(path)
        reached: list[str] = []
        newest = self._selected
        while newest:
            reached += newest
            words = self._module_names_in(newest) if unreached else set()
            newest = [path for word in words for path in unreached.pop(word, [])]
        return sorted(reached)

    def _module_names_in(self, paths: Sequence[str]) -> set[bytes]:
        def words_of(shard: Sequence[str]) -> bytes:
            return b" ".join({word for path in shard for word in self.text(path).import_words})

        # `from . import x` reaches a package without naming it. The package at the root has an empty name.
        names = {b"", *"/".join(paths).encode(errors="replace").split(b"/")}
        for shard in _shards(paths):
            names.update(self._remember("imports", shard, words_of).split())
        return names

    def takers(self, names: Iterable[str]) -> dict[str, list[str]]:
        """For each file within reach, those of the names that it may import."""
        by_bytes = {name.encode(): name for name in sorted(names)}
        if not by_bytes:
            return {}

        def taken_by(text: Text) -> list[str]:
            if len(by_bytes) > _NAMES_BEFORE_LISTING:
                words = sorted(by_bytes.keys() & set(WORD.findall(text.data)))
            else:
                words = words_held(text.data, by_bytes)
            return [by_bytes[word] for word in words if text.takes(by_bytes[word])]

        return self.ask_each(("takes", hashlib.sha256(b" ".join(by_bytes)).digest()), taken_by)

    def within_reach_of(self, taker: str, names: Sequence[str]) -> list[str]:
        """Those of the names that `takers` gave for a file, less any that its `import *` cannot bring after all."""
        modules = self._remember("stars", [taker], lambda _: self.text(taker).starred_modules)
        if not modules:
            return list(names)
        sources: list[Text] = []
        for module in modules:
            paths = list(filter(None, map(self.file_of, self.places_of_import(module, taker)))) if module else []
            if not paths:
                return list(names)
            sources += map(self.text, paths)
        needs_star_for = self.text(taker).needs_star_for
        return [name for name in names if not needs_star_for(name) or any(one.may_hold(name) for one in sources)]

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
    def _places_by_ending(self) -> dict[str, list[str]]:
        """Each place under its last name, and under its last two."""
        index = defaultdict(list)
        for place in sorted(self._places):
            for ending in {place.rpartition("/")[2], _ending(place)}:
                index[ending].append(place)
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

    def places(self, module: str, importer: str) -> list[str]:
        """Where an import may lead, likeliest first. A `module` that starts with `/` is a place already.

        The import roots are not known, so any folder may be one.
        """
        if importer not in self._sys_path_words:
            words = self._remember("sys.path", [importer], lambda _: self.text(importer).sys_path_words)
            self._sys_path_words[importer] = words
        return self.places_with(module, importer, self._sys_path_words[importer])

    def places_of_import(self, module: str, importer: str) -> list[str]:
        """The same, for a module as an import spells it. A relative one starts with dots."""
        name = module.lstrip(".")
        if name != module:
            folder = importer
            for _ in range(len(module) - len(name)):
                folder = posixpath.dirname(folder)
            module = "/" + posixpath.join(folder, *name.split(".")).rstrip("/")
        return self.places(module, importer)

    def places_with(self, module: str, importer: str, sys_path_words: frozenset[str]) -> list[str]:
        """As `places`, for a caller that knows with which words the importer extends `sys.path`."""
        key = module, posixpath.dirname(importer), sys_path_words
        if key not in self._places_found:
            self._places_found[key] = self._find_places(module, posixpath.join(key[1], ""), sys_path_words)
        return self._places_found[key]

    def _find_places(self, module: str, importer: str, sys_path_words: frozenset[str]) -> list[str]:
        """`importer` is the importing file's folder, with its last `/`."""
        if module.startswith("/"):
            return [module[1:]] if module[1:] in self._places else []
        parts = module.split(".")
        if parts[0] in sys.stdlib_module_names:
            return []
        tail = "/".join(parts)
        roots = self._roots_holding(tail, importer, sys_path_words)
        # Inside a package a folder is an import root only for the scripts in it, or once it is put on `sys.path`.
        likely = [root + tail for root in roots if not self._is_package(root) or importer.startswith(root)]
        if not likely:
            # The tree's own root may be the package, or a folder inside it.
            endings = ["/".join(parts[count:]) for count in range(1, max(2, len(parts)))]
            likely = [place for place in endings if place in self._places]
        if parts[0] == "torch":
            return likely
        on_sys_path = [root + tail for root in roots if posixpath.basename(root[:-1]) in sys_path_words]
        # Any other file may have extended `sys.path`, so the remaining folders are the last resort.
        remaining = [root + tail for root in roots]
        return list(dict.fromkeys([*on_sys_path, *likely, *remaining]))

    def _roots_holding(self, tail: str, importer: str, sys_path_words: frozenset[str]) -> list[str]:
        """The folders, each with its last `/`, that hold `tail`. Those nearest to the importer come first."""
        named = self._places_by_ending.get(_ending(tail), [])
        if len(named) > _MOST_NAMESAKES and not sys_path_words:
            # Sorting them all for each importer would take quadratic time, and the nearest is the one that is meant.
            folders = importer.split("/")[:-1]
            around = ["/".join([*folders[:count], tail]) for count in range(len(folders) + 1)]
            named = [place for place in around if place in self._places] or named
        roots = [place[: -len(tail)] for place in named if f"/{place}".endswith(f"/{tail}")]
        return sorted(roots, key=lambda root: (self._is_package(root), -shared_folders(f"{root}{tail}/", importer)))

    def _is_package(self, root: str) -> bool:
        return f"{root}__init__.py" in self.paths


def _shards(paths: Iterable[str]) -> list[list[str]]:
    """A file's shard follows from its path alone, so an edit or a new file changes only one."""
    shards: dict[int, list[str]] = defaultdict(list)
    for path in sorted(paths):
        shards[zlib.crc32(path.encode(errors="replace")) % _SHARDS].append(path)
    return list(shards.values())


def _ending(place: str) -> str:
    return "/".join(place.split("/")[-2:])


def _place_of(path: str) -> str:
    folder, _, name = path.rpartition("/")
    return folder if name == "__init__.py" else path.removesuffix(".py")
