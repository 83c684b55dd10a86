"""Whether code that cannot be followed, or parsed, shows a sign of an operator library. `define` alone is none."""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import lru_cache

from schemacheck.readers.python.files.text import Text

_LIBRARY_API = re.compile(r"torch\._?library\b|from torch import\b[^\n]*\blibrary\b|\bLibrary\b(?=\s*[(,)\n]|\Z)")
# `lib`, `my_library` and the like, but not `pathlib`.
_LIBRARY_NAME = re.compile(
    r"(?<!matplot)(?<!path)(?<!hash)(?<!import)(?<!context)(?<!url)(?<!job)lib(?:rary|raries|s)?(?![a-z])", re.I
)
_OPERATOR_WORD = re.compile(r"(?<![a-z])(?:ops?|operators?|schemas?)(?![a-z])", re.I)
_SCHEMA_PIECE = re.compile(r"::|->|\bTensor\b")
_SCHEMA_LITERAL = re.compile(r"""["'](?:[\w{}]+::[\w{]|[\w{}.%]*+\([^\n]{0,500}?(?:\) ?->|\bTensor\b))""")
# The decorator of attrs has the same name.
_DEFINE = re.compile(r"(?<!def )(?<!\battr\.)(?<!\battrs\.)\bdefine\b(?!\(\s*(?:frozen|slots|eq|kw_only)\s*=)")
_CUSTOM_OP = re.compile(r"(?<!def )\b(?:custom|triton)_op\b")
_LONGEST_RECEIVER = 60


def may_be_library_call(files: Collection[Text], receiver: str, schema: str) -> bool:
    """For `receiver.define(schema)`, where neither is known and each is given by its spelling."""
    if _LIBRARY_NAME.search(receiver) or _SCHEMA_PIECE.search(schema):
        return True
    files_with_torch = [text for text in files if text.offsets("torch")]
    if _OPERATOR_WORD.search(f"{receiver} {schema}"):
        return bool(files_with_torch)
    return any(map(_names_library_api, files_with_torch))


@lru_cache(maxsize=16)
def _names_library_api(text: Text) -> bool:
    """It is asked again for each `.define` in a file."""
    return _LIBRARY_API.search(_without_comments(text)) is not None


def is_named_like_a_library(name: str) -> bool:
    return name == "m" or bool(_LIBRARY_NAME.search(name))


def may_declare(text: Text, wrappers: Collection[str]) -> bool:
    """For a file that does not parse. `wrappers` are the configured ones."""
    code = _without_comments(text)
    if re.search(r"\bmutates_args\s*=", code) or any(map(text.uses, ("direct_register_custom_op", *wrappers))):
        return True
    defines = [match.start() for match in _DEFINE.finditer(code) if _is_code(code, *match.span())]
    has_custom_op = any(_is_code(code, *match.span()) for match in _CUSTOM_OP.finditer(code))
    if not defines and not has_custom_op:
        return False
    if _LIBRARY_API.search(code) or _SCHEMA_LITERAL.search(code) or (has_custom_op and text.offsets("torch")):
        return True
    return any(may_be_library_call([text], _receiver_before(code, offset), "") for offset in defines)


def _receiver_before(code: str, offset: int) -> str:
    return re.split(r"[\s=,]", code[max(0, offset - _LONGEST_RECEIVER) : offset])[-1]


def _is_code(code: str, start: int, end: int) -> bool:
    """Whether a word is an attribute, called or imported, as a word inside a sentence is not."""
    return code[start - 1 : start] == "." or code.startswith(("(", " (", " as ", ",", "\n"), end)


def _without_comments(text: Text) -> str:
    return re.sub(r"(?m)^[ \t]*#.*", "", text.data.decode(errors="replace"))
