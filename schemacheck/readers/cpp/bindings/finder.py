"""Finds all of one side's bindings: picks the files, and walks each."""

from __future__ import annotations

from collections.abc import Sequence

from schemacheck.readers.cpp.bindings.findings import Doubt, Findings
from schemacheck.readers.cpp.bindings.following import may_declare, never_called
from schemacheck.readers.cpp.bindings.frame import Context, Frame, Job
from schemacheck.readers.cpp.bindings.helpers import Helpers
from schemacheck.readers.cpp.bindings.search import (
    NO_REGISTRATIONS,
    find_declarations,
    find_kernel_blocks,
    seems_to_declare,
)
from schemacheck.readers.cpp.bindings.settings import Settings
from schemacheck.readers.cpp.bindings.stretches import find_stretches
from schemacheck.readers.cpp.bindings.unit import Unit
from schemacheck.readers.cpp.bindings.walk import walk
from schemacheck.readers.cpp.language.brackets import UnclosedError
from schemacheck.readers.cpp.language.constants import Initializers
from schemacheck.readers.cpp.language.files import File
from schemacheck.readers.cpp.language.project import Project
from schemacheck.readers.cpp.language.tokens import shortened
from schemacheck.readers.reading import Gap


def find_bindings(project: Project, selected: Sequence[str], *, wants_kernels: bool) -> Findings:
    """A project that weighs no conditions is read as the first release read it."""
    defines = {item for path in selected for item in project.tree.defines(path).items()}
    declarations = find_declarations(project, defines)
    kernels = find_kernel_blocks(project, defines) if wants_kernels else NO_REGISTRATIONS
    settings = Settings(declarations.macros, kernels.macros, wants_kernels, not project.weighs_conditions)
    initializers = Initializers(project)
    chosen = set(selected)

    findings = Findings()
    units = []
    for file in project.files:
        # A header that is not selected can still hold a helper.
        is_declaring = file in declarations.files
        if not is_declaring and not (file in kernels.files and file.path in chosen):
            continue
        try:
            units.append(_read_unit(file, initializers, settings, may_declare=is_declaring))
        except UnclosedError as error:
            if is_declaring and file.path in chosen:
                _report_unparsed(file, error, settings, findings)

    helpers = Helpers(units, initializers, settings)
    for unit in units:
        if unit.file.path in chosen:
            try:
                findings.absorb(_walk_unit(unit, Context(helpers, settings)))
            except UnclosedError as error:
                _report_unparsed(unit.file, error, settings, findings)
    findings.settle_strays({path for unit in helpers.units.values() for path in unit.fragments})
    return findings


def _read_unit(file: File, initializers: Initializers, settings: Settings, *, may_declare: bool) -> Unit:
    if flaw := file.source.flaw:
        raise UnclosedError(file.source.place(flaw.offset), flaw.description)
    return Unit(file, find_stretches(file, settings, may_declare=may_declare), initializers, settings)


def _walk_unit(unit: Unit, context: Context) -> Findings:
    for helper in unit.helpers:
        if may_declare(helper):
            context.findings.add_stray(never_called(helper, unit), unless_claimed=helper.name)
    context.jobs.append(Job(unit, unit.tokens))
    context.jobs += [Job(unit, statement, only_kernels=True) for statement in unit.kernel_statements]
    # The list grows as blocks and calls are met.
    for job in context.jobs:
        try:
            walk(Frame(job, context))
        except UnclosedError:
            if not job.only_kernels:
                raise
    return context.findings


def _report_unparsed(file: File, error: UnclosedError, settings: Settings, findings: Findings) -> None:
    source = file.source
    if seems_to_declare(source, settings.declaring_macros):
        line = error.at.line if error.at.origin is source.origin else 1
        gap = Gap(file.path, line, f"the file does not parse: {error}", shortened(source.spelling()), unparsed=True)
        findings.add_doubt(Doubt(gap))
