"""The tags that follow a schema in `m.def(schema, {at::Tag::core})`."""

from __future__ import annotations

import re
from collections.abc import Sequence

from msgspec import Struct

from schemacheck.readers.cpp.bindings.frame import Frame
from schemacheck.readers.cpp.language.brackets import split_arguments
from schemacheck.readers.cpp.language.strings import Reference
from schemacheck.readers.cpp.language.tokens import Token

_TAG = re.compile(r"\bTag\s*::\s*(\w+)")
# All that a list of tags is made of, once its variables are written out.
_PLAIN_PART = re.compile(r"\bTag\s*::\s*\w+|\w+\s*::|\b(?:vector|ArrayRef|initializer_list)\b|\bTag\b|[\s<>(){},]")


class Tags(Struct, frozen=True):
    names: frozenset[str]
    # False if there may be others.
    are_known: bool


def tags_among(frame: Frame, arguments: Sequence[Token]) -> Tags:
    """Tags that stand in any arm of a conditional count in all."""
    names: set[str] = set()
    are_known = True
    for part in split_arguments([token for token in arguments if token.text[0] != "#"])[1:]:
        if not part or not _may_be_tags(frame, part):
            continue
        text = frame.strings.unknown(part)
        names.update(_TAG.findall(f"{text.code} {text.spelling}"))
        if not text.code or _PLAIN_PART.sub("", text.code):
            are_known = False
    return Tags(frozenset(names), are_known)


def _may_be_tags(frame: Frame, part: Sequence[Token]) -> bool:
    """The alternative is the operator's function. A name that we cannot look up is told by its look."""
    if part[0].text in ("&", "[", "+", "TORCH_FN"):
        return False
    if part[0].text == "{" or any(re.search(r"Tag|TAG|(?<![a-z])tag", token.text) for token in part):
        return True
    variable = frame.lookup(Reference(part[0]), 0)
    return variable is not None and _TAG.search(f"{variable.code} {variable.spelling}") is not None
