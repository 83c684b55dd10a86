"""The fields in which two declarations of an operator differ, each marked breaking or safe."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import attrs
from deepdiff import DeepDiff

from schemacheck.library.declarations import Declaration
from schemacheck.rules.change import Change, is_return_title, return_title
from schemacheck.rules.changes.aliasing import ALIASING_CHANGED, MUTATION_CHANGED
from schemacheck.rules.changes.alignment import Alignment, Places, align
from schemacheck.rules.changes.operators import CORE, shows_tags
from schemacheck.rules.changes.pairing import signatures
from schemacheck.rules.changes.returns import return_pairs, same_return_count
from schemacheck.schema.defaults import as_registered, same_default
from schemacheck.schema.printer import show_argument, show_default, show_type
from schemacheck.schema.values import Argument, Signature, registers_alike, show_returns

_Fields = dict[str, str | None]
# The fields of each argument and return. An argument that one side lacks has only its text, under `+name` or `-name`.
_Description = dict[str, _Fields | str]
# The key of the fields that belong to the operator as a whole.
_WHOLE = ""


@attrs.frozen
class FieldChange:
    """`argument` is an argument's name, or `return N`, or None for a field of the whole operator."""

    argument: str | None
    field: str
    old: str | None
    new: str | None
    breaking: bool

    @property
    def is_return(self) -> bool:
        return is_return_title(self.argument)


def field_changes(old: Declaration, new: Declaration, errors: Sequence[Change]) -> Iterator[FieldChange]:
    """`errors` are the changes between the two that are errors. A field is breaking if one of them is about it."""
    before, after = _describe_declarations(old, new)
    if before == after:
        return
    tree = DeepDiff(before, after, view="tree", threshold_to_diff_deeper=0, ignore_private_variables=False)
    leaves = {tuple(leaf.path(output_format="list")): leaf for group in tree.values() for leaf in group}
    rank = {key: index for index, key in enumerate(before | after)}
    for path in sorted(leaves, key=lambda path: (rank[path[0]], path[1:])):
        change = FieldChange(
            argument=path[0].lstrip("+-") or None,
            field=path[1] if len(path) > 1 else "argument",
            old=_text_or_none(leaves[path].t1),
            new=_text_or_none(leaves[path].t2),
            breaking=False,
        )
        yield attrs.evolve(change, breaking=any(_is_about(error, change) for error in errors))


def _text_or_none(value: object) -> str | None:
    """DeepDiff has an object of its own for a value that is not there."""
    return value if isinstance(value, str) else None


def _describe_declarations(old: Declaration, new: Declaration) -> tuple[_Description, _Description]:
    old_whole: _Fields = {}
    new_whole: _Fields = {}
    if shows_tags(old) and shows_tags(new):
        old_whole["core"], new_whole["core"] = str(CORE in old.tags), str(CORE in new.tags)
    if old.text is None or new.text is None:
        return {_WHOLE: old_whole | {"schema": old.text}}, {_WHOLE: new_whole | {"schema": new.text}}
    was, now = signatures(old, new)
    if registers_alike(was, now):
        return {_WHOLE: old_whole}, {_WHOLE: new_whole}
    alignment = align(was.arguments, now.arguments)
    before, after = _describe_arguments(alignment)
    in_new_order = sorted(alignment.kept, key=lambda places: places.new)
    old_whole |= {"order": _format_order(was, alignment.kept), "varargs": str(was.more_arguments)}
    new_whole |= {"order": _format_order(was, in_new_order), "varargs": str(now.more_arguments)}
    if not same_return_count(was, now):
        old_whole["returns"], new_whole["returns"] = show_returns(was), show_returns(now)
    before[_WHOLE], after[_WHOLE] = old_whole, new_whole
    for number, (old_return, new_return) in enumerate(return_pairs(was, now), 1):
        before[return_title(number)] = _describe(old_return)
        after[return_title(number)] = _describe(new_return)
    return before, after


def _describe_arguments(alignment: Alignment) -> tuple[_Description, _Description]:
    """One argument has one key on both sides, even if it was renamed."""
    before: _Description = {}
    after: _Description = {}
    for was, now in alignment.kept_pairs():
        before[was.name] = _describe(was)
        # Two spellings of one default are no change.
        if same_default(was.default, now.default):
            now = attrs.evolve(now, default=was.default)
        after[was.name] = _describe(now)
    for argument in alignment.gone():
        before[f"-{argument.name}"] = show_argument(argument)
    for argument in alignment.fresh():
        after[f"+{argument.name}"] = show_argument(argument)
    return before, after


def _format_order(old: Signature, order: list[Places]) -> str:
    """Always by the old names, so that a rename is no change of order."""
    return ", ".join(old.arguments[places.old].name for places in order)


def _describe(argument: Argument) -> _Fields:
    return {
        "name": argument.name or None,
        "type": show_type(argument.type),
        "default": show_default(as_registered(argument.default)) if argument.default else None,
        "passing": "keyword-only" if argument.keyword_only else "positional",
    }


def _is_about(error: Change, change: FieldChange) -> bool:
    rule = error.rule
    fields = (rule.field,) if rule.field else ("type", "argument")
    if change.field not in fields:
        return False
    if change.argument is None or change.argument == error.argument:
        return True
    if rule.field_value is not None:
        return change.new == rule.field_value
    # A return's mark that follows its argument's is part of that one finding.
    if rule in (MUTATION_CHANGED, ALIASING_CHANGED):
        return change.is_return
    # So is the argument that has taken a removed one's place.
    return rule.is_removal and error.new is not None and error.new.name == change.argument
