"""Cuts a file into statements and notes which names each may declare, without parsing any of them.

Parsing all of a large library takes seconds. This pass only matches brackets in the masked code and jumps over
bodies, so that the parser is left with the few statements that a lookup asks for.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Mapping

from msgspec import Struct, field

from schemacheck.readers.cpp.language.masking import DIRECTIVE, FILLER

# What a statement is, as far as its first words tell.
NAMESPACE, USING_NAMESPACE, CLASS, ALIAS, IMPORT = "namespace", "using namespace", "class", "alias", "import"
MACRO_CALL, VALUE = "macro call", "function or variable"
# Stands for an unnamed namespace in a path.
UNNAMED = "(anonymous)"
# Deeper namespaces would make a file of nothing else quadratic. What they hold is not found.
_DEEPEST = 32

_KEYWORD = r"(?:namespace|using|typedef|template|struct|class|extern)\b"
# What comes before a statement and is no part of it: directives, template tags, access labels and bare macros.
_LEAD = re.compile(
    rf"(?>[\s;{DIRECTIVE}]++|%{FILLER}++|(?:public|protected|private)\s*+:(?!:)"
    rf"|[A-Z][A-Z0-9_]++\b(?=[\s{DIRECTIVE}]*+(?:{_KEYWORD}|\}})))*+"
)
_SCOPE_OPENING = re.compile(
    rf'(inline\s++)?namespace\b([\w\s:]*+)(?:\[\[[^\]]*+\]\]\s*+)?\{{|extern\s*+"{FILLER}*+\s*+\{{'
)
_USING_NAMESPACE = re.compile(r"using\s++namespace\b([\w\s:]++);")
_TEMPLATE_HEAD = r"(?:template\s*+<[^;{}]*?>\s*+)??"
_CLASS = re.compile(
    rf"{_TEMPLATE_HEAD}(?:struct|class|union|enum)\b(?>\s|\[\[[^\]]*+\]\]|\w++\s*+\(|\w++\s*+::|\w++\s++(?!final\b)(?=\w))*+"
    r"(\w++)\s*+(?:<[^;{}]*>\s*+)?(?:final\s*+)?(?::(?!:)[^;{]*+)?[;{]"
)
_ALIAS = re.compile(rf"{_TEMPLATE_HEAD}using\s++(\w++)\s*+=|namespace\s++(\w++)\s*+=")
_IMPORT = re.compile(r"using\b[^;=]*+;")
_MACRO_CALL = re.compile(r"[A-Z][A-Z0-9_]++\s*+\(")
_MARK = re.compile(r"[;{}(]")
_GOES_ON = re.compile(rf"[\s{DIRECTIVE}]*+[.,;({{]")
_DECLARED_NAME = re.compile(r"\b([^\W\d]\w*+)\s*+[(=;{\[]")
# What follows a constructor's parameters names members, and declares none.
_INITIALIZERS = re.compile(r"\(\s*+(?:noexcept\s*+)?:(?!:).*", re.DOTALL)
_LISTED_NAME = re.compile(r"\b(\w++)\s*+[,;]")
_POINTER_NAME = re.compile(r"\(\s*+[*&]\s*+(?:const\s++)?(\w++)\s*+\)\s*+\(")
_BRACE = re.compile(r"[{}]")


class Statement(Struct, frozen=True, eq=False):
    kind: str
    # Those that it may declare; the parser has the last word. For `using namespace`, the name that follows.
    names: tuple[str, ...]
    start: int
    # Where the first body opens, or the end if there is none.
    body: int
    end: int
    namespace: tuple[str, ...]


class Outline(Struct, eq=False):
    """The statements of a file with its namespaces, or those of one class or block."""

    statements: list[Statement] = field(default_factory=list)
    by_name: dict[str, list[Statement]] = field(default_factory=dict)
    using_namespaces: list[Statement] = field(default_factory=list)
    macro_calls: list[Statement] = field(default_factory=list)
    namespaces: list[Statement] = field(default_factory=list)
    # Where the statements start that can change the meaning of a type's name.
    type_offsets: list[int] = field(default_factory=list)
    # Each place where the namespace changes, with the new one.
    namespace_changes: list[tuple[int, tuple[str, ...]]] = field(default_factory=list)

    def add(self, statement: Statement) -> None:
        if statement.kind not in (VALUE, MACRO_CALL):
            self.type_offsets.append(statement.start)
        if statement.kind == USING_NAMESPACE:
            self.using_namespaces.append(statement)
            return
        if statement.kind == MACRO_CALL:
            self.macro_calls.append(statement)
        if statement.kind == NAMESPACE:
            self.namespaces.append(statement)
        else:
            self.statements.append(statement)
        for name in statement.names:
            self.by_name.setdefault(name, []).append(statement)

    def statement_at(self, offset: int) -> Statement | None:
        index = bisect_right(self.statements, offset, key=lambda statement: statement.start)
        if index and offset < self.statements[index - 1].end:
            return self.statements[index - 1]
        return None

    def namespace_at(self, offset: int) -> tuple[str, ...]:
        index = bisect_right(self.namespace_changes, offset, key=lambda change: change[0])
        return self.namespace_changes[index - 1][1] if index else ()


def outline_of(code: str, start: int, end: int, macro_values: Mapping[str, str] | None = None) -> Outline:
    """The outline of `code[start:end]`, which is masked and has balanced brackets.

    `macro_values` gives the value of each macro that stands for a namespace's name.
    """
    outline = Outline()
    open_scopes: list[tuple[str, ...]] = [()]
    offset = start
    while (offset := _after(_LEAD, code, offset, end)) < end:
        if code[offset] == "}":
            if len(open_scopes) > 1:
                open_scopes.pop()
            offset += 1
            outline.namespace_changes.append((offset, open_scopes[-1]))
        elif len(open_scopes[-1]) < _DEEPEST and (opening := _SCOPE_OPENING.match(code, offset, end)):
            open_scopes.append(_enter_scope(outline, opening, open_scopes[-1], macro_values or {}))
            offset = opening.end()
            outline.namespace_changes.append((offset, open_scopes[-1]))
        else:
            statement = _statement(code, offset, end, open_scopes[-1])
            outline.add(statement)
            offset = statement.end
    return outline


def _after(pattern: re.Pattern[str], code: str, start: int, end: int) -> int:
    match = pattern.match(code, start, end)
    return match.end() if match else start


def _enter_scope(
    outline: Outline, opening: re.Match[str], outer: tuple[str, ...], macro_values: Mapping[str, str]
) -> tuple[str, ...]:
    """Notes the namespaces that open here, and returns the path inside them."""
    is_inline, heading = opening.groups()
    if heading is None:
        return outer
    start, end = opening.span()
    path = outer
    heading = "::".join(macro_values.get(word.strip(), word) for word in heading.split("::"))
    for word in heading.split("::"):
        name = word.strip() or UNNAMED
        outline.add(Statement(NAMESPACE, (name,), start, end, end, path))
        # The names in an unnamed or an inline namespace are also visible around it.
        if is_inline or name == UNNAMED:
            outline.add(Statement(USING_NAMESPACE, (name,), start + 1, end, end, path))
        path = (*path, name)
    return path


def _statement(code: str, start: int, limit: int, namespace: tuple[str, ...]) -> Statement:
    if using := _USING_NAMESPACE.match(code, start, limit):
        return Statement(USING_NAMESPACE, (using[1],), start, using.end(), using.end(), namespace)

    is_macro_call = _MACRO_CALL.match(code, start, limit) is not None
    # The statement less what its round brackets hold, up to its first body.
    heading = ""
    body = None
    offset = start
    while mark := _MARK.search(code, offset, limit):
        if body is None:
            heading += code[offset : mark.end()]
        if mark[0] == "}":
            offset = mark.start()
            break
        if mark[0] == ";":
            offset = mark.end()
            break
        if mark[0] == "{" and body is None:
            body = mark.start()
        offset = closing(code, mark.start(), limit)
        # Neither a body nor a macro's call needs a semicolon after it.
        if (mark[0] == "{" or is_macro_call) and not _GOES_ON.match(code, offset, limit):
            break
    else:
        offset = limit

    if body is None:
        body = offset
    if is_macro_call:
        return Statement(MACRO_CALL, (), start, body, offset, namespace)
    kind, names = _classify(heading)
    if kind in (VALUE, ALIAS):
        names += _POINTER_NAME.findall(code, start, body)
    return Statement(kind, tuple(dict.fromkeys(names)), start, body, offset, namespace)


def opens_class(heading: str) -> bool:
    """Whether the braces that end this text are a class's."""
    return _CLASS.match(heading, _after(_LEAD, heading, 0, len(heading))) is not None


