"""What `init` says that it found and wrote."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from schemacheck.config.init.survey import Survey
from schemacheck.library.side import Side
from schemacheck.reports.terminal import Terminal
from schemacheck.schema.names import namespace_of
from schemacheck.wording import format_count, format_first_few

_PATHS_SHOWN = 10
_UNRESOLVED_SHOWN = 10


def account(found: Survey, file_name: str, terminal: Terminal) -> Iterator[str]:
    yield from _operators(found.side, terminal)
    for sentence in _exclusions(found):
        yield from terminal.prose(sentence)
    yield from _extensions(found, terminal)
    yield from _unresolved(found.side, terminal)
    yield from _doubt_about_release(found, terminal)
    yield from terminal.prose(_conclusion(found, file_name))


def _operators(side: Side, terminal: Terminal) -> Iterator[str]:
    files = {declaration.origin.path for declaration in side.declarations()}
    yield f"Found {format_count(side.count(), 'operator')} in {format_count(len(files), 'file')}:"
    counts: Counter[str] = Counter()
    for name, declarations in side.operators.items():
        counts[namespace_of(name)] += Side(name, {name: declarations}).count()
    for namespace, count in counts.most_common():
        yield from terminal.prose(f"{namespace}: {count:,}", "  ")


def _exclusions(found: Survey) -> Iterator[str]:
    for kind, exclusions in groupby(found.exclusions, key=lambda exclusion: exclusion.kind):
        patterns = []
        for exclusion in exclusions:
            if hidden := found.hidden[exclusion.pattern]:
                patterns.append(f"{exclusion.pattern} ({format_count(hidden, 'operator')})")
            else:
                patterns.append(exclusion.pattern)
        yield f"Excluded as {kind}: {', '.join(patterns)}"
    if found.used_by:
        yield f"Calls and kernels are still checked in: {format_first_few(found.used_by, _PATHS_SHOWN)}"


def _extensions(found: Survey, terminal: Terminal) -> Iterator[str]:
    if found.extensions:
        yield "The build gives these namespaces. Check their [[paths]] tables:"
    for glob, macro, value in found.extensions:
        if value is None:
            yield from terminal.prose(f"{glob}: {macro} is left for you to fill in", "  ")
        else:
            yield from terminal.prose(f"{glob}: {macro} is {value}, going by the calls", "  ")


def _unresolved(side: Side, terminal: Terminal) -> Iterator[str]:
    if not side.unresolved:
        return
    yield f"Could not resolve {format_count(len(side.unresolved), 'declaration')}:"
    for gap in side.unresolved[:_UNRESOLVED_SHOWN]:
        yield from terminal.prose(f"{gap.location}: {gap.reason}", "  ")
    if len(side.unresolved) > _UNRESOLVED_SHOWN:
        yield f"  ... and {len(side.unresolved) - _UNRESOLVED_SHOWN:,} more, which `check --verbose` lists"


def _doubt_about_release(found: Survey, terminal: Terminal) -> Iterator[str]:
    release = found.release
    if release is not None and release.later_tag is not None:
        yield from terminal.prose(
            f"The tag {release.tag} has the highest version, but {release.later_tag} came after it. "
            f"If that is the last release, set `against` to a pattern that leaves out {release.tag}."
        )


def _conclusion(found: Survey, file_name: str) -> str:
    release = found.release
    if found.branch is None:
        return f"Wrote {file_name}. There is no git branch to compare with, so set `against` in it."
    baseline = f"the merge base with {found.branch}"
    if release is not None and found.has_release_to_compare:
        baseline = f"the last release, now {release.tag} with {format_count(release.operators, 'operator')}"
    elif release is not None:
        baseline += f", since {release.tag} has no operators"
    return f"Wrote {file_name}, to check against {baseline}. Next: schemacheck check"
