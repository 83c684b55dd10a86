"""What `supports` prints: text, Markdown and JSON."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

import attrs
from msgspec import Struct
from msgspec.structs import replace

from schemacheck.gate.supports import Support
from schemacheck.readers.builtin import Release, format_ranges
from schemacheck.reports.formats.json import dumps
from schemacheck.reports.markup import code, prose
from schemacheck.reports.safety import for_log, plain_lines
from schemacheck.reports.terminal import Terminal
from schemacheck.rules.findings import OPEN
from schemacheck.rules.problems.faults import Problem
from schemacheck.rules.problems.models.rules import MODEL_FORMAT
from schemacheck.rules.rule import ERROR
from schemacheck.wording import format_count, format_first_few

_NAMES_SHOWN = 4


class Obstacle(Struct, frozen=True):
    """One problem, and the releases that have it."""

    problem: Problem
    releases: list[Release]
    # How many other places have the same problem on the same releases.
    more_places: int = 0

    @property
    def place(self) -> str:
        if not self.more_places:
            return str(self.problem.location)
        return f"{self.problem.location} and {format_count(self.more_places, 'more place')}"


class Obstacles(Struct, frozen=True):
    shown: list[Obstacle]
    # How many others stand only on releases that cannot open their archive anyway.
    folded: int


def _obstacles(support: Support, *, verbose: bool) -> Obstacles:
    """The errors first, and those on the newest releases before the rest."""
    by_problem: dict[object, Obstacle] = {}
    matter = set()
    for fit in reversed(support.fits):
        unopened = {problem.location for problem in fit.problems if problem.rule == MODEL_FORMAT.id}
        for problem in fit.problems:
            if problem.status != OPEN:
                continue
            key = problem.rule, problem.op, problem.location, problem.level, problem.message
            by_problem.setdefault(key, Obstacle(problem, [])).releases.append(fit.release)
            if verbose or problem.rule == MODEL_FORMAT.id or problem.location not in unopened:
                matter.add(key)
    shown = [obstacle for key, obstacle in by_problem.items() if key in matter]
    shown.sort(key=lambda obstacle: obstacle.problem.level != ERROR)
    folded = len(by_problem) - len(shown)
    if not verbose:
        shown = _one_of_each_kind(shown)
    return Obstacles(shown, folded)


def _one_of_each_kind(obstacles: list[Obstacle]) -> list[Obstacle]:
    """A back end names one operator on many lines. A model has no line, and each model keeps its own obstacle."""
    by_kind: dict[object, Obstacle] = {}
    for obstacle in obstacles:
        problem = obstacle.problem
        kind: object = problem.rule, problem.op, problem.level, problem.message, *obstacle.releases
        if problem.location.line is None:
            kind = kind, problem.location
        if kind in by_kind:
            obstacle = replace(by_kind[kind], more_places=by_kind[kind].more_places + 1)
        by_kind[kind] = obstacle
    return list(by_kind.values())


def _verdict(support: Support) -> str:
    """What follows the name of the sources."""
    fitting = [fit.release for fit in support.fits if fit.passed]
    everything = format_ranges([fit.release for fit in support.fits])
    if not fitting:
        return f"fits none of PyTorch {everything}."
    if len(fitting) == len(support.fits):
        return f"fits PyTorch {everything}, which is every built-in release."
    return f"fits PyTorch {format_ranges(fitting)}."


def _remarks(support: Support, obstacles: Obstacles, *, verbose: bool) -> Iterator[str]:
    if obstacles.folded:
        more = format_count(obstacles.folded, "more problem")
        yield f"The releases that cannot open the archive have {more}, which --verbose lists."
    if verbose:
        for one in support.unchecked:
            yield f"Not checked: `{one.use.op}` in `{one.use.location}`, since {one.reason}."
    else:
        for reason, count in Counter(one.reason for one in support.unchecked).most_common():
            names = list(dict.fromkeys(f"`{one.use.op}`" for one in support.unchecked if one.reason == reason))
            uses = format_count(count, "use")
            yield f"Not checked: {uses} ({format_first_few(names, _NAMES_SHOWN)}), since {reason}."
    for notice in support.notices:
        if notice.location is None:
            yield notice.message
        else:
            yield f"`{notice.location}`: {notice.message}"


def as_text(support: Support, terminal: Terminal) -> str:
    verbose = not terminal.fold
    obstacles = _obstacles(support, verbose=verbose)
    lines = terminal.prose(f"{support.label} {_verdict(support)}")
    for obstacle in obstacles.shown:
        problem = obstacle.problem
        lines += ["", *_heading(obstacle, support, terminal)]
        colour = "red" if problem.level == ERROR else "yellow"
        lines += terminal.labelled(f"{problem.level}[{problem.rule}]", colour, problem.message, indent=2)
    remarks = list(_remarks(support, obstacles, verbose=verbose))
    if remarks:
        lines.append("")
    for remark in remarks:
        lines += terminal.prose(remark)
    return for_log("\n".join(lines) + "\n")


def _heading(obstacle: Obstacle, support: Support, terminal: Terminal) -> Iterable[str]:
    heading = f"{format_ranges(obstacle.releases)}: {obstacle.problem.op}"
    if obstacle.place == support.label:
        return [terminal.paint(heading, bold=True)]  # the one model, which the first line has named
    return terminal.heading(heading, obstacle.place)


def as_markdown(support: Support, *, verbose: bool) -> str:
    obstacles = _obstacles(support, verbose=verbose)
    parts = ["## PyTorch releases", f"{code(support.label)} {_verdict(support)}"]
    bullets = []
    for obstacle in obstacles.shown:
        problem = obstacle.problem
        what = f"{code(problem.op)} in {code(obstacle.place)} ({problem.level}, {code(problem.rule)})"
        bullets.append(f"- **{format_ranges(obstacle.releases)}:** {what}. {prose(problem.message)}")
    if bullets:
        parts.append("\n".join(bullets))
    parts += map(prose, _remarks(support, obstacles, verbose=verbose))
    return plain_lines("\n\n".join(parts) + "\n")


def as_json(support: Support) -> str:
    releases = [
        {"release": fit.release.name, "passed": fit.passed, "problems": [attrs.asdict(one) for one in fit.problems]}
        for fit in support.fits
    ]
    unchecked = [
        {"op": one.use.op, "location": attrs.asdict(one.use.location), "reason": one.reason}
        for one in support.unchecked
    ]
    notices = [attrs.asdict(notice) for notice in support.notices]
    return dumps({"format": 1, "releases": releases, "unchecked": unchecked, "notices": notices})
