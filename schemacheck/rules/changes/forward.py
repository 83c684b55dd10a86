"""The forward rules: does a model saved by the new build run on the old one? They follow PyTorch step by step."""

from __future__ import annotations

from collections.abc import Iterator

from schemacheck.rules.changes.alignment import first_out
from schemacheck.rules.changes.arguments import size_of
from schemacheck.rules.changes.returns import return_count
from schemacheck.rules.findings import Change, typed, written
from schemacheck.schema.defaults import same_default
from schemacheck.schema.subtyping import is_subtype, seen_marks
from schemacheck.schema.values import Argument, Signature
from schemacheck.wording import format_count


def forward_changes(old: Signature, new: Signature, compare_marks: bool) -> Iterator[Change]:
    if old.more_arguments != new.more_arguments or return_count(old) != return_count(new):
        yield Change("forward-shape-changed", None, "An old build expects other returns, or another use of `...`.")
        return
    old_head, new_head = first_out(old.arguments), first_out(new.arguments)
    old_tail, new_tail = old.arguments[old_head:], new.arguments[new_head:]
    if len(old_tail) != len(new_tail):
        message = (
            f"From the first out argument on, an old build expects {format_count(len(old_tail), 'argument')}, "
            f"not {len(new_tail)}."
        )
        yield Change("forward-shape-changed", None, message, len(new_tail))
        return
    heads = zip(old.arguments[:old_head], new.arguments[:new_head], strict=False)
    for was, now in (*heads, *zip(old_tail, new_tail, strict=True)):
        if was.name != now.name:
            message = f"An old build has `{was.name}` where `{now.name}` now stands."
            yield Change("forward-argument-changed", was.name, message, now.name)
            return
        if reason := _mismatch(was, now, compare_marks):
            yield Change("forward-argument-changed", was.name, reason, (now.type, now.default))
    for added in new.arguments[old_head:new_head]:
        if added.default is None or added.default.kind in ("list", "repeat"):
            why = "it has no default" if added.default is None else "its default is a list"
            message = f"Saved models will pass the new argument `{added.name}` to an old build, since {why}."
            yield Change("forward-argument-added", added.name, message, added)


def _mismatch(old: Argument, new: Argument, compare_marks: bool) -> str | None:
    remarked = compare_marks and seen_marks(old.type) != seen_marks(new.type)
    if remarked or size_of(old) != size_of(new) or not is_subtype(new.type, old.type):
        return f"An old build takes `{old.name}` as {typed(old)}, not {typed(new)}."
    if new.keyword_only and not old.keyword_only:
        return f"An old build takes `{old.name}` by position."
    if not same_default(old.default, new.default):
        return (
            f"A call may leave `{old.name}` to {written(new.default)}, where an old build has {written(old.default)}."
        )
    return None
