"""Rules for what an operator returns."""

from __future__ import annotations

from collections.abc import Iterator

from schemacheck.rules.changes.arguments import size_of
from schemacheck.rules.findings import Change, typed
from schemacheck.schema.printer import show_type
from schemacheck.schema.subtyping import is_subtype
from schemacheck.schema.values import Argument, Signature
from schemacheck.wording import format_count


def return_count(signature: Signature) -> str:
    if not signature.returns and not signature.more_returns:
        return "nothing"
    return format_count(len(signature.returns), "value") + " or more" * signature.more_returns


def same_return_count(old: Signature, new: Signature) -> bool:
    return (len(old.returns), old.more_returns) == (len(new.returns), new.more_returns)


def return_pairs(old: Signature, new: Signature) -> list[tuple[Argument, Argument]]:
    return list(zip(old.returns, new.returns, strict=True)) if same_return_count(old, new) else []


def return_changes(old: Signature, new: Signature) -> Iterator[Change]:
    if not same_return_count(old, new):
        effect = f"returns {return_count(new)} instead of {return_count(old)}"
        yield Change("return-count-changed", None, f"It now {effect}.", new.returns, effect=f"now {effect}")
    pairs = return_pairs(old, new)
    for number, (was, now) in enumerate(pairs, 1):
        if not is_subtype(now.type, was.type) or size_of(was) != size_of(now):
            subject = f"Return {number}" if len(pairs) > 1 else "The return"
            message = f"{subject} changed from {typed(was)} to {typed(now)}."
            shown = f"now returns {show_type(now.type)}" + f" as value {number}" * (len(pairs) > 1)
            seen = None if is_subtype(now.type, was.type) else shown
            yield Change("return-type-changed", f"return {number}", message, now.type, effect=seen)
    renamed = [(number, was.name, now.name) for number, (was, now) in enumerate(pairs, 1) if was.name != now.name]
    readable = [entry for entry in renamed if entry[1] and len(pairs) > 1]
    if renamed:
        number, before, after = (readable or renamed)[0]
        message = f"Return {number} was {_named(before)}, and is now {_named(after)}."
        yield Change("return-renamed" if readable else "return-named", f"return {number}", message, tuple(renamed))


def _named(name: str) -> str:
    return f"named `{name}`" if name else "unnamed"
