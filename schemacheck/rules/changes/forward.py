"""The forward rules: does a model saved by the new build run on the old one? They follow PyTorch step by step."""

from __future__ import annotations

from collections.abc import Iterator

from schemacheck.rules.change import Change, format_default, format_type
from schemacheck.rules.changes.alignment import first_out
from schemacheck.rules.changes.returns import same_return_count
from schemacheck.rules.rule import EXPORT, FORWARD, MOBILE, SCRIPT, WARNING, Rule
from schemacheck.schema.defaults import same_default
from schemacheck.schema.marks import seen_marks
from schemacheck.schema.subtyping import is_subtype
from schemacheck.schema.values import Argument, Signature
from schemacheck.wording import format_count

_RELEASE_IT_FIRST = "If models move from new builds to old ones, release the change before anything uses it."

FORWARD_ARGUMENT_CHANGED = Rule(
    id="forward-argument-changed",
    summary="An old build would misread an argument.",
    why="A model saved by the new build can pass a value, or rely on a default, that the old schema does not have.",
    callers=(SCRIPT, MOBILE, EXPORT),
    fix=_RELEASE_IT_FIRST,
    old="m::f(Tensor x, int k) -> Tensor",
    new="m::f(Tensor x, int? k) -> Tensor",
    default=WARNING,
    torch=WARNING,
    direction=FORWARD,
)

FORWARD_ARGUMENT_ADDED = Rule(
    id="forward-argument-added",
    summary="An old build would be given an argument that it does not know.",
    why="Saving leaves a new argument out only if it has a default. PyTorch does not count a list as one.",
    callers=(SCRIPT, MOBILE, EXPORT),
    fix=_RELEASE_IT_FIRST,
    old="m::f(Tensor x) -> Tensor",
    new="m::f(Tensor x, int[] dims=[]) -> Tensor",
    default=WARNING,
    torch=WARNING,
    direction=FORWARD,
)

FORWARD_SHAPE_CHANGED = Rule(
    id="forward-shape-changed",
    summary="An old build expects another number of out arguments or returns.",
    why="Saved models always pass every argument from the first out argument on, and take every return.",
    callers=(SCRIPT, MOBILE, EXPORT),
    fix=_RELEASE_IT_FIRST,
    old="m::f(Tensor x, *, Tensor(a!) out) -> Tensor(a!)",
    new="m::f(Tensor x, *, Tensor(a!) out, int k=1) -> Tensor(a!)",
    default=WARNING,
    torch=WARNING,
    direction=FORWARD,
)

RULES = (FORWARD_ARGUMENT_CHANGED, FORWARD_ARGUMENT_ADDED, FORWARD_SHAPE_CHANGED)


def forward_changes(old: Signature, new: Signature, *, compare_marks: bool) -> Iterator[Change]:
    if old.more_arguments != new.more_arguments or not same_return_count(old, new):
        yield Change(FORWARD_SHAPE_CHANGED, None, "An old build expects other returns, or another use of `...`.")
        return
    old_head, new_head = first_out(old.arguments), first_out(new.arguments)
    old_tail, new_tail = old.arguments[old_head:], new.arguments[new_head:]
    if len(old_tail) != len(new_tail):
        expected = format_count(len(old_tail), "argument")
        message = f"From the first out argument on, an old build expects {expected}, not {len(new_tail)}."
        yield Change(FORWARD_SHAPE_CHANGED, None, message, values=len(new_tail))
        return
    heads = zip(old.arguments[:old_head], new.arguments[:new_head], strict=False)
    tails = zip(old_tail, new_tail, strict=True)
    for was, now in (*heads, *tails):
        if was.name != now.name:
            # The later arguments no longer line up, so there is nothing more to say.
            message = f"An old build has `{was.name}` where `{now.name}` now stands."
            yield Change(FORWARD_ARGUMENT_CHANGED, was.name, message, values=now.name)
            return
        if mismatch := _describe_mismatch(was, now, compare_marks=compare_marks):
            yield Change(FORWARD_ARGUMENT_CHANGED, was.name, mismatch, values=(now.type, now.default))
    for added in new.arguments[old_head:new_head]:
        if why := _why_always_saved(added):
            message = f"Saved models will pass the new argument `{added.name}` to an old build, since {why}."
            yield Change(FORWARD_ARGUMENT_ADDED, added.name, message, values=added)


def _describe_mismatch(old: Argument, new: Argument, *, compare_marks: bool) -> str | None:
    marks_differ = compare_marks and seen_marks(old.type) != seen_marks(new.type)
    if marks_differ or old.type.list_size != new.type.list_size or not is_subtype(new.type, old.type):
        return f"An old build takes `{old.name}` as {format_type(old)}, not {format_type(new)}."
    if new.keyword_only and not old.keyword_only:
        return f"An old build takes `{old.name}` by position."
    if not same_default(old.default, new.default):
        now, was = format_default(new.default), format_default(old.default)
        return f"A call may leave `{old.name}` to {now}, where an old build has {was}."
    return None


def _why_always_saved(argument: Argument) -> str | None:
    if argument.default is None:
        return "it has no default"
    if argument.default.kind in ("list", "repeat"):
        return "its default is a list"
    return None
