"""One whole `supports`: lints some sources against each built-in release of PyTorch."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import attrs

from schemacheck.allowlist.patterns import scope
from schemacheck.allowlist.reading import read_allowlist
from schemacheck.config.settings import Settings
from schemacheck.errors import Error
from schemacheck.gate.loading import Wanted, load_dependencies, load_sides
from schemacheck.gate.overrides import Overrides
from schemacheck.gate.problem_excuses import excuse_problems
from schemacheck.library.notices import Notice
from schemacheck.library.side import Side
from schemacheck.library.uses.models import InModel, Layout, SavedModel
from schemacheck.library.uses.use import Use
from schemacheck.readers import builtin
from schemacheck.readers.builtin import Release
from schemacheck.readers.loader import Loader
from schemacheck.rules.findings import OPEN
from schemacheck.rules.levels import make_levels
from schemacheck.rules.problems.faults import Problem
from schemacheck.rules.problems.inspection import inspect
from schemacheck.rules.problems.results import Inspection, UncheckedUse
from schemacheck.rules.problems.subject import Subject
from schemacheck.rules.rule import ERROR, WARNING
from schemacheck.schema.names import namespace_of
from schemacheck.wording import format_names


@attrs.frozen
class ReleaseFit:
    release: Release
    problems: tuple[Problem, ...]

    @property
    def passed(self) -> bool:
        return not any(problem.level == ERROR and problem.status == OPEN for problem in self.problems)


@attrs.frozen
class Support:
    label: str
    # Oldest first.
    fits: tuple[ReleaseFit, ...]
    uses_found: int
    # The uses that some release could not be asked about.
    unchecked: tuple[UncheckedUse, ...]
    notices: tuple[Notice, ...]


def run_supports(settings: Settings, loader: Loader) -> Support:
    levels = make_levels(overrides=settings.level)
    entries = read_allowlist(settings.allowlist)
    in_scope = scope(settings.only, settings.ignore)
    # A back end mostly names operators, as in a table of lowerings, and fails on import where one is missing.
    loader.wants_references = True
    # A back end or a model declares nothing, so the guard against an empty side gives way to the one below.
    wanted = [Wanted("the source", settings.sources, wants_uses=True)]
    library = _without_pytorch(load_sides(wanted, attrs.evolve(settings, allow_empty=True), loader).whole_checked)
    # A configuration's `with` often names a release, which gives way to each of ours in turn.
    others = tuple(spec for spec in settings.dependencies if not builtin.is_builtin(spec))
    dependencies = _without_pytorch(load_dependencies(attrs.evolve(settings, dependencies=others), loader))
    levels_for = Overrides(settings, levels, library).levels_for

    fits, inspections = [], []
    for release in builtin.releases():
        subject = Subject(library, dependencies=(dependencies, _read_release(release, library.uses)))
        inspection = inspect(subject, levels, in_scope, levels_for)
        problems = excuse_problems([fault.as_problem() for fault in inspection.faults], entries, settings).problems
        fits.append(ReleaseFit(release, tuple(problems)))
        inspections.append(inspection)

    _require_something_checked(library, inspections)
    notices = [notice for notice in library.notices if notice.level == WARNING]
    notices += [*inspections[-1].notices, *_missing_libraries(inspections, settings), *_unseen_defaults(library.uses)]
    return Support(library.label, tuple(fits), inspections[-1].uses_found, _unchecked(inspections), tuple(notices))


def _read_release(release: Release, uses: Sequence[Use]) -> Side:
    """A model needs only its own operators. Code may test for others, or misspell one that we can suggest."""
    if all(isinstance(use, InModel) for use in uses):
        return builtin.read_part(release, [use.op for use in uses])
    side = Side(release.spec)
    builtin.read_builtin(release.spec, side)
    return side


def _without_pytorch(side: Side) -> Side:
    """A dump of a built library holds PyTorch's operators too, which would hide that a release lacks them."""
    dumped = {namespace_of(one.name) for one in side.declarations() if not one.origin.is_source}
    of_pytorch = set(filter(builtin.is_pytorch_namespace, dumped))
    operators = {}
    for name, declarations in side.operators.items():
        kept = [one for one in declarations if one.origin.is_source or namespace_of(name) not in of_pytorch]
        if kept:
            operators[name] = kept
    return attrs.evolve(side, operators=operators, credits=[], upgraders=None)


def _require_something_checked(library: Side, inspections: Sequence[Inspection]) -> None:
    if any(inspection.uses_checked for inspection in inspections):
        return
    if inspections[-1].unchecked:
        first = inspections[-1].unchecked[0]
        raise Error(f"{library.label}: none of its uses could be checked. For {first.use.op}, {first.reason}")
    raise Error(f"{library.label}: found no use of an operator. Name a saved model, or code that calls operators")


def _unchecked(inspections: Sequence[Inspection]) -> tuple[UncheckedUse, ...]:
    """Each use once, with the reason that the newest release gave."""
    by_use = {id(one.use): one for inspection in inspections for one in inspection.unchecked}
    return tuple(by_use.values())


def _missing_libraries(inspections: Sequence[Inspection], settings: Settings) -> Iterator[Notice]:
    namespaces = {namespace for inspection in inspections for namespace in inspection.missing_namespaces}
    if not namespaces:
        return
    message = (
        f"The answer leaves out the operators of {format_names(sorted(namespaces))}. Name their library with --with."
    )
    if settings.strict:
        raise Error(f"{message} --strict refuses to answer without it.")
    yield Notice("library-missing", message, level=WARNING)


def _unseen_defaults(uses: Sequence[Use]) -> Iterator[Notice]:
    for use in uses:
        if not isinstance(use, SavedModel) or use.layout is Layout.COMPILED or use.unchecked:
            continue
        if not use.saved_by:
            why = "The file does not say which release saved it"
        elif builtin.release_of_version(use.saved_by) is None:
            why = f"It was saved by PyTorch {use.saved_by}, which is not built in"
        else:
            continue
        yield Notice("saver-unknown", f"{why}, so a default that differs between releases is not seen.", use.location)
