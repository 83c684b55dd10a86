"""The reader as the table of readers sees it. A side that has been read before is taken from the cache."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from schemacheck.readers.reading import Reading, Request

if TYPE_CHECKING:
    from schemacheck.readers.yaml.whole_side import SideReader


class YamlReader:
    def read(self, request: Request) -> Reading:
        if len(request.selected) == 1:
            # For one file, such as `native_functions.yaml`, opening and filling the cache costs more than it saves.
            return self._read_anew(request)
        key = [(path, request.tree.content_id(path)) for path in request.selected]
        return request.cache.shelf("yaml").remember(key, lambda: self._read_anew(request))

    def _read_anew(self, request: Request) -> Reading:
        reading = Reading()
        for path in request.selected:
            data = request.tree.read(path)
            if b"func" in data:
                self._side_reader.read_file(data, path, reading)
        return reading

    @cached_property
    def _side_reader(self) -> SideReader:
        # Imported late, since most libraries have YAML only for other tools.
        from schemacheck.readers.yaml.whole_side import SideReader

        return SideReader()
