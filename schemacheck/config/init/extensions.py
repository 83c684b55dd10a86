"""Finds the extensions whose namespace the build gives, as in `TORCH_EXTENSION_NAME`, and what callers call them."""

from __future__ import annotations

import glob
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from schemacheck.library.side import Side
from schemacheck.library.uses.use import Use
from schemacheck.rules.problems.subject import PYTORCH_NAMESPACES
from schemacheck.schema.names import split_name


class Extension(NamedTuple):
    """One `[[paths]]` table."""

    glob: str
    macro: str
    # None if the uses do not show it.
    value: str | None


def find_extensions(side: Side, uses: Iterable[Use], inside: Callable[[str], PurePosixPath]) -> list[Extension]:
    """`side` was read with no macro set. `inside` gives a declaration's path from the top of the repository."""
    used_namespaces = defaultdict(set)
    for use in uses:
        namespace, name, _ = split_name(use.op)
        # A name that the source declares in this very namespace says nothing about another.
        if namespace not in PYTORCH_NAMESPACES and use.op not in side.operators:
            used_namespaces[name].add(namespace)
    extensions = set()
    for macro in side.stand_ins:
        operators_in = defaultdict(list)
        for declaration in side.declarations():
            if macro in split_name(declaration.name).namespace:
                operators_in[inside(declaration.origin.path)].append(declaration.name)
        values = {file: _value_in_use(macro, ops, used_namespaces) for file, ops in operators_in.items()}
        extensions |= {Extension(_glob_for(file, values), macro, value) for file, value in values.items()}
    return sorted(extensions, key=lambda extension: (extension.glob, extension.macro))


def _value_in_use(macro: str, operators: Sequence[str], used_namespaces: Mapping[str, set[str]]) -> str | None:
    """The value that fits the uses of the most operators, unless another fits as many."""
    fitted: defaultdict[str, set[str]] = defaultdict(set)
    for op in operators:
        namespace, name, _ = split_name(op)
        # The macro may be only a part of the namespace, as in `TORCH_EXTENSION_NAME_cache_ops`.
        before, _, after = map(re.escape, namespace.partition(macro))
        for used in used_namespaces.get(name, ()):
            if macro not in used and (match := re.fullmatch(rf"{before}(\w+){after}", used)):
                fitted[match[1]].add(name)
    most = max(map(len, fitted.values()), default=0)
    best = [value for value, names in fitted.items() if len(names) == most]
    return best[0] if len(best) == 1 else None


def _glob_for(file: PurePosixPath, values: Mapping[PurePosixPath, str | None]) -> str:
    """The file's whole folder, where kernels may be bound too, unless another extension may be in it."""
    folder = file.parent
    others = [values[other] for other in values if other != file and folder in other.parents]
    if folder.name and all(value is not None and value == values[file] for value in others):
        return f"{glob.escape(str(folder))}/**"
    # With no `/` in it, a glob would match that name in any folder.
    start = "" if folder.name else "./"
    return start + glob.escape(str(file))
