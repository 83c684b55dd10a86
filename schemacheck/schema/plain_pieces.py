"""A short cut for the plainest arguments and returns, such as `Tensor(a!) out` and `int[2] stride=1`.

Loading Lark takes a fifth of a usual run, and nearly every schema is made of such pieces alone. They go to the same
builder that Lark would call. Any other text gives None, and the grammar decides what it means or why it is wrong.
"""

from __future__ import annotations

import re
from functools import lru_cache

from schemacheck.schema.builder import Builder, BuildError
from schemacheck.schema.parts import GENERICS, WILDCARD, Argument, Default, Type

_WORD = r"[A-Za-z_][A-Za-z0-9_]*"
_SUFFIX = r"\?|\[[0-9]{0,2}\]"
_INTEGER = r"-?[0-9]{1,18}"
_PIECE = re.compile(
    rf"""(?x)
    (?: (?P<holder>Dict)? \( (?P<members>[\w,\ ?\[\]()]+) \)
      | (?!(?:{"|".join(GENERICS)})\() (?P<base> {_WORD} (?:\.{_WORD})* ) )
    (?: \( (?P<set>{_WORD}) (?P<bang>!)? (?P<escapes>\ ->\ \*)? \) | (?P<bare>!) )?
    (?P<suffixes> (?:{_SUFFIX}){{0,4}} )
    (?:\ (?P<name>{_WORD}) (?:=(?:
          (?P<word> {_WORD} )
        | (?P<number> {_INTEGER} (?:\.[0-9]*)? (?:e-?[0-9]+)? | 0x[0-9a-fA-F]{{1,15}} )
        | (?P<string> "(?>[^"\\\n]|\\.)*+" | '(?>[^'\\\n]|\\.)*+' )
        | \[ (?P<list> (?: {_INTEGER} (?:,\ ?{_INTEGER})* )? ) \]
    ))?)?
    """,
    re.ASCII,
)
_builder = Builder()
# Each level is matched again, so a type with more brackets than this is left to the grammar.
_MOST_BRACKETS = 8


class _NotPlain(Exception):
    pass


def split_at_commas(inside: str) -> list[str]:
    """Split at the commas that stand outside brackets."""
    if not inside:
        return []
    fragments = inside.split(", ")
    if not any(map(_brackets_opened, fragments)):
        return fragments
    pieces = []
    start = depth = 0
    for end, fragment in enumerate(fragments, 1):
        depth += _brackets_opened(fragment)
        if depth == 0 or end == len(fragments):
            pieces.append(", ".join(fragments[start:end]))
            start = end
    return pieces


@lru_cache(maxsize=1 << 16)
def _brackets_opened(fragment: str) -> int:
    return fragment.count("(") + fragment.count("[") - fragment.count(")") - fragment.count("]")


def plain_argument(text: str) -> Argument | None:
    match = _PIECE.fullmatch(text)
    if match is None or match["name"] is None:
        return None
    try:
        return _builder.argument([_type(match), match["name"], _literal(match)])
    except (BuildError, _NotPlain):
        return None


def plain_returns(text: str) -> list[Argument] | None:
    """`text` is all that follows the arrow."""
    if text == "()":
        return []
    pieces = [text]
    if text.startswith("(") and text.endswith(")"):
        pieces = split_at_commas(text[1:-1])
    elif text.startswith("("):
        return None
    results = []
    for piece in pieces:
        match = _PIECE.fullmatch(piece)
        if match is None or "=" in piece:
            return None
        try:
            results.append(_builder.result([_type(match), match["name"]]))
        except (BuildError, _NotPlain):
            return None
    return results


def _type(match: re.Match[str]) -> Type:
    mark = None
    if match["bare"]:
        mark = _builder.fresh_mark([])
    elif match["escapes"]:
        mark = _builder.flowing_mark([frozenset({match["set"]}), match["bang"], frozenset({WILDCARD})])
    elif match["set"]:
        mark = _builder.mark([frozenset({match["set"]}), match["bang"]])
    suffixes = []
    for suffix in re.findall(_SUFFIX, match["suffixes"]):
        if suffix == "?":
            suffixes.append(_builder.optional_suffix([None]))
        else:
            suffixes.append(_builder.list_suffix([suffix[1:-1] or None, None]))
    return _first_equal(_builder.suffixed([_base(match), mark, *suffixes]))


@lru_cache(maxsize=1 << 12)
def _first_equal(type_: Type) -> Type:
    """Much is remembered for each type. Looking one up is far quicker if it is the very object that was stored."""
    return type_


def _base(match: re.Match[str]) -> Type:
    if match["base"]:
        return _builder.named([match["base"]])
    if match["members"].count("(") > _MOST_BRACKETS:
        raise _NotPlain
    members = []
    for text in split_at_commas(match["members"]):
        member = _PIECE.fullmatch(text)
        if member is None or member["name"]:
            raise _NotPlain
        members.append(_type(member))
    if match["holder"]:
        return _builder.generic([match["holder"], *members])
    return _builder.tuple(members)


def _literal(match: re.Match[str]) -> Default | None:
    if match["word"]:
        return _builder.word([match["word"]])
    if match["number"]:
        return _builder.number([match["number"]])
    if match["string"]:
        return _builder.string([match["string"]])
    if match["list"] is not None:
        return _builder.list_constant([_builder.number([item]) for item in re.findall(_INTEGER, match["list"])])
    return None
