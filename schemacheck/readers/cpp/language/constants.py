"""The constants that a file and its headers define, outside the statements that are being read."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from schemacheck.library.conditions import Condition
from schemacheck.readers.cpp.language.brackets import UnclosedError
from schemacheck.readers.cpp.language.budget import Budget
from schemacheck.readers.cpp.language.directives import Span
from schemacheck.readers.cpp.language.files import File, once_per_file
from schemacheck.readers.cpp.language.headers import IncludedHeaders
from schemacheck.readers.cpp.language.masking import DIRECTIVE
from schemacheck.readers.cpp.language.nesting import fits_qualifier, nesting_at, searched_scopes
from schemacheck.readers.cpp.language.preprocessor import Preprocessor
from schemacheck.readers.cpp.language.project import Project
from schemacheck.readers.cpp.language.strings import Evaluator, Reference, Text, Wrapping, merged
from schemacheck.readers.cpp.language.tokens import Token, has_whole_conditionals, shortened

_STRING_TYPE = r"(?>[\s*&]++|(?:std|c10)::|(?:static|inline|const|char|string|string_view|auto)\b){1,20}+"
_STRING_CONSTANT = rf"const(?:expr)?\b{_STRING_TYPE}(\w++)\s*+(?:\[\w*+\]\s*+)?(?:=|(?=[({{]\s*+\w{{0,3}}\"))"
_ANY_TYPE = r"(?>[\s*&]++|::|<[\w\s:,]{0,80}+>|\w++(?=\s*+[\w*&:<])){1,20}+"
_ANY_CONSTANT = rf"const(?<!\wconst)(?:expr)?\b{_ANY_TYPE}(\w++)\s*+(?:\[\w*+\]\s*+)?(?:=|(?=\{{|\(\s*+\w{{0,3}}\"))"
_STRING_VARIABLE = r"\b(?<!extern const )(?:char|string|string_view|auto)(?>[\s*&]++|const\b){1,9}+(?<!\w)(\w++)"
_POINTER = r"\*\s*+\w++\s*+=\Z"
_ASSIGNMENT = rf"(?:[;{{}}):]|\belse\b)[\s{DIRECTIVE}]*+(\w++)\s*+=(?!=)"
_SCALAR_VARIABLE = r"\b(?:bool|int|unsigned|long|size_t|u?int\d+_t)[\s&]++(\w++)"


class _Constant(Struct, frozen=True):
    file: File
    # Its initializer.
    span: Span


class _Initializer(Struct, frozen=True):
    tokens: list[Token]
    condition: Condition


class Initializers:
    """Expands initializers. One serves a whole project, since thousands of files may share a header."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.spans_in = _constant_spans if project.weighs_conditions else _string_spans
        self._expanded: dict[tuple[File, frozenset[tuple[str, str]]], dict[Span, _Initializer]] = {}

    def expanded(self, constant: _Constant, defines: Mapping[str, str]) -> _Initializer:
        key = (constant.file, frozenset(defines.items()))
        if key not in self._expanded:
            self._expanded[key] = self._expand_all(constant.file, defines)
        return self._expanded[key][constant.span]

    def _expand_all(self, file: File, defines: Mapping[str, str]) -> dict[Span, _Initializer]:
        preprocessor = Preprocessor(self.project, file, defines, Budget())
        expanded = {}
        for span in sorted(span for spans in self.spans_in(file).values() for span in spans):
            preprocessor.skip_to(span.start)
            condition = preprocessor.macros.condition
            try:
                expanded[span] = _Initializer(preprocessor.expand(span.start, span.end), condition)
            except UnclosedError:
                expanded[span] = _Initializer([], condition)
        return expanded


