"""Rules for alias annotations. They compare what the marks mean, and then, for PyTorch's sake, their letters."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence

import attrs
from msgspec import Struct

from schemacheck.rules.change import ArgumentPair, Change, format_type, return_title
from schemacheck.rules.changes.sharing import has_bare_mark, hidden_writes, mark_shapes, meanings, set_names
from schemacheck.rules.rule import EVERYONE, OFF, SCRIPT, SCRIPT_BREAKS, Rule
from schemacheck.schema.marks import is_written, seen_marks
from schemacheck.schema.subtyping import is_subtype
from schemacheck.schema.values import Argument, Signature

_CORRECTION_OR_MISTAKE = (
    "If the kernel does what it always did and the old mark was wrong, this is a correction: keep it, and accept it in "
    "the allowlist. If the kernel has changed, keep the old behaviour here and put the new one in a new operator."
)

MUTATION_CHANGED = Rule(
    id="mutation-changed",
    summary="An argument is now written to, or no longer is.",
    why=(
        "Callers see other results. If only the mark was dropped, TorchScript deletes the call as having no effect. "
        "An operator that returns nothing must have been writing to something all along. So if its marks change only "
        "by arguments becoming written, the `default` profile takes that for a correction, and only warns unless you "
        "have set this rule's level."
    ),
    callers=EVERYONE,
    fix=_CORRECTION_OR_MISTAKE,
    old="m::f(Tensor x) -> Tensor",
    new="m::f(Tensor(a!) x) -> Tensor(a!)",
    is_about_marks=True,
    hides_forward_findings=True,
)

NESTED_MUTATION_CHANGED = Rule(
    id="nested-mutation-changed",
    summary="A write mark inside a container was added or removed.",
    why="Callers see other results, as with any change of mutation.",
    callers=EVERYONE,
    fix=_CORRECTION_OR_MISTAKE,
    old="m::f(Tensor x, Dict(str, Tensor) state) -> Tensor",
    new="m::f(Tensor x, Dict(str, Tensor(a!)) state) -> Tensor",
    torch=OFF,
    departure="PyTorch's parser throws such marks away.",
)

ALIASING_CHANGED = Rule(
    id="aliasing-changed",
    summary="What shares memory with what has changed.",
    why="Writing to a result changes another input, or none. Compilers reorder and drop calls by these marks.",
    callers=EVERYONE,
    fix="Restore the alias annotations, or add a new operator.",
    old="m::f(Tensor(a) x, Tensor(b) y) -> Tensor(a)",
    new="m::f(Tensor(a) x, Tensor(b) y) -> Tensor(b)",
    is_about_marks=True,
    hides_forward_findings=True,
)

WRITE_MARK_UNNAMED = Rule(
    id="write-mark-unnamed",
    summary="A named write mark became a bare `!`.",
    why="TorchScript's alias analysis fails on a bare `!`.",
    callers=(SCRIPT,),
    fix="Keep the name, as in `Tensor(a!)`.",
    old="m::f(Tensor(a!) x) -> ()",
    new="m::f(Tensor! x) -> ()",
    is_about_marks=True,
    hides_forward_findings=True,
    note_without_call=SCRIPT_BREAKS,
)

ALIAS_RENAMED = Rule(
    id="alias-renamed",
    summary="Alias sets have other names, and the same meaning.",
    why="PyTorch compares the names letter for letter. Moving an operator to `custom_op` is enough to change them.",
    callers=(),
    fix="Keep the old names.",
    old="m::f(Tensor(a!) x) -> ()",
    new="m::f(Tensor(a0!) x) -> ()",
    default=OFF,
    departure="No caller can see a set's name.",
    hides_forward_findings=True,
)

RULES = (MUTATION_CHANGED, NESTED_MUTATION_CHANGED, ALIASING_CHANGED, WRITE_MARK_UNNAMED, ALIAS_RENAMED)


class _Item(Struct, frozen=True):
    """An argument or a return that both schemas have, with what its marks mean in each."""

    old: Argument
    new: Argument
    old_meaning: Hashable
    new_meaning: Hashable
    # None for an argument.
    return_number: int | None

    @property
    def is_return(self) -> bool:
        return self.return_number is not None

    @property
    def is_unchanged(self) -> bool:
        became_bare = has_bare_mark(self.new) and not has_bare_mark(self.old)
        return self.old_meaning == self.new_meaning and not became_bare

    @property
    def changes_mutation(self) -> bool:
        return not self.is_return and is_written(self.old) != is_written(self.new)

    @property
    def breaks_by_type(self) -> bool:
        if self.is_return:
            return not is_subtype(self.new.type, self.old.type)
        return not is_subtype(self.old.type, self.new.type)


def alias_changes(
    arguments: Sequence[ArgumentPair],
    returns: Sequence[ArgumentPair],
    gone: Sequence[Argument],
    required: Sequence[Argument],
) -> Iterator[Change]:
    """`gone` are removed arguments and `required` are new ones with no default: each has a finding of its own."""
    for old, new in arguments:
        yield from _nested_mutation_changes(old, new)
    pairs = [*arguments, *returns]
    respelt = [(old, new) for old, new in pairs if seen_marks(old.type) != seen_marks(new.type)]
    if not respelt:
        return
    changed = [item for item in _items(pairs, len(arguments)) if not item.is_unchanged]
    # The sets of what is already reported. Whatever only follows from those has the same cause.
    old_reported, new_reported = set_names(*gone), set_names(*required)
    for item in changed:
        shares_a_reported_set = bool(set_names(item.old) & old_reported or set_names(item.new) & new_reported)
        only_follows = shares_a_reported_set and (item.is_return or mark_shapes(item.old) == mark_shapes(item.new))
        if not item.breaks_by_type and (item.changes_mutation or not only_follows):
            yield _mark_change(item)
        old_reported |= set_names(item.old)
        new_reported |= set_names(item.new)
    if not changed and not old_reported:
        old, new = respelt[0]
        message = f"Alias sets were renamed: {format_type(old)} is now {format_type(new)}."
        new_marks = tuple(seen_marks(new.type) for _, new in pairs)
        yield Change(ALIAS_RENAMED, old.name or None, message, values=new_marks)


def allowing_for_a_correction(changes: list[Change], old: Signature, new: Signature) -> list[Change]:
    """Takes all the changes to one operator's marks. They only warn if they add the write marks that were missing."""
    returns_nothing = not (old.returns or old.more_returns or new.returns or new.more_returns)
    if not (returns_nothing and all(map(_adds_a_write_mark, changes))):
        return changes
    fix = (
        "If the kernel has always written to it, this corrects the schema, and there is nothing to do. "
        "If the write is new, put it in a new operator."
    )
    # No call behaves differently after a correction, so there is no effect to show.
    return [attrs.evolve(change, old=None, effect=None, only_warns_in=("default",), fix=fix) for change in changes]


