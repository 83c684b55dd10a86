"""A macro that gets its first value has it at the revision too, so it can switch an operator off on both sides."""

from __future__ import annotations

import attrs

from schemacheck.allowlist.patterns import scope
from schemacheck.config.loosening import Loosening
from schemacheck.config.settings import Settings
from schemacheck.gate.problem_search import NamedSide
from schemacheck.library.side import Side
from schemacheck.readers.loader import Loader
from schemacheck.readers.views import SourceTree
from schemacheck.wording import format_first_few

_OPERATORS_NAMED = 3


def macros_that_switch_off(settings: Settings, loader: Loader, start: NamedSide) -> list[Loosening]:
    """Read the start of the change with its own macros alone, and with today's as well."""
    with_own, with_todays = Side("with its own macros"), Side("with today's macros")
    for tree in loader.inputs_of(start.side).code:
        own = SourceTree(tree.folder, tree.chosen, attrs.evolve(tree.selection, fallback=None))
        if _has_other_macros(tree, own):
            loader.read_code(own, with_own)
            loader.read_code(tree, with_todays)
    # A macro may name the namespace, so a declaration is known by its place too.
    places = {declaration.location for declaration in with_todays.declarations()}
    in_scope = scope(settings.only, settings.ignore)
    lost = [
        name
        for name, declarations in with_own.operators.items()
        if in_scope(name)
        and name not in with_todays.operators
        and not any(declaration.location in places for declaration in declarations)
    ]
    if not lost:
        return []
    operators = format_first_few(sorted(lost), _OPERATORS_NAMED)
    return [Loosening("define", f"gives a macro its first value, which leaves {operators} out of the check")]


def _has_other_macros(tree: SourceTree, own: SourceTree) -> bool:
    then, now = tree.selection, tree.selection.fallback
    # Few changes edit the macros, and the others should not pay for matching each file.
    if now is None or (then.define, then.path_defines) == (now.define, now.path_defines):
        return False
    return any(tree.defines(path) != own.defines(path) for path in tree.chosen)
