"""Picks out the stretches of a file that may register something. Only those are tokenised and expanded."""

from __future__ import annotations

import re
from bisect import bisect_right
from itertools import dropwhile, pairwise

from msgspec import Struct

from schemacheck.readers.cpp.bindings.search import binds_python
from schemacheck.readers.cpp.bindings.settings import Settings
from schemacheck.readers.cpp.bindings.vocabulary import BLOCK, C_API_PREFIX, KERNEL_BLOCK
from schemacheck.readers.cpp.language.files import File
from schemacheck.readers.cpp.language.nesting import nesting_at
from schemacheck.readers.cpp.language.project import MOST_SEARCHES
from schemacheck.readers.cpp.language.source import Source
from schemacheck.readers.cpp.language.tokens import WORD

# Apart, each starts with plain text, which `re` finds many times faster than it tries a choice.
_SIGNS = [
    re.compile(pattern)
    for pattern in (
        r"TORCH_LIBRARY(?<![A-Z]TORCH_LIBRARY)",
        r"Library\b",
        r"RegisterOperators\b",
        r"OperatorGeneratorArgs\s*+\(",
        r"class_\s*+<",
        r"PYBIND11_MODULE\b",
        r"\.\s*+(?:def(?:_\w++)?|op)\s*+\(",
        r"->def\b",
        C_API_PREFIX,
    )
]
# The first release did not know these.
_LATER_SIGNS = [re.compile(r"->\s++def\b"), re.compile(r"template\s++def\b")]
# The signs that are plainly pybind11's or nanobind's, in a file that uses one of them.
_PYTHON_NAMESPACE = r"(?:py|nb|pybind11|nanobind)::"
_PYTHON_SIGN = re.compile(
    rf'PYBIND11_MODULE|\.\s*+def(?:_\w++)?\s*+\(\s*+(?:"\w++"\s*+,|{_PYTHON_NAMESPACE})'
    r"|(?:(?<=py::)|(?<=nb::)|(?<=pybind11::)|(?<=nanobind::))class_"
)
# The end of a longer name, such as `ShaderLibrary`.
_OTHER_LIBRARY = re.compile(r"(?<=\w)(?<!\bStable)Library")
_BRANCHING = re.compile(r"\b(?:if|while|switch|return)\b")


class Stretch(Struct, frozen=True, order=True):
    start: int
    end: int
    only_kernels: bool = False


def find_stretches(file: File, settings: Settings, *, may_declare: bool) -> list[Stretch]:
    """In the order of the file, and with no overlap."""
    stretches = []
    if may_declare:
        stretches = _declaring_stretches(file, settings)
    if settings.wants_kernels:
        stretches += _kernel_stretches(file.source, settings.kernel_macros, stretches)
    return sorted(stretches)


def _declaring_stretches(file: File, settings: Settings) -> list[Stretch]:
    source = file.source
    signs = _declaring_signs(source, settings)
    if not settings.as_first_release:
        signs = [sign for sign in signs if not _OTHER_LIBRARY.match(source.code, sign)]
        # A Python module is long and full of macros, so it is left alone if nothing in the file is torch's.
        if signs and all(_PYTHON_SIGN.match(source.text, sign) for sign in signs) and binds_python(file):
            return []
    stretches = []
    end = 0
    for sign, next_sign in pairwise([*signs, len(source.code)]):
        if sign < end:
            continue
        body = None
        if not settings.as_first_release and not source.code.startswith(BLOCK, sign):
            body = _branching_body(file, sign, end)
        if body is None:
            start, end = source.statement_start(sign, end), source.statement_end(sign)
        else:
            start, end = body, max(source.statement_end(body), source.statement_end(sign))
        if next_sign < end or not source.code.startswith(f"{KERNEL_BLOCK}(", sign):
            stretches.append(Stretch(start, end))
    return stretches


def _branching_body(file: File, sign: int, earliest: int) -> int | None:
    """Where the function around a sign opens, if its earlier statements may decide whether the sign is reached."""
    body = nesting_at(file, sign).body
    if body is not None and body >= earliest and _BRANCHING.search(file.source.code, body, sign):
        return body
    return None


def _declaring_signs(source: Source, settings: Settings) -> list[int]:
    macros = settings.declaring_macros
    signs = _SIGNS if settings.as_first_release else _SIGNS + _LATER_SIGNS
    offsets = [match.start() for sign in signs for match in sign.finditer(source.code)]
    offsets += _macro_uses(source.code, macros)
    # Once the file has defined a macro that registers, an included list may be what uses it.
    later = dropwhile(lambda each: each.kind != "define" or each.subject not in macros, source.directives)
    offsets += [directive.offset for directive in later if directive.kind == "include"]
    return sorted(offsets)


def _macro_uses(code: str, macros: frozenset[str]) -> list[int]:
    if len(macros) > MOST_SEARCHES:
        return [match.start() for match in WORD.finditer(code) if match[0] in macros]
    offsets = []
    for name in filter(code.__contains__, macros):
        word = re.escape(name)
        offsets += [match.start() for match in re.finditer(rf"{word}(?<![\w$]{word})(?![\w$])", code)]
    return offsets


def _kernel_stretches(source: Source, macros: frozenset[str], declaring: list[Stretch]) -> list[Stretch]:
    """The blocks of kernels that lie between the declaring stretches."""
    signs = [match.start() for match in re.finditer(KERNEL_BLOCK, source.code)] + _macro_uses(source.code, macros)
    stretches = []
    end = 0
    for sign in sorted(signs):
        following = bisect_right(declaring, sign, key=lambda stretch: stretch.start)
        if following > 0:
            end = max(end, declaring[following - 1].end)
        if sign < end:
            continue
        start, end = source.statement_start(sign, end), source.statement_end(sign)
        if following < len(declaring):
            end = min(end, declaring[following].start)
        stretches.append(Stretch(start, end, only_kernels=True))
    return stretches
