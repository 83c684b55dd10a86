"""Puts one question to many files, and keeps all the answers as one entry of the cache."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TypeVar

from schemacheck.trees.cache import Shelf

T = TypeVar("T")
_MOST_OTHERS = 20_000


def for_each_file(
    shelf: Shelf, question: object, content_ids: Mapping[str, str], answer: Callable[[str], T | None]
) -> dict[str, T]:
    """The answers that are not None, by path. `answer` must depend on `question` and the file's contents alone.

    An entry for each file would take longer to look up than most files take to search.
    """
    known: dict[str, T | None] = shelf.find(question) or {}
    count_before = len(known)
    for path, content_id in content_ids.items():
        if content_id not in known:
            known[content_id] = answer(path)
    if len(known) > count_before:
        shelf.keep(question, _without_oldest(known, content_ids))
    return {path: found for path, content_id in content_ids.items() if (found := known[content_id]) is not None}


def _without_oldest(known: dict[str, T], content_ids: Mapping[str, str]) -> dict[str, T]:
    """The files at hand, and the newest of the others, which another side or another source may need."""
    newest = list(known)[-(len(content_ids) + _MOST_OTHERS) :]
    return {content_id: known[content_id] for content_id in (*newest, *content_ids.values())}
