"""Finds the definition of a function that a binding sees only the prototype of.

A prototype's parameters may have no names, or old ones. Two parameters of one type that change places in the
definition change what callers get, and only the names there show it.
"""

from __future__ import annotations

from msgspec.structs import replace

from schemacheck.readers.cpp.language.project import Project
from schemacheck.readers.cpp.signatures.declarations import outline as kinds
from schemacheck.readers.cpp.signatures.declarations.files import OutlinedFile, outlined
from schemacheck.readers.cpp.signatures.declarations.outline import Statement
from schemacheck.readers.cpp.signatures.declarations.parsing import parse_statement
from schemacheck.readers.cpp.signatures.declarations.syntax import FunctionSyntax
from schemacheck.readers.cpp.signatures.declarations.types import Function


class ParameterNames:
    """Searches all the C++ of one side."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def from_definition(self, function: Function) -> Function:
        """The function with its definition's names, if all that could be its definition agree on them."""
        if function.is_definition or not function.full_name or not function.parameters:
            return function
        found = set()
        for file in self._files_that_may_define(function):
            for statement in file.outline.by_name.get(function.full_name[-1], ()):
                if names := _names_if_defined(function, file, statement):
                    found.add(names)
        if len(found) != 1:
            return function
        renamed = [
            replace(parameter, name=name or parameter.name)
            for parameter, name in zip(function.parameters, found.pop(), strict=True)
        ]
        return replace(function, parameters=tuple(renamed))

    def _files_that_may_define(self, function: Function) -> list[OutlinedFile]:
        name = function.full_name[-1]
        # A class has many methods, so one search for the class serves them all.
        word = name if function.owner is None else function.full_name[-2]
        return [outlined(file) for file in self._project.files_mentioning(word)]


def _names_if_defined(function: Function, file: OutlinedFile, statement: Statement) -> tuple[str, ...]:
    """The statement's parameter names, if it defines a function of this name that has as many."""
    is_private = kinds.UNNAMED in statement.namespace and kinds.UNNAMED not in function.full_name
    if statement.kind != kinds.VALUE or statement.body == statement.end or is_private:
        return ()
    for declared in parse_statement(file.without_comments(statement.start, statement.body) + ";") or ():
        written = (*declared.qualifier, declared.name)
        if declared.qualifier:
            # After `using namespace`, a qualified name need not be whole.
            has_name = function.full_name[-len(written) :] == written
        else:
            has_name = function.full_name == (*statement.namespace, declared.name) and not declared.is_static
        if has_name and isinstance(declared.type, FunctionSyntax):
            names = tuple(parameter.name for parameter in declared.type.parameters or ())
            if len(names) == len(function.parameters):
                return names
    return ()
