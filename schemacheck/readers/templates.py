"""Watches the templates that no other reader takes, such as `ops.py.in`. What they declare is known only to a build."""

from __future__ import annotations

import re

from schemacheck.readers.reading import Gap, Reading, Request

_SIGN_OF_A_DECLARATION = re.compile(
    rb"TORCH_LIBRARY(?:_FRAGMENT)?\s*\(|\b(?:custom_op|triton_op|library\.define|library\.Library)\s*\("
    rb"|(?:\.def(?:ine)?\s*+\(|\bfunc:)[^;]{0,2000}?\)\s*->"
)
# Each sign holds one of these, which are found far faster.
_HINTS = (b"TORCH_LIBRARY", b"custom_op", b"triton_op", b"library.Library", b".def", b"func:")


class TemplateReader:
    def read(self, request: Request) -> Reading:
        key = [(path, request.tree.content_id(path)) for path in request.selected]
        return request.cache.shelf("templates").remember(key, lambda: _read_files(request))


def _read_files(request: Request) -> Reading:
    reading = Reading()
    for path in request.selected:
        text = request.tree.read(path)
        if not any(hint in text for hint in _HINTS):
            continue
        if sign := _SIGN_OF_A_DECLARATION.search(text):
            line = text.count(b"\n", 0, sign.start()) + 1
            spelling = " ".join(text.decode("utf-8", "backslashreplace").split())
            reading.gaps.append(Gap(path, line, "it stands in a template, which the build fills in", spelling))
    return reading
