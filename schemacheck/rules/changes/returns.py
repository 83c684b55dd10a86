"""Rules for what an operator returns."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from msgspec import Struct

from schemacheck.rules.change import USE_A_NEW_OVERLOAD, ArgumentPair, Change, format_type, return_title
from schemacheck.rules.rule import EVERYONE, OFF, SCRIPT, SCRIPT_BREAKS, Rule
from schemacheck.schema.printer import show_type
from schemacheck.schema.subtyping import is_subtype
from schemacheck.schema.values import Signature
from schemacheck.wording import format_count

RETURN_COUNT_CHANGED = Rule(
    id="return-count-changed",
    summary="The operator returns another number of values.",
    why="Callers unpack the wrong number. `-> ()` is no value, and `-> NoneType` is one.",
    callers=EVERYONE,
    fix=f"{USE_A_NEW_OVERLOAD} Each kernel, the fake kernel included, must return as many values as its schema says.",
    old="m::f(Tensor x) -> Tensor",
    new="m::f(Tensor x) -> (Tensor, Tensor)",
    hides_forward_findings=True,
    field="returns",
)

RETURN_TYPE_CHANGED = Rule(
    id="return-type-changed",
    summary="A return's old type does not cover the new one.",
    why="Callers get values that they do not expect, and TorchScript no longer compiles.",
    callers=EVERYONE,
    fix="Keep the old type or narrow it, or add an overload.",
    old="m::f(Tensor x) -> Tensor",
    new="m::f(Tensor x) -> Tensor?",
)

RETURN_RENAMED = Rule(
    id="return-renamed",
    summary="One of several named returns has another name.",
    why="TorchScript code reads the results as fields, by name.",
    callers=(SCRIPT,),
    fix="Keep the old names.",
    old="m::f(Tensor x) -> (Tensor lo, Tensor hi)",
    new="m::f(Tensor x) -> (Tensor lo, Tensor top)",
    note_without_call=SCRIPT_BREAKS,
    field="name",
)

RETURN_NAMED = Rule(
    id="return-named",
    summary="A return that had no name, or only torch's `_0`, is named otherwise, or a lone return has another name.",
    why="PyTorch compares the names of returns letter for letter.",
    callers=(),
    fix="Leave the names as they were.",
    old="m::f(Tensor x) -> (Tensor, Tensor)",
    new="m::f(Tensor x) -> (Tensor lo, Tensor hi)",
    default=OFF,
    departure="No old caller could have used the name.",
    field="name",
)

RULES = (RETURN_COUNT_CHANGED, RETURN_TYPE_CHANGED, RETURN_RENAMED, RETURN_NAMED)


class _Renaming(Struct, frozen=True):
    number: int
    old_name: str
    new_name: str


def same_return_count(old: Signature, new: Signature) -> bool:
    return len(old.returns) == len(new.returns) and old.more_returns == new.more_returns


def return_pairs(old: Signature, new: Signature) -> list[ArgumentPair]:
    """Returns are paired by position, and only if their number has not changed."""
    if not same_return_count(old, new):
        return []
    return list(zip(old.returns, new.returns, strict=True))


def return_changes(old: Signature, new: Signature) -> Iterator[Change]:
    if not same_return_count(old, new):
        effect = f"now returns {_format_return_count(new)} instead of {_format_return_count(old)}"
        yield Change(RETURN_COUNT_CHANGED, None, f"It {effect}.", values=new.returns, effect=effect)
    pairs = return_pairs(old, new)
    yield from _type_changes(pairs)
    yield from _name_changes(pairs)


def _format_return_count(signature: Signature) -> str:
    values = format_count(len(signature.returns), "value")
    if signature.more_returns:
        return f"{values} or more"
    return values if signature.returns else "nothing"


def _type_changes(pairs: Sequence[ArgumentPair]) -> Iterator[Change]:
    for number, (old, new) in enumerate(pairs, 1):
        is_covered = is_subtype(new.type, old.type)
        if is_covered and old.type.list_size == new.type.list_size:
            continue
        subject, which = "The return", ""
        if len(pairs) > 1:
            subject, which = f"Return {number}", f" as value {number}"
        message = f"{subject} changed from {format_type(old)} to {format_type(new)}."
        # No call shows a change to the size of a returned list.
        effect = None if is_covered else f"now returns {show_type(new.type)}{which}"
        yield Change(RETURN_TYPE_CHANGED, return_title(number), message, values=new.type, effect=effect)


def _name_changes(pairs: Sequence[ArgumentPair]) -> Iterator[Change]:
    """One change for all the returns. It names one that a caller could have read, if there is such a one."""
    renamings = [
        _Renaming(number, old.name, new.name) for number, (old, new) in enumerate(pairs, 1) if old.name != new.name
    ]
    if not renamings:
        return
    rule, shown = RETURN_NAMED, renamings[0]
    # Only one of several returns can be read by its name, and nobody reads the `_0` that torch makes up.
    readable = [renaming for renaming in renamings if renaming.old_name not in ("", f"_{renaming.number - 1}")]
    if readable and len(pairs) > 1:
        rule, shown = RETURN_RENAMED, readable[0]
    message = f"Return {shown.number} was {_format_name(shown.old_name)}, and is now {_format_name(shown.new_name)}."
    yield Change(rule, return_title(shown.number), message, values=tuple(renamings))


def _format_name(name: str) -> str:
    return f"named `{name}`" if name else "unnamed"
