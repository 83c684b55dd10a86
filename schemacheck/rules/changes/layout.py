"""Rules about the list of arguments: which there are, their names, their order and where the `*` stands."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from schemacheck.rules.change import UPDATE_THE_KERNELS, USE_A_NEW_OVERLOAD, ArgumentPair, Change, format_argument
from schemacheck.rules.changes.alignment import Alignment, first_out
from schemacheck.rules.rule import (
    EVERYONE,
    EXPORT,
    KEYWORD,
    MOBILE,
    OFF,
    ONLY_MOBILE_BREAKS,
    POSITIONAL,
    SCRIPT,
    SCRIPT_BREAKS,
    Rule,
    ShownBy,
)
from schemacheck.schema.inferred import is_numbered
from schemacheck.schema.marks import is_out, is_written
from schemacheck.schema.values import Argument, Signature
from schemacheck.wording import format_names

ARGUMENT_REMOVED = Rule(
    id="argument-removed",
    summary="An argument is gone.",
    why="Calls that pass it fail, or hand its value to the next argument.",
    callers=EVERYONE,
    fix="Keep the argument and let the kernels ignore it, or leave it out of a new overload.",
    old="m::f(Tensor x, int k=1) -> Tensor",
    new="m::f(Tensor x) -> Tensor",
    is_removal=True,
    hides_forward_findings=True,
)

ARGUMENT_RENAMED = Rule(
    id="argument-renamed",
    summary="An argument has another name.",
    why=(
        "Calls that name it fail. Exported programs store every argument by name, even if the source did not. "
        "In the `default` profile, it only warns when `_0`, `_1` and so on of an inferred schema take real names. "
        "Renaming the C++ parameter behind one of those is no finding."
    ),
    callers=(KEYWORD, SCRIPT, EXPORT),
    fix="Keep the old name.",
    old="m::f(Tensor x, int k) -> Tensor",
    new="m::f(Tensor x, int n) -> Tensor",
    field="name",
)

ARGUMENT_INSERTED = Rule(
    id="argument-inserted",
    summary="A new argument stands before a positional one.",
    why="Positional calls now give their values to the wrong arguments.",
    callers=(POSITIONAL, SCRIPT, MOBILE),
    fix=f"Move the new argument to the end, before any out arguments, and give it a default. {UPDATE_THE_KERNELS}",
    old="m::f(Tensor x, int k=1) -> Tensor",
    new="m::f(Tensor x, int j=0, int k=1) -> Tensor",
    hides_forward_findings=True,
    release_note="The arguments after the new one have moved.",
)

KEYWORD_INSERTED = Rule(
    id="keyword-inserted",
    summary="A new argument stands before a keyword-only one.",
    why="A mobile model stores all its arguments by position, so it silently gives them to the wrong ones.",
    callers=(MOBILE,),
    fix=f"Move the new argument to the end, before any out arguments. {UPDATE_THE_KERNELS}",
    old="m::f(Tensor x, *, int k=1) -> Tensor",
    new="m::f(Tensor x, *, int j=0, int k=1) -> Tensor",
    hides_forward_findings=True,
    shown_by=ShownBy.NO_CALL,
    note_without_call=ONLY_MOBILE_BREAKS,
    release_note="Mobile models pass the arguments after the new one by position.",
)

ARGUMENTS_REORDERED = Rule(
    id="arguments-reordered",
    summary="Positional arguments have changed places.",
    why=(
        "Positional calls fail, or silently swap their values. Between two sources, this holds for the C++ parameters "
        "behind an inferred schema too, even if the schema stays the same."
    ),
    callers=(POSITIONAL, SCRIPT, MOBILE),
    fix="Restore the order.",
    old="m::f(Tensor x, int j, int k) -> Tensor",
    new="m::f(Tensor x, int k, int j) -> Tensor",
    hides_forward_findings=True,
    shown_by=ShownBy.PASSING_EVERY_ARGUMENT,
    field="order",
)

KEYWORDS_REORDERED = Rule(
    id="keywords-reordered",
    summary="Keyword-only arguments have changed places.",
    why="A mobile model stores all its arguments by position, so it silently swaps them.",
    callers=(MOBILE,),
    fix="Restore the order.",
    old="m::f(Tensor x, *, int j=0, int k=1) -> Tensor",
    new="m::f(Tensor x, *, int k=1, int j=0) -> Tensor",
    hides_forward_findings=True,
    shown_by=ShownBy.NO_CALL,
    note_without_call=ONLY_MOBILE_BREAKS,
    field="order",
)

REQUIRED_ARGUMENT_ADDED = Rule(
    id="required-argument-added",
    summary="A new argument has no default.",
    why="No existing call passes it. An optional type is not enough: it needs `=None` too.",
    callers=EVERYONE,
    fix=f"Give it a default that keeps the old behaviour. {UPDATE_THE_KERNELS}",
    old="m::f(Tensor x) -> Tensor",
    new="m::f(Tensor x, Tensor? bias) -> Tensor",
    shown_by=ShownBy.OMITTING_THE_ARGUMENT,
)

REQUIRED_OUT_ADDED = Rule(
    id="required-out-added",
    summary="A new out argument, or a new argument after one, has no default.",
    why="No existing call passes it.",
    callers=EVERYONE,
    fix=f"Add a new `.out` overload, or give the argument a default. {UPDATE_THE_KERNELS}",
    old="m::f(Tensor x) -> Tensor",
    new="m::f(Tensor x, *, Tensor(a!) out) -> Tensor",
    torch=OFF,
    departure="PyTorch never examines what is added from the first out argument on.",
    hides_forward_findings=True,
    shown_by=ShownBy.OMITTING_THE_ARGUMENT,
)

DUPLICATE_ARGUMENT = Rule(
    id="duplicate-argument",
    summary="A new argument has the name of an existing one.",
    why="Calls that name it fail.",
    callers=(KEYWORD, SCRIPT),
    fix="Give the new argument a name of its own.",
    old="m::f(Tensor x, int k=1) -> Tensor",
    new="m::f(Tensor x, int k=1, int k=2) -> Tensor",
    torch=OFF,
    departure="PyTorch does not notice repeated names.",
)

ARGUMENT_MADE_KEYWORD_ONLY = Rule(
    id="argument-made-keyword-only",
    summary="A positional argument is now keyword-only.",
    why="Positional calls fail, and so do saved models, even if their source used the keyword.",
    callers=(POSITIONAL, SCRIPT, EXPORT),
    fix="Move the `*` back.",
    old="m::f(Tensor x, int k) -> Tensor",
    new="m::f(Tensor x, *, int k) -> Tensor",
    hides_forward_findings=True,
    field="passing",
    field_value="keyword-only",
)

OUT_MADE_POSITIONAL = Rule(
    id="out-made-positional",
    summary="An out argument is no longer keyword-only.",
    why="PyTorch takes it for a new required argument, or raises `IndexError`. The keyword still works.",
    callers=(),
    fix="Keep out arguments after the `*`.",
    old="m::f(Tensor x, *, Tensor(a!) out) -> Tensor(a!)",
    new="m::f(Tensor x, Tensor(a!) out) -> Tensor(a!)",
    default=OFF,
    departure="No caller breaks.",
    hides_forward_findings=True,
    field="passing",
    field_value="positional",
)

VARARGS_CHANGED = Rule(
    id="varargs-changed",
    summary="`...` was added to the arguments or removed from them.",
    why="TorchScript passes arguments to a variadic operator in another way.",
    callers=(SCRIPT,),
    fix=USE_A_NEW_OVERLOAD,
    old="m::f(Tensor x, ...) -> Tensor",
    new="m::f(Tensor x) -> Tensor",
    hides_forward_findings=True,
    note_without_call=SCRIPT_BREAKS,
    field="varargs",
)

RULES = (
    ARGUMENT_REMOVED,
    ARGUMENT_RENAMED,
    ARGUMENT_INSERTED,
    KEYWORD_INSERTED,
    ARGUMENTS_REORDERED,
    KEYWORDS_REORDERED,
    REQUIRED_ARGUMENT_ADDED,
    REQUIRED_OUT_ADDED,
    DUPLICATE_ARGUMENT,
    ARGUMENT_MADE_KEYWORD_ONLY,
    OUT_MADE_POSITIONAL,
    VARARGS_CHANGED,
)


def varargs_changes(old: Signature, new: Signature) -> Iterator[Change]:
    if new.more_arguments and not old.more_arguments:
        yield Change(VARARGS_CHANGED, None, "`...` was added to the arguments.")
    if old.more_arguments and not new.more_arguments:
        yield Change(VARARGS_CHANGED, None, "`...` was removed from the arguments.")


def layout_changes(alignment: Alignment) -> Iterator[Change]:
    yield from _removals(alignment)
    yield from _renamings(alignment)
    yield from _additions(alignment)
    yield from _reordering(alignment)
    yield from _star_moves(alignment)


def adds_required_out(change: Change) -> bool:
    """An out argument that is put before the old ones is reported like any other required argument."""
    return change.rule is REQUIRED_ARGUMENT_ADDED and change.new is not None and is_out(change.new)


def _removals(alignment: Alignment) -> Iterator[Change]:
    for index in alignment.removed:
        old = alignment.old[index]
        yield Change(ARGUMENT_REMOVED, old.name, f"Argument `{old.name}` was removed.", old=old)
    for places in alignment.replaced:
        old, new = alignment.old[places.old], alignment.new[places.new]
        message = f"Argument {format_argument(old)} was removed, and {format_argument(new)} has its place."
        yield Change(ARGUMENT_REMOVED, old.name, message, values=new, old=old, new=new)


def _renamings(alignment: Alignment) -> Iterator[Change]:
    newly_named = []
    for places in alignment.kept:
        old, new = alignment.old[places.old], alignment.new[places.new]
        if old.name == new.name:
            continue
        if is_numbered(old, places.old):
            newly_named.append((old, new))
        else:
            message = f"Argument `{old.name}` was renamed to `{new.name}`."
            yield Change(ARGUMENT_RENAMED, old.name, message, values=new.name, old=old, new=new)
    if newly_named:
        yield _naming(newly_named)


def _naming(pairs: list[ArgumentPair]) -> Change:
    """One change for all the arguments that torch had numbered. Nobody writes `_0=x`, so it only warns."""
    old, new = pairs[0]
    names = tuple(now.name for _, now in pairs)
    message = f"Argument `{old.name}`, as torch had numbered it, is now named `{new.name}`."
    if len(pairs) > 1:
        message = f"The arguments that torch had numbered, such as `{old.name}`, are now named {format_names(names)}."
    message += " Calls by position still work, but an exported program stores each argument by name."
    fix = "Export any programs that use it again."
    return Change(
        ARGUMENT_RENAMED, old.name, message, values=names, old=old, new=new, only_warns_in=("default",), fix=fix
    )


def _additions(alignment: Alignment) -> Iterator[Change]:
    if not alignment.added:
        return
    pushed_at = _pushed_arguments(alignment)
    new_head = first_out(alignment.new)
    old_names = Counter(argument.name for argument in alignment.old)
    new_names = Counter(argument.name for argument in alignment.new)
    for index in alignment.added:
        new, pushed = alignment.new[index], pushed_at[index]
        values = (new, pushed and pushed.name)
        # Before a keyword-only argument, the lack of a default is the graver fault.
        if pushed is not None and (new.default is not None or not pushed.keyword_only):
            rule = KEYWORD_INSERTED if pushed.keyword_only else ARGUMENT_INSERTED
            message = f"Argument `{new.name}` was inserted before `{pushed.name}`."
            yield Change(rule, new.name, message, values=values, old=pushed)
        elif new.default is None:
            is_after_the_outs = index >= new_head and pushed is None
            rule = REQUIRED_OUT_ADDED if is_after_the_outs else REQUIRED_ARGUMENT_ADDED
            yield Change(rule, new.name, f"New argument {format_argument(new)} has no default.", values=values, new=new)
        elif 0 < old_names[new.name] < new_names[new.name]:
            twin = next(argument for argument in alignment.old if argument.name == new.name)
            yield Change(DUPLICATE_ARGUMENT, new.name, f"Two arguments are now named `{new.name}`.", old=twin)


def _pushed_arguments(alignment: Alignment) -> dict[int, Argument | None]:
    """For the index of each added argument, the first old argument that it pushes to a later place."""
    old_index_of = {places.new: places.old for places in alignment.kept + alignment.replaced}
    old_head, new_head = first_out(alignment.old), first_out(alignment.new)
    pushed_at: dict[int, Argument | None] = {}
    following = None
    for index in reversed(range(len(alignment.new))):
        if index not in old_index_of:
            pushed_at[index] = following
        elif index == new_head and old_index_of[index] >= old_head:
            # Out arguments are found from the end, so what is added just before them moves nothing.
            following = None
        else:
            following = alignment.old[old_index_of[index]]
    return pushed_at


def _reordering(alignment: Alignment) -> Iterator[Change]:
    """One change, for the first argument that has been overtaken."""
    paired = alignment.kept + alignment.replaced
    old_order = sorted(places.old for places in paired)
    new_order = [places.old for places in sorted(paired, key=lambda places: places.new)]
    for was_here, is_here in zip(old_order, new_order, strict=True):
        if was_here != is_here:
            overtaken, mover = alignment.old[was_here], alignment.old[is_here]
            rule = KEYWORDS_REORDERED if overtaken.keyword_only else ARGUMENTS_REORDERED
            message = f"Argument `{mover.name}` now comes before `{overtaken.name}`."
            yield Change(rule, mover.name, message, values=tuple(new_order), old=overtaken)
            return


def _star_moves(alignment: Alignment) -> Iterator[Change]:
    pairs = alignment.kept_pairs()
    made_keyword_only = [(old, new) for old, new in pairs if new.keyword_only and not old.keyword_only]
    if made_keyword_only:
        names = tuple(old.name for old, _ in made_keyword_only)
        old, new = made_keyword_only[0]
        message = f"{format_names(names)} can no longer be passed by position."
        yield Change(ARGUMENT_MADE_KEYWORD_ONLY, old.name, message, values=names, old=old, new=new)
    names = tuple(old.name for old, new in pairs if is_out(old) and is_written(new) and not new.keyword_only)
    if names:
        yield Change(OUT_MADE_POSITIONAL, names[0], f"{format_names(names)} moved before the `*`.", values=names)
