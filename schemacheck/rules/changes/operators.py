"""Rules about an operator as a whole: whether it is still there, can still be read, and keeps its tag."""

from __future__ import annotations

from collections.abc import Sequence

from schemacheck.library.declarations import Declaration, Unresolved
from schemacheck.rules.change import Change
from schemacheck.rules.rule import EVERYONE, EXPORT, KEYWORD, OFF, Rule
from schemacheck.schema.inferred import is_inferred
from schemacheck.wording import format_names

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
    summary="An operator is still declared, or may be, but its schema can no longer be read.",
    why=(
        "Any change could hide behind it. A schema inferred from a C++ function also names its arguments `_0`, "
        "`_1` and so on, and has no defaults or alias annotations. If the baseline is a snapshot that has such an "
        "inferred schema, source that shows only the name is unresolved, and no break."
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


def renaming_by_macros(new_name: str, macros: Sequence[str]) -> Change:
    made_from = f"{'macro' if len(macros) == 1 else 'macros'} {format_names(macros)}"
    message = f"The operator is now named `{new_name}`. That name comes from the {made_from}, which `define` sets."
    fix = (
        "If the macro's value has changed, change it back. If the old value was wrong and the build is the same, "
        "accept this in the allowlist."
    )
    return Change(OPERATOR_REMOVED, None, message, fix=fix)


def schema_hidden(gap: Unresolved, hint: str) -> Change:
    message = (
        f"It is no longer among the declarations that can be read. It may be in the one at {gap.location}, "
        f"which cannot: {gap.reason.rstrip('.')}. {hint}"
    )
    fix = "Declare it so that its name and schema can be read. If it is really gone, accept that in the allowlist."
    return Change(SCHEMA_LOST, None, message.strip(), fix=fix)


def schema_loss() -> Change:
    return Change(SCHEMA_LOST, None, "Its schema can no longer be read from the declaration, so it cannot be checked.")


def unreadable_successor(olds: Sequence[Declaration], news: Sequence[Declaration]) -> Declaration | None:
    """The name-only declaration that has taken the place of a schema, if there is one."""
    name_only = [new for new in news if new.text is None]
    if not name_only:
        return None
    # A build shows the schema that the compiler inferred. Source that gives only the name has not lost that.
    if all(old.text is None or (not old.origin.is_source and is_inferred(old.signature)) for old in olds):
        return None
    if len(name_only) == len(news):
        return name_only[0]
    # One of several declarations may turn name-only. A dump cannot tell whether it always was.
    if all(old.text and old.origin.is_source for old in olds):
        return name_only[0]
    return None


def shows_tags(declaration: Declaration) -> bool:
    return declaration.origin.has_tags and declaration.details.tags_known


def tag_change(news: Sequence[Declaration]) -> Change | None:
    """The change, if an operator that had the `core` tag certainly lacks it in these declarations."""
    if news and all(shows_tags(new) and CORE not in new.tags for new in news):
        return Change(CORE_TAG_DROPPED, None, "The `core` tag was dropped.")
    return None
