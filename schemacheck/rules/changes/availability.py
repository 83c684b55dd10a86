"""The rule for an operator whose text is still there, but which some build may no longer declare."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct

from schemacheck.library.conditions import ALWAYS, NEVER, Condition, any_of
from schemacheck.library.declarations import Declaration
from schemacheck.rules.change import Change
from schemacheck.rules.rule import EVERYONE, OFF, WARNING, Rule

AVAILABILITY_NARROWED = Rule(
    id="availability-narrowed",
    summary="An operator has gained a condition, or lost one of its copies.",
    why=(
        "It may be gone from some build, where every call then fails. Which builds exist cannot be told from the "
        "source, so this only warns. Arms that together cover every build narrow nothing."
    ),
    callers=EVERYONE,
    fix="Declare it in every build that had it. If a build cannot run it, put only the kernel under the condition.",
    example=('  TORCH_LIBRARY(m, m) {\n+ #ifndef USE_ROCM\n    m.def("f(Tensor x) -> Tensor");\n+ #endif\n  }\n'),
    example_language="diff",
    default=WARNING,
    torch=OFF,
    departure="PyTorch sees one build at a time.",
    is_about_schema=False,
)

RULES = (AVAILABILITY_NARROWED,)

# Counting copies in every build takes time that doubles with each one. Past this many, they are taken to be fewer.
_MOST_CHANGED_COPIES = 10


class Narrowing(Struct, frozen=True):
    change: Change
    old: Declaration
    new: Declaration


def narrowing(olds: Sequence[Declaration], news: Sequence[Declaration]) -> Narrowing | None:
    """Takes all the declarations of one operator in two sources."""
    before, after = where_declared(olds), where_declared(news)
    if not before.implies(after):
        message = f"It is now declared only if `{after}`, so it may be gone from other builds."
        if before != ALWAYS:
            message += f" The condition was `{before}`."
        old = next((old for old in olds if not old.details.condition.implies(after)), olds[0])
        return Narrowing(Change(AVAILABILITY_NARROWED, None, message, values=str(after)), old, news[0])
    # Each file may belong to a build of its own, as the bindings for CPU and for CUDA do.
    old_copies, new_copies = _copies(olds), _copies(news)
    if _are_as_many(old_copies.values(), new_copies.values()):
        return None
    narrowed = (path for path, condition in old_copies.items() if not condition.implies(new_copies.get(path, NEVER)))
    path = next(narrowed, None)
    if path is None:
        return None
    old = next(old for old in olds if old.origin.path == path)
    new = next((new for new in news if new.origin.path == path), news[0])
    what = "is gone"
    if path in new_copies:
        what = f"is now declared only if `{new_copies[path]}`"
    message = f"Its copy in {path} {what}, so it may be gone from a build that has no other copy."
    values = tuple(sorted(map(str, new_copies.values())))
    return Narrowing(Change(AVAILABILITY_NARROWED, None, message, values=values), old, new)


def where_declared(declarations: Iterable[Declaration]) -> Condition:
    return any_of(declaration.details.condition for declaration in declarations)


def _copies(declarations: Sequence[Declaration]) -> dict[str, Condition]:
    """Each file that declares the operator, and the condition under which it does."""
    by_path = defaultdict(list)
    for declaration in declarations:
        by_path[declaration.origin.path].append(declaration)
    return {path: where_declared(group) for path, group in by_path.items()}


def _are_as_many(old_copies: Iterable[Condition], new_copies: Iterable[Condition]) -> bool:
    """Whether no build has fewer copies than it had. Files may have been moved, split or merged."""
    before, after = Counter(old_copies), Counter(new_copies)
    gone, fresh = list((before - after).elements()), list((after - before).elements())
    if len(gone) + len(fresh) > _MOST_CHANGED_COPIES:
        return False
    return all(_at_least(count, gone).implies(_at_least(count, fresh)) for count in range(1, len(gone) + 1))


def _at_least(count: int, conditions: Sequence[Condition]) -> Condition:
    """The condition under which at least `count` of these hold."""
    if count == 0:
        return ALWAYS
    if count > len(conditions):
        return NEVER
    first, rest = conditions[0], conditions[1:]
    return (first & _at_least(count - 1, rest)) | _at_least(count, rest)
