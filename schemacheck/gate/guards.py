"""Never pass what could not be checked."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct

from schemacheck.allowlist.patterns import Patterns
from schemacheck.errors import Error, raise_all
from schemacheck.library.declarations import Unresolved
from schemacheck.library.notices import Notice
from schemacheck.library.side import NAMED, Side

_CLUES_SHOWN = 5


def require_operators(whole: Side, in_scope: Side, role: str) -> None:
    """A side with no operators is more likely a wrong path than a library."""
    if in_scope.operators:
        return
    lack = "no operator that --only and --ignore leave in scope" if whole.operators else "no operators"
    lines = [f"{whole.label}: {role} has {lack}. If that is as it should be, pass --allow-empty"]
    lines += [notice.message for notice in in_scope.notices if notice.kind == "path-missing"]
    for gap in (in_scope.unresolved or [])[:_CLUES_SHOWN]:
        lines.append(gap.failure or f"{gap.location}: {gap.reason}")
    raise Error("\n  ".join(lines))


def require_like_base(checked: Side, base: Side) -> None:
    """Source shows fewer operators than a build. In such a base the others would look gone already."""
    if base.kinds and checked.kinds and base.kinds != checked.kinds:
        raise Error(
            f"the base ({base.label}) is {' and '.join(sorted(base.kinds))}, but the checked side is "
            f"{' and '.join(sorted(checked.kinds))}. A base that sees less would excuse every removal, "
            "so give --base the same kind of source"
        )


class _EarlierFiles(Struct, frozen=True):
    """The keys of the files that an earlier side read, and of those among them that did not parse."""

    read: set[str]
    unparsed: set[str]


def require_still_parsing(checked: Side, earlier: Sequence[Side]) -> None:
    """Text that does not parse is an error if its file used to parse, or was named itself and cannot be passed over.

    A Python file that has changed always is. It may be fine, in syntax that is newer than the Python that runs us.
    """
    recording = [side for side in earlier if side.unresolved is not None]
    unchanged = set()
    for side in recording:
        digests = {gap.digest for gap in side.unresolved or ()}
        unchanged |= {gap.location for gap in _gaps_as_spelt_by(side, checked) if gap.failure and gap.digest in digests}
    earlier_files = [_EarlierFiles(side.file_keys, _unparsed_files(side)) for side in earlier]
    errors = []
    for gap in checked.unresolved or ():
        if not gap.failure or gap.location in unchanged:
            continue
        if _must_parse(gap, earlier_files) or (recording and gap.may_need_newer_python):
            errors.append(Error(gap.failure))
    raise_all(errors)


def _unparsed_files(side: Side) -> set[str]:
    keys: set[str] = set()
    for gap in side.unresolved or ():
        if gap.failure and not gap.name:
            keys |= gap.file_keys
    return keys


def _must_parse(gap: Unresolved, earlier_files: Sequence[_EarlierFiles]) -> bool:
    with_a_copy = [files for files in earlier_files if gap.file_keys & files.read]
    if not with_a_copy:
        return NAMED in gap.file_keys
    return any(gap.file_keys.isdisjoint(files.unparsed) for files in with_a_copy)


def unresolved_changes(checked: Side, earlier: Sequence[Side], strict: bool) -> list[Notice]:
    """Warn of each unresolved declaration that differs from any earlier side that records its own."""
    if checked.unresolved is None:
        return []
    recording = [side for side in earlier if side.unresolved is not None]
    if recording:
        notices = _differences(checked, recording)
    elif strict:
        # With nothing to hold them against, any may have changed: too little to warn of, too much for --strict.
        what = "may have changed, as the baseline does not record such"
        notices = [_warning(gap, what) for gap in checked.unresolved]
    else:
        notices = []
    if strict:
        refuse_under_strict(notices)
    return notices


def refuse_under_strict(notices: Sequence[Notice]) -> None:
    raise_all([Error(f"{notice.location}: {notice.message} --strict refuses that.") for notice in notices])


def _gaps_as_spelt_by(earlier: Side, checked: Side) -> list[Unresolved]:
    """The checked side's unresolved declarations, with digests that can be held against the earlier side's."""
    if earlier.has_earlier_digests and checked.earlier_unresolved is not None:
        return checked.earlier_unresolved
    return checked.unresolved or []


def _differences(checked: Side, earlier: Sequence[Side]) -> list[Notice]:
    added = []
    for side in earlier:
        surplus = _lacking_in(side.unresolved or [], _gaps_as_spelt_by(side, checked))
        # An older snapshot has one line for all that are spelt alike, so it cannot say how many there were.
        uncounted = {gap.digest for gap in side.unresolved or ()} if side.has_earlier_digests else set()
        added += [gap for gap in surplus if gap.digest not in uncounted]
    # Of those that several sides have, the first side's is shown.
    gone: dict[str, Unresolved] = {}
    for side in reversed(earlier):
        gone |= {gap.digest: gap for gap in _lacking_in(_gaps_as_spelt_by(side, checked), side.unresolved or [])}

    notices = [_warning(gap, "was added or changed") for gap in added]
    edited = {gap.name or gap.location.path for gap in added}
    for gap in gone.values():
        # One that was edited has its warning already, and one whose operator is still there became readable.
        if (gap.name or gap.location.path) not in edited and gap.name not in checked.operators:
            notices.append(_warning(gap, "was removed"))
    return notices


def _lacking_in(others: Sequence[Unresolved], gaps: Sequence[Unresolved]) -> list[Unresolved]:
    """The `gaps` that `others` lacks. Of several alike, those whose file has none in `others` are taken first."""
    surplus = Counter(gap.digest for gap in gaps) - Counter(gap.digest for gap in others)
    places = {(gap.digest, gap.location.path) for gap in others}
    lacking = []
    for gap in sorted(gaps, key=lambda gap: (gap.digest, gap.location.path) in places):
        if surplus[gap.digest]:
            surplus[gap.digest] -= 1
            lacking.append(gap)
    return lacking


def _warning(gap: Unresolved, what_happened: str) -> Notice:
    message = f"A declaration that cannot be checked {what_happened}: {gap.reason.rstrip('.')}."
    return Notice("unresolved-changed", message, gap.location, "warning")


def idle_protection(protect: Sequence[str], sides: Sequence[Side]) -> Iterator[Notice]:
    """A misspelt `--protect` would protect nothing, in silence."""
    if not protect:
        return
    patterns = Patterns(protect)
    used = set()
    for side in sides:
        for name in side.operators:
            used.update(patterns.matching(name))
    for index, pattern in enumerate(protect):
        if index not in used:
            yield Notice("protect-unused", f"The pattern {pattern} protects no operator.", None, "warning")