class Constants:
    """Those that one file can see. A project that weighs no conditions ignores C++ scopes too."""

    def __init__(
        self,
        file: File,
        headers: IncludedHeaders,
        initializers: Initializers,
        wrappers: Mapping[str, Wrapping],
        budget: Budget,
    ) -> None:
        self._project = initializers.project
        self._file = file
        self._headers = headers
        self._initializers = initializers
        self._budget = budget
        self._evaluator = Evaluator(self.lookup, wrappers, budget)
        self._values: dict[_Constant, Text | None] = {}

    def lookup(self, reference: Reference, depth: int, owner: tuple[str, ...] = ()) -> Text | None:
        """`owner` are the namespaces and classes of the function that holds the reference, if they are known."""
        name = reference.name.text
        spans_in = self._initializers.spans_in
        files = [self._file, *self._headers.defining(name, spans_in)]
        constants = [_Constant(file, span) for file in files for span in spans_in(file).get(name, ())]
        if not constants:
            return None
        # Where a parameter or a variable bears the name too, we cannot tell which is meant.
        is_plain = not reference.qualifier or not self._project.weighs_conditions
        if is_plain and name in _string_variables(self._file):
            return None
        self._budget.spend(len(constants) // 8, reference.name)
        if not self._project.weighs_conditions:
            return self._merged(name, constants, depth)
        if is_plain and name in _scalar_variables(self._file):
            return None
        if any(map(_is_plain_pointer, constants)) and name in _assigned_names(self._file):
            return None
        if found := self._in_scope(constants, reference, owner):
            return self._merged(name, found, depth)
        # A `using`, an alias or a base class may bring one in. A flag that is guessed wrongly would hide operators.
        if name in _string_variables(self._file):
            return None
        outside_functions = [each for each in constants if nesting_at(each.file, each.span.start).body is None]
        fitting = [
            each
            for each in outside_functions
            if fits_qualifier(nesting_at(each.file, each.span.start).path, reference.qualifier)
        ]
        text = self._merged(name, fitting or outside_functions, depth)
        return text and replace(text, code="", cases=())

    def _merged(self, name: str, constants: list[_Constant], depth: int) -> Text | None:
        values = [value for constant in constants if (value := self._value(constant, depth)) is not None]
        if not values:
            return None
        spelling = shortened(" ".join(sorted({value.spelling for value in values})))
        return merged(values, spelling, f"depends on {name}, which has several values")

    def _in_scope(self, constants: list[_Constant], reference: Reference, owner: tuple[str, ...]) -> list[_Constant]:
        """What C++ would find with no `using`."""
        file = self._project.file(reference.name.path)
        around = nesting_at(file, reference.name.offset)
        local = []
        paths = {}
        for constant in constants:
            nesting = nesting_at(constant.file, constant.span.start)
            if nesting.in_class and nesting.body is None and not _is_static(constant):
                # A constructor may give such a member another value.
                continue
            if nesting.body is None:
                paths[constant] = nesting.path
            elif constant.file is file and nesting.body == around.body and constant.span.end < reference.name.offset:
                local.append(constant)
        if local and not reference.qualifier:
            return local
        for scope in searched_scopes(owner or around.path, reference.qualifier):
            if found := [constant for constant, path in paths.items() if path == scope]:
                return found
        return []

    def _value(self, constant: _Constant, depth: int) -> Text | None:
        if constant not in self._values:
            # A constant that refers to itself finds no value.
            self._values[constant] = None
            initializer = self._initializers.expanded(constant, self._project.tree.defines(self._file.path))
            tokens = initializer.tokens
            if self._project.weighs_conditions and has_whole_conditionals(tokens):
                value = self._evaluator.in_all_builds(tokens, depth + 1)
            else:
                value = self._evaluator.evaluate(tokens, depth + 1)
            self._values[constant] = value.under(initializer.condition)
        return self._values[constant]


def _is_static(constant: _Constant) -> bool:
    return "static" in _before_initializer(constant)


def _is_plain_pointer(constant: _Constant) -> bool:
    """A `const char*` is no constant if it is made to point elsewhere."""
    declaration = _before_initializer(constant)
    return "constexpr" not in declaration and re.search(_POINTER, declaration) is not None


def _before_initializer(constant: _Constant) -> str:
    source, end = constant.file.source, constant.span.start
    return source.code[source.statement_start(end, max(0, end - 200)) : end]


@once_per_file
def _string_spans(file: File) -> dict[str, list[Span]]:
    """The initializers of the file's string constants, by name."""
    return _spans(file.source.code, re.compile(_STRING_CONSTANT))


@once_per_file
def _constant_spans(file: File) -> dict[str, list[Span]]:
    """The initializers of the file's constants of any type, by name."""
    return _spans(file.source.code, re.compile(_ANY_CONSTANT), skips_defaults=True)


def _spans(code: str, declaration: re.Pattern[str], *, skips_defaults: bool = False) -> dict[str, list[Span]]:
    found: dict[str, list[Span]] = {}
    position = 0
    while match := declaration.search(code, position):
        position = match.end()
        before = code[max(0, match.start() - 80) : match.start()].rstrip()
        if skips_defaults and before.endswith(("(", ",", "<", ")")):
            # It is a parameter's default, or follows a method's brackets.
            continue
        position = code.find(";", position)
        if position < 0:
            break
        found.setdefault(match[1], []).append(Span(match.end(), position))
    return found


@once_per_file
def _assigned_names(file: File) -> set[str]:
    return set(re.findall(_ASSIGNMENT, file.source.code))


@once_per_file
def _string_variables(file: File) -> set[str]:
    """The names of the file's string parameters, and of its strings that are not constant."""
    counts = Counter(re.findall(_STRING_VARIABLE, file.source.code))
    return {name for name, count in counts.items() if count > len(_string_spans(file).get(name, ()))}


@once_per_file
def _scalar_variables(file: File) -> set[str]:
    """The same for flags and integers. A template's parameters are among them."""
    counts = Counter(re.findall(_SCALAR_VARIABLE, file.source.code))
    return {name for name, count in counts.items() if count > len(_constant_spans(file).get(name, ()))}
