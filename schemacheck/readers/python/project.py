"""The old place of `Project`."""

from schemacheck.readers.python.files.project import Project

__all__ = ["Project"]
