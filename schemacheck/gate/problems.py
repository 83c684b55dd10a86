"""Finds the problems of the checked side, for `lint` and for `check`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from schemacheck.allowlist.patterns import scope
from schemacheck.config.settings import Settings
from schemacheck.errors import Error
from schemacheck.gate.golden_models import GoldenModels
from schemacheck.gate.guards import refuse_under_strict
from schemacheck.gate.loading import load_dependencies, load_used_by
from schemacheck.gate.overrides import Overrides
from schemacheck.gate.problem_search import NamedSide, ProblemSearch
from schemacheck.library.notices import Notice
from schemacheck.library.side import SOURCE
from schemacheck.readers.loader import Loader
from schemacheck.rules.levels import Levels
from schemacheck.rules.problems.faults import Fault
from schemacheck.rules.problems.inheritance import inherited, stands_against
from schemacheck.rules.problems.inspection import USES_UNREAD, inspect
from schemacheck.rules.problems.results import Inspection
from schemacheck.rules.problems.subject import Subject
from schemacheck.rules.rule import WARNING
from schemacheck.schema.names import family
from schemacheck.wording import format_names


class ProblemFinder:
    def __init__(self, settings: Settings, loader: Loader, levels: Levels) -> None:
        self._settings = settings
        self._loader = loader
        self._levels = levels
        self._in_scope = scope(settings.only, settings.ignore)

    def find_all(self, checked: NamedSide, earlier: Sequence[NamedSide] = ()) -> ProblemSearch:
        """Every problem, each one open."""
        subject = self._subject(checked, earlier)
        inspection = self._inspect(subject, self._in_scope)
        notices = [*self._missing_libraries(inspection), *inspection.notices, *_unread_files(subject)]
        return ProblemSearch(subject, inspection, notices=notices)

    def find_and_blame(
        self, checked: NamedSide, baselines: Sequence[NamedSide], base: NamedSide | None
    ) -> ProblemSearch:
        """Every problem, open only where this change brought it."""
        earlier = [named for named in (*baselines, base) if named is not None]
        search = self.find_all(checked, earlier)
        # The base decides alone. With none, any baseline that is source does, and snapshots are the last resort.
        deciders = baselines if base is None else [base]
        sources = [named for named in deciders if SOURCE in named.side.kinds]
        if self._settings.strict:
            self._refuse_newly_unread(search.inspection, sources, earlier)
        faults = search.inspection.faults
        if not faults or search.subject is None:
            return search
        inherited_from: dict[Fault, str] = {}
        for named in sources or deciders:
            if sources:
                old = inherited(faults, self._faults_of(named, earlier, faults))
            else:
                old = {fault for fault in faults if stands_against(fault, named.side, search.subject)}
            for fault in old:
                inherited_from.setdefault(fault, named.side.label)
        return replace(search, inherited_from=inherited_from, dated_by_snapshots=not sources)

    def _refuse_newly_unread(
        self, inspection: Inspection, sources: Sequence[NamedSide], earlier: Sequence[NamedSide]
    ) -> None:
        """A file of uses that could not be read before is no part of this change. Snapshots cannot tell."""
        unread = _unread_uses(inspection)
        if not unread or not sources:
            return
        for named in sources:
            with_uses = NamedSide(named.specs, self._loader.with_uses(named.side))
            for path in _unread_uses(self._inspect(self._subject(with_uses, earlier), lambda name: False)):
                unread.pop(path, None)
        refuse_under_strict(list(unread.values()))

    def _faults_of(self, named: NamedSide, earlier: Sequence[NamedSide], to_date: Sequence[Fault]) -> list[Fault]:
        """An earlier side's uses are read only now, since most changes leave no fault to date."""
        families = {family(fault.op) for fault in to_date}

        def is_at_fault(name: str) -> bool:
            return family(name) in families

        with_uses = NamedSide(named.specs, self._loader.with_uses(named.side, of=is_at_fault))
        return self._inspect(self._subject(with_uses, earlier), is_at_fault).faults

    def _inspect(self, subject: Subject, in_scope: Callable[[str], bool]) -> Inspection:
        overrides = Overrides(self._settings, self._levels, subject.library)
        return inspect(subject, self._levels, in_scope, overrides.levels_for)

    def _subject(self, named: NamedSide, earlier: Sequence[NamedSide]) -> Subject:
        used_by = load_used_by(self._settings, self._loader, named.specs)
        dependencies = load_dependencies(self._settings, self._loader, named.specs)
        specs = {one.side: one.specs for one in earlier}
        models = GoldenModels(specs, self._settings, self._loader)
        return Subject(named.side, used_by, (dependencies,), tuple(specs), models.sides_having)

    def _missing_libraries(self, inspection: Inspection) -> Iterator[Notice]:
        if not inspection.missing_namespaces:
            return
        names = format_names(sorted(inspection.missing_namespaces))
        message = (
            f"A model needs operators of {names}, whose schemas were not given, so those were not checked. "
            "Name their library with --with."
        )
        if self._settings.strict:
            raise Error(f"{message} --strict refuses to pass without it.")
        yield Notice("library-missing", message, level=WARNING)


def _unread_uses(inspection: Inspection) -> dict[str, Notice]:
    """The warnings about Python files whose uses could not be read, by path."""
    return {one.location.path: one for one in inspection.notices if one.kind == USES_UNREAD and one.location}


def _unread_files(subject: Subject) -> Iterator[Notice]:
    """What kept a `used-by` path from being read. The library's own notices are reported with it."""
    if subject.used_by is not None:
        yield from (notice for notice in subject.used_by.notices if notice.level == WARNING)
