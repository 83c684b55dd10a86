"""Rules about an operator as a whole: whether it is still there, can still be read, and keeps its tag."""

from __future__ import annotations

from collections.abc import Sequence

from schemacheck.library.declarations import Declaration
from schemacheck.rules.change import Change
from schemacheck.rules.rule import EVERYONE, EXPORT, KEYWORD, OFF, Rule

CORE = "core"

OPERATOR_REMOVED = Rule(
    id="operator-removed",
    summary="An operator or overload is gone.",
    why="Code that calls it fails, and so does every saved model that uses it. A rename is a removal.",
    callers=EVERYONE,
    fix="Keep it, forwarding to its successor if it has one, until its callers have moved.",
    old="m::pack(Tensor x) -> Tensor",
    new="m::pack_weights(Tensor x) -> Tensor",
    is_removal=True,
)

SCHEMA_LOST = Rule(
    id="schema-lost",
    summary="An operator is still declared, but its schema can no longer be read.",
    why=(
        "Any change could hide behind it. A schema inferred from a C++ function also names its arguments `_0`, "
        "`_1` and so on, and has no defaults or alias annotations."
    ),
    callers=(KEYWORD, EXPORT),
    fix="Write the schema out in the declaration.",
    old="m::f(Tensor x) -> Tensor",
    new="# name-only: m::f",
    field="schema",
)

CORE_TAG_DROPPED = Rule(
    id="core-tag-dropped",
    summary="An operator has lost its `core` tag.",
    why=(
        "Backends implement the core set and rely on it. The tag also protects the operator from ordinary "
        "allowlist entries, so dropping it would be the first half of an unreviewed break."
    ),
    callers=(EXPORT,),
    fix="Put the tag back.",
    old="m::f(Tensor x) -> Tensor\n# tags: m::f core",
    new="m::f(Tensor x) -> Tensor",
    torch=OFF,
    departure="PyTorch reads tags from the new build only.",
    is_about_schema=False,
    field="core",
)

RULES = (OPERATOR_REMOVED, SCHEMA_LOST, CORE_TAG_DROPPED)


def removal(*, has_other_overloads: bool, hint: str) -> Change:
    """`hint` is a sentence about what may have taken its place, or empty."""
    what = "overload" if has_other_overloads else "operator"
    return Change(OPERATOR_REMOVED, None, f"The {what} was removed. {hint}".strip())


def renaming(new_name: str) -> Change:
    return Change(OPERATOR_REMOVED, None, f"The operator was renamed to `{new_name}`.")


def schema_loss() -> Change:
    return Change(SCHEMA_LOST, None, "Its schema can no longer be read from the declaration, so it cannot be checked.")


def unreadable_successor(olds: Sequence[Declaration], news: Sequence[Declaration]) -> Declaration | None:
    """The name-only declaration that has taken the place of a schema, if there is one."""
    name_only = [new for new in news if new.text is None]
    if not name_only or all(old.text is None for old in olds):
        return None
    if len(name_only) == len(news):
        return name_only[0]
    # One of several declarations may turn name-only. A dump cannot tell whether it always was.
    if all(old.text and old.origin.is_source for old in olds):
        return name_only[0]
    return None


def tag_change(news: Sequence[Declaration]) -> Change | None:
    """The change, if an operator that had the `core` tag certainly lacks it in these declarations."""
    if news and all(new.origin.has_tags and CORE not in new.tags for new in news):
        return Change(CORE_TAG_DROPPED, None, "The `core` tag was dropped.")
    return None
