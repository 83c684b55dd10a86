"""A short cut for the plainest arguments and returns, such as `Tensor(a!) out` and `int[2] stride=1`.

Loading Lark takes a fifth of a usual run, and nearly every schema is made of such pieces alone. They go to the same
builder that Lark would call. Any other text gives None, and the grammar decides what it means or why it is wrong.
"""

from __future__ import annotations

import re

from schemacheck.schema.builder import Builder, BuildError
from schemacheck.schema.parts import WILDCARD, Argument, Default, Type

_WORD = r"[A-Za-z_][A-Za-z0-9_]*"
_SUFFIX = r"\?|\[[0-9]{0,2}\]"
_INTEGER = r"-?[0-9]{1,18}"
_PIECE = re.compile(
    rf"""(?x)
    (?!(?:Dict|Union|Future|Await|RRef)\()
    (?P<base> {_WORD} (?:\.{_WORD})* )
    (?: \( (?P<set>{_WORD}) (?P<bang>!)? (?P<escapes>\ ->\ \*)? \) | (?P<bare>!) )?
    (?P<suffixes> (?:{_SUFFIX}){{0,4}} )
    (?:\ (?P<name>{_WORD}) (?:=(?:
          (?P<word> {_WORD} )
        | (?P<number> {_INTEGER} (?:\.[0-9]*)? (?:e-?[0-9]+)? )
        | (?P<string> "(?:[^"\\\n]|\\.)*+" | '(?:[^'\\\n]|\\.)*+' )
        | \[ (?P<list> (?: {_INTEGER} (?:,\ ?{_INTEGER})* )? ) \]
    ))?)?
    """,
    re.ASCII,
)
_builder = Builder()


def plain_argument(text: str) -> Argument | None:
    match = _PIECE.fullmatch(text)
    if match is None or match["name"] is None:
        return None
    try:
        return _builder.argument([_type(match), match["name"], _literal(match)])
    except BuildError:
        return None


def plain_returns(text: str) -> list[Argument] | None:
    """`text` is all that follows the arrow."""
    if text == "()":
        return []
    pieces = [text]
    if text.startswith("(") and text.endswith(")"):
        pieces = text[1:-1].split(", ")
    results = []
    for piece in pieces:
        match = _PIECE.fullmatch(piece)
        if match is None or "=" in piece:
            return None
        results.append(_builder.result([_type(match), match["name"]]))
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
    return _builder.suffixed([_builder.named([match["base"]]), mark, *suffixes])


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
