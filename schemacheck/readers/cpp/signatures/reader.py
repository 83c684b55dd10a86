"""Gives one side's bindings their declarations."""

from __future__ import annotations

from schemacheck.readers.cpp.language.project import Project
from schemacheck.readers.cpp.signatures.bindings import Bindings
from schemacheck.readers.reading import Gap, Reading


class SignatureReader:
    def read(self, project: Project, bindings: Bindings) -> Reading:
        """Every binding stays name-only."""
        reading = Reading()
        for named in bindings.named:
            found = named.found
            reason = f"the schema of {found.text} is inferred from a C++ signature"
            reading.names.append(found)
            reading.gaps.append(Gap(found.path, found.line, reason, named.spelling, name=found.text))
        return reading
