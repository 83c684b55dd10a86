"""Makes the summary of one file, from as little of its syntax tree as will do."""

from __future__ import annotations

import ast
from contextlib import suppress

from schemacheck.byte_search import offsets_of
from schemacheck.library.conditions import NEVER
from schemacheck.readers.python.call_sites.arguments import read_arguments
from schemacheck.readers.python.call_sites.clues import OPS, Clues
from schemacheck.readers.python.call_sites.guards import Guards, may_have_guards
from schemacheck.readers.python.call_sites.meanings import Meaning, Meanings
from schemacheck.readers.python.call_sites.pruning import PrunedTree, parse_around, scope_statements
from schemacheck.readers.python.call_sites.scopes import Context
from schemacheck.readers.python.call_sites.summary import Candidate, PossibleCall, Summary
from schemacheck.readers.python.call_sites.walk import Site, Walk
from schemacheck.readers.python.call_sites.words import occurrences
from schemacheck.readers.python.files.parsing import complaint, parse
from schemacheck.readers.python.files.text import Text
from schemacheck.readers.python.printing import as_code
from schemacheck.schema.binding import Call

# Code with one of these words can define a test that guards a call.
_WORDS_TO_KEEP = ("hasattr", "__version__")
_WALRUS = b":="
_LONGEST_TEXT = 400


def summarise(text: Text, clues: Clues, *, with_references: bool) -> Summary:
    data = text.data
    offsets = [*clues.use_offsets, *clues.assignment_offsets, *scope_statements(data)]
    offsets += [found.start for word in _WORDS_TO_KEEP for found in occurrences(word, data)]
    offsets += offsets_of(data, _WALRUS)
    offsets.sort()
    names = clues.last_names | {OPS}
    has_guards = may_have_guards(data, names)

    def summary_of(tree: PrunedTree) -> Summary:
        summariser = _Summariser(tree, data, names, Guards(tree.module, names, are_possible=has_guards))
        return summariser.summary(_lines_of(offsets, data), with_references=with_references)

    try:
        whole = text.syntax_if_parsed()
        if whole is None:
            # Only the whole file can show whether the fault is its own, or was made by pruning it.
            with suppress(SyntaxError):
                return summary_of(parse_around(data, offsets, may_have_guards=has_guards))
        return summary_of(PrunedTree(whole or parse(data), {}))
    except SyntaxError as error:
        return Summary((), {}, failure=complaint(error), failure_line=error.lineno)
    except RecursionError:
        return Summary((), {}, failure="It is too deeply nested")


def _lines_of(offsets: list[int], data: bytes) -> list[int]:
    lines = []
    line, counted_to = 1, 0
    for offset in offsets:
        line += data.count(b"\n", counted_to, offset)
        counted_to = offset
        lines.append(line)
    return lines


class _Summariser:
    def __init__(self, tree: PrunedTree, data: bytes, leads: frozenset[str], guards: Guards) -> None:
        self._tree = tree
        self._source_lines = data.split(b"\n")
        self._leads = leads
        self._meanings = Meanings()
        self._guards = guards
        # A test repeats a few calls many times. One object for each makes the summary quicker to store and restore.
        self._callees: dict[tuple[Candidate, ...], tuple[Candidate, ...]] = {}
        self._arguments: dict[Call | None, Call | None] = {}

    def summary(self, lines: list[int], *, with_references: bool) -> Summary:
        walk = Walk(self._tree, lines)
        sites = walk.calls + walk.references if with_references else walk.calls
        calls = [self._possible_call(site) for site in sites if self._may_go_through_lead(site.callee)]
        names = {}
        for name, bindings in walk.scope.bindings.items():
            if name in self._leads:
                names[name] = self._candidates(self._meanings.of_bindings(bindings))
        return Summary(tuple(call for call in calls if call is not None), names, tuple(walk.star_imports))

    def _may_go_through_lead(self, callee: ast.expr) -> bool:
        while isinstance(callee, ast.Attribute):
            if callee.attr in self._leads:
                return True
            callee = callee.value
        # Anything but a plain name is rare, and is left to `Meanings`.
        return not isinstance(callee, ast.Name) or callee.id in self._leads

    def _possible_call(self, site: Site) -> PossibleCall | None:
        node, context = site.node, site.context
        meanings = self._meanings.of(site.callee, context)
        if all(meaning.reference is None for meaning in meanings):
            return None
        condition = self._guards.condition(context)
        if condition == NEVER:
            return None
        callees = self._candidates(meanings, context)
        arguments = read_arguments(node) if isinstance(node, ast.Call) else None
        return PossibleCall(
            line=node.lineno,
            text=self._text(node),
            callees=self._callees.setdefault(callees, callees),
            arguments=self._arguments.setdefault(arguments, arguments),
            condition=condition,
            expects_exception=context.expects_exception,
            may_expect_exception=any(scope.expects_exception for scope in context.scope.outward()[1:]),
        )

    def _candidates(self, meanings: list[Meaning], *around: Context) -> tuple[Candidate, ...]:
        return tuple(
            Candidate(meaning.reference, self._guards.of((*meaning.assigned_in, *around))) for meaning in meanings
        )

    def _text(self, node: ast.expr) -> str:
        """The call on one line. Cutting it from the source is far quicker than printing its tree."""
        lines = self._source_lines[node.lineno - 1 : node.end_lineno]
        joined = b"".join(lines)
        if not lines or b"#" in joined or not joined.isascii():
            text = as_code(node)
        else:
            lines[-1] = lines[-1][: node.end_col_offset]
            lines[0] = lines[0][node.col_offset :]
            text = " ".join(b" ".join(lines).decode().split())
            text = text.replace("( ", "(").replace(", )", ")").replace(" )", ")")
        if len(text) > _LONGEST_TEXT:
            return text[:_LONGEST_TEXT] + " ...)"
        return text
