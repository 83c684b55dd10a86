"""Never pass what could not be checked."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from schemacheck.allowlist.patterns import Patterns
from schemacheck.errors import Error, raise_all
from schemacheck.library.declarations import Unresolved
from schemacheck.library.notices import Notice
from schemacheck.library.side import NAMED, Side


def require_operators(side: Side, role: str, has_any: bool) -> None:
    if side.operators:
        return
    why = "no operator that --only and --ignore leave in scope" if has_any else "no operators"
    clues = [f"  {notice.message}" for notice in side.notices if notice.kind == "path-missing"]
    clues += [f"  {gap.failure or f'{gap.location}: {gap.reason}'}" for gap in (side.unresolved or [])[:5]]
    raise Error("\n".join([f"{side.label}: {role} has {why}. If that is as it should be, pass --allow-empty", *clues]))


def require_like_base(checked: Side, base: Side) -> None:
    if base.kinds and checked.kinds and base.kinds != checked.kinds:
        raise Error(
            f"the base ({base.label}) is {' and '.join(sorted(base.kinds))}, but the checked side is "
            f"{' and '.join(sorted(checked.kinds))}. A base that sees less would excuse every removal, "
            "so give --base the same kind of source"
        )


def require_still_parsing(checked: Side, earlier: Sequence[Side]) -> None:
    """Text that does not parse is an error if its file used to parse, or was named itself and cannot be passed over."""
    known = {gap.digest for side in earlier for gap in side.unresolved or ()}
    broken_files = [
        {key for gap in side.unresolved or () if gap.failure and not gap.name for key in gap.file_keys}
        for side in earlier
    ]

    def is_new(gap: Unresolved) -> bool:
        copies = [broken for side, broken in zip(earlier, broken_files, strict=True) if gap.file_keys & side.file_keys]
        if not copies:
            return NAMED in gap.file_keys
        return any(not gap.file_keys & broken for broken in copies)

    failures = [gap for gap in checked.unresolved or () if gap.failure and gap.digest not in known]
    raise_all([Error(gap.failure) for gap in failures if is_new(gap)])


def _surplus(gaps: Sequence[Unresolved], others: Sequence[Unresolved]) -> list[Unresolved]:
    """Those that the other side lacks. Of several alike, the ones whose file has none there are taken first."""
    extra = Counter(gap.digest for gap in gaps) - Counter(gap.digest for gap in others)
    places = {(gap.digest, gap.location.path) for gap in others}
    found = []
    for gap in sorted(gaps, key=lambda gap: (gap.digest, gap.location.path) in places):
        if extra[gap.digest]:
            extra[gap.digest] -= 1
            found.append(gap)
    return found


def unresolved_changes(checked: Side, earlier: Sequence[Side], strict: bool) -> list[Notice]:
    """A declaration counts as changed if it differs from any earlier side that knows its unresolved ones."""
    now = checked.unresolved
    if now is None:
        return []
    knowing = [side.unresolved for side in earlier if side.unresolved is not None]
    # With nothing to hold them against, any of them may have changed: too little to warn of, too much for --strict.
    added = [gap for before in knowing for gap in _surplus(now, before)] if knowing or not strict else now
    gone = list({gap.digest: gap for before in knowing[::-1] for gap in _surplus(before, now)}.values())
    edited = {gap.name or gap.location.path for gap in added}
    gone = [gap for gap in gone if (gap.name or gap.location.path) not in edited and gap.name not in checked.operators]
    verb = "was added or changed" if knowing else "may have changed, as the baseline does not record such"
    notices = [_changed(gap, verb) for gap in added] + [_changed(gap, "was removed") for gap in gone]
    if strict:
        raise_all([Error(f"{notice.location}: {notice.message} --strict refuses that.") for notice in notices])
    return notices


def _changed(gap: Unresolved, verb: str) -> Notice:
    message = f"A declaration that cannot be checked {verb}: {gap.reason.rstrip('.')}."
    return Notice("unresolved-changed", message, gap.location, "warning")


def idle_protection(protect: Sequence[str], sides: Sequence[Side]) -> Iterator[Notice]:
    """A misspelt `--protect` would protect nothing, in silence."""
    patterns = Patterns(protect)
    used = {i for side in sides for name in side.operators for i in patterns.matching(name)} if protect else set()
    for index, pattern in enumerate(protect):
        if index not in used:
            yield Notice("protect-unused", f"The pattern {pattern} protects no operator.", None, "warning")
