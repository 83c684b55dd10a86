"""The project as the reading of one file sees it. Each answer is noted, so that a kept reading can be tested later."""

from __future__ import annotations

import sys

from msgspec import Struct

from schemacheck.readers.python.files.project import Project
from schemacheck.readers.python.files.text import Text


class ImportQuestion(Struct, frozen=True):
    module: str
    importer: str
    sys_path_words: frozenset[str]

    def put_to(self, project: Project) -> list[str]:
        return project.places_with(self.module, self.importer, self.sys_path_words)


class Answers(Struct, frozen=True):
    """All that a reading learnt from the project."""

    content_ids: dict[str, str]
    places: dict[ImportQuestion, list[str]]
    files: dict[str, str | None]
    children: dict[tuple[str, str], str | None]

    def hold_for(self, project: Project) -> bool:
        """No file is read to tell, where git knows its id."""
        return (
            all(path in project.paths and project.content_id(path) == id_ for path, id_ in self.content_ids.items())
            and all(question.put_to(project) == places for question, places in self.places.items())
            and all(project.file_of(place) == path for place, path in self.files.items())
            and all(project.child(*question) == child for question, child in self.children.items())
        )


class Lookups:
    """The methods are those of `Project`."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.answers = Answers({}, {}, {}, {})
        self._sys_path_words: dict[str, frozenset[str]] = {"": frozenset()}

    def text(self, path: str) -> Text:
        text = self._project.text(path)
        self.answers.content_ids[path] = self._project.content_id(path)
        return text

    def sys_path_words(self, importer: str) -> frozenset[str]:
        if importer not in self._sys_path_words:
            self._sys_path_words[importer] = self.text(importer).sys_path_words
        return self._sys_path_words[importer]

    def places(self, module: str, importer: str) -> list[str]:
        if module.partition(".")[0] in sys.stdlib_module_names:
            return []
        question = ImportQuestion(module, importer, self.sys_path_words(importer))
        places = self.answers.places[question] = question.put_to(self._project)
        return places

    def file_of(self, place: str) -> str | None:
        path = self.answers.files[place] = self._project.file_of(place)
        return path

    def child(self, place: str, name: str) -> str | None:
        child = self.answers.children[place, name] = self._project.child(place, name)
        return child
