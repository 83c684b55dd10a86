"""Watches the templates that no other reader takes, such as `ops.py.in`. What they declare is known only to a build."""

from __future__ import annotations

import re

from schemacheck.readers.reading import Gap, Reading, Request

_UP_TO_AN_ARROW = rb"[^;]{0,2000}?\)\s*->"
# Apart, each starts with plain text, which `re` finds many times faster than it tries a choice.
_SIGNS_OF_A_DECLARATION = [
    re.compile(pattern)
    for pattern in (
        rb"TORCH_LIBRARY(?:_FRAGMENT)?\s*\(",
        rb"custom_op(?<!\wcustom_op)\s*\(",
        rb"triton_op(?<!\wtriton_op)\s*\(",
        rb"library(?<!\wlibrary)\.(?:define|Library)\s*\(",
        rb"\.def(?:ine)?\s*+\(" + _UP_TO_AN_ARROW,
        rb"func:(?<!\wfunc:)" + _UP_TO_AN_ARROW,
    )
]


class TemplateReader:
    def read(self, request: Request) -> Reading:
        key = [(path, request.tree.content_id(path)) for path in request.selected]
        return request.cache.shelf("templates").remember(key, lambda: _read_files(request))


def _read_files(request: Request) -> Reading:
    reading = Reading()
    for path in request.selected:
        text = request.tree.read(path)
        starts = [match.start() for sign in _SIGNS_OF_A_DECLARATION if (match := sign.search(text))]
        if starts:
            line = text.count(b"\n", 0, min(starts)) + 1
            spelling = " ".join(text.decode("utf-8", "backslashreplace").split())
            reading.gaps.append(Gap(path, line, "it stands in a template, which the build fills in", spelling))
    return reading