def _adds_a_write_mark(change: Change) -> bool:
    return change.rule is MUTATION_CHANGED and change.new is not None and is_written(change.new)


def _items(pairs: Sequence[ArgumentPair], argument_count: int) -> Iterator[_Item]:
    old_meanings = meanings([old for old, _ in pairs])
    new_meanings = meanings([new for _, new in pairs])
    for index, (old, new) in enumerate(pairs):
        return_number = None
        if index >= argument_count:
            return_number = index - argument_count + 1
        yield _Item(old, new, old_meanings[index], new_meanings[index], return_number)


def _mark_change(item: _Item) -> Change:
    old, new = item.old, item.new
    if item.return_number is None:
        name, subject = old.name, f"Argument `{old.name}`"
    else:
        name = return_title(item.return_number)
        subject = name.capitalize()
    how = _retyping(old, new) if old.type != new.type else "its set is now another argument's"
    if item.old_meaning == item.new_meaning:
        return Change(WRITE_MARK_UNNAMED, name, f"{subject} has a bare `!` now: {how}.")
    if item.changes_mutation:
        when = "now" if is_written(new) else "no longer"
        message = f"{subject} is {when} written to: {how}."
        effect = f"{when} writes to {name}"
        return Change(MUTATION_CHANGED, name, message, values=mark_shapes(new), old=old, new=new, effect=effect)
    message = f"{subject} is aliased differently: {how}."
    if item.is_return:
        effect = "its result may share memory differently"
        return Change(ALIASING_CHANGED, name, message, values=item.new_meaning, effect=effect)
    effect = f"{name} may share memory differently"
    return Change(ALIASING_CHANGED, name, message, values=item.new_meaning, old=old, effect=effect)


def _nested_mutation_changes(old: Argument, new: Argument) -> Iterator[Change]:
    if old.type == new.type:
        return
    before, after = hidden_writes(old.type), hidden_writes(new.type)
    if before != after and is_subtype(old.type, new.type) and is_written(old) == is_written(new):
        when = "now" if after - before else "no longer"
        message = f"What is inside `{old.name}` is {when} written to: {_retyping(old, new)}."
        effect = f"{when} writes to {old.name}"
        yield Change(NESTED_MUTATION_CHANGED, old.name, message, values=after, old=old, new=new, effect=effect)


def _retyping(old: Argument, new: Argument) -> str:
    return f"{format_type(old)} became {format_type(new)}"