def _classify(heading: str) -> tuple[str, list[str]]:
    if match := _CLASS.match(heading):
        return CLASS, [match[1]]
    if match := _ALIAS.match(heading):
        return ALIAS, [match[1] or match[2]]
    if _IMPORT.match(heading):
        return IMPORT, _LISTED_NAME.findall(heading)
    names = _DECLARED_NAME.findall(_INITIALIZERS.sub("(", heading))
    if "operator" in names:
        names += ["operator()", "operator[]"]
    if "(" not in heading:
        names += _LISTED_NAME.findall(heading.rpartition(">")[2])
    elif not heading.startswith("template") and "=" in heading:
        # What an initializer calls is not declared here.
        names = names[:1]
    return ALIAS if heading.startswith("typedef") else VALUE, names


def closing(code: str, opener: int, limit: int) -> int:
    """The offset after the bracket that closes the one at `opener`, or `limit` if none does."""
    opening = code[opener]
    closer = "}" if opening == "{" else ")"
    depth, offset = 1, opener + 1
    while depth:
        found = code.find(closer, offset, limit)
        if found < 0:
            return limit
        depth += code.count(opening, offset, found) - 1
        offset = found + 1
    return offset


class Braces(Struct, frozen=True, eq=False):
    """A pair of braces inside a statement."""

    # Where the text starts that leads up to them, such as a function's heading.
    heading: int
    opener: int
    outer: Braces | None


class BraceMap:
    """Tells which braces are open at each place in one statement."""

    def __init__(self, code: str, statement: Statement) -> None:
        self._offsets = [statement.start]
        self._innermost: list[Braces | None] = [None]
        for brace in _BRACE.finditer(code, statement.start, statement.end):
            current = self._innermost[-1]
            if brace[0] == "{":
                previous = self._offsets[-1]
                heading = max(previous, code.rfind(";", previous, brace.start()) + 1)
                current = Braces(heading, brace.start(), current)
            elif current is not None:
                current = current.outer
            self._offsets.append(brace.end())
            self._innermost.append(current)

    def around(self, offset: int) -> list[Braces]:
        """The outermost come first."""
        found = []
        braces = self._innermost[bisect_right(self._offsets, offset) - 1]
        while braces is not None:
            found.append(braces)
            braces = braces.outer
        return found[::-1]
