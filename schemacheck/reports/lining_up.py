"""Puts an old and a new schema in one spelling, and pairs their parts, so that a report can mark what differs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

import attrs
from msgspec import Struct

from schemacheck.schema.defaults import as_registered
from schemacheck.schema.printer import show_argument
from schemacheck.schema.values import Argument, Signature, full_name, show_returns


class Stretch(Struct, frozen=True):
    """Some text, and whether it is marked as different from the other schema's."""

    text: str
    marked: bool = False


class Pair(Struct, frozen=True):
    """One part of a schema, before and after. It is empty on a side that lacks it."""

    old: str
    new: str

    @property
    def differs(self) -> bool:
        return self.old != self.new

    def reversed(self) -> Pair:
        return Pair(self.new, self.old)

    def old_stretches(self) -> list[Stretch]:
        """The old text, with what lies between the words that both texts start and end with marked."""
        words, others = re.findall(r"\w+|\W", self.old), re.findall(r"\w+|\W", self.new)
        start = _length_of_common_start(words, others)
        stop = len(words) - _length_of_common_start(words[start:][::-1], others[start:][::-1])
        return [
            Stretch("".join(words[:start])),
            Stretch("".join(words[start:stop]), marked=True),
            Stretch("".join(words[stop:])),
        ]


class LinedUp(Struct, frozen=True):
    name: Pair
    parameters: list[Pair]
    returns: Pair

    def reversed(self) -> LinedUp:
        parameters = [pair.reversed() for pair in self.parameters]
        return LinedUp(self.name.reversed(), parameters, self.returns.reversed())


class _Parameter(Struct, frozen=True):
    """What stands between two commas: an argument, the `*` or the `...`."""

    name: str
    text: str
    argument: Argument | None = None


def line_up(old: Signature, new: Signature) -> LinedUp:
    return LinedUp(
        name=Pair(full_name(old), full_name(new)),
        parameters=list(_pairs(_parameters(old), _parameters(new))),
        returns=Pair(show_returns(old, _text_of), show_returns(new, _text_of)),
    )


def _text_of(argument: Argument) -> str:
    """As we print it, except that a named number, such as `float16`, or one that torch misreads stays as written."""
    text = show_argument(argument)
    if argument.default and (argument.default.kind == "int" or argument.default.misread_as):
        return f"{text.rpartition('=')[0]}={argument.default.written}"
    return text


def _parameters(signature: Signature) -> list[_Parameter]:
    parameters = []
    starred = False
    for argument in signature.arguments:
        if argument.keyword_only and not starred:
            parameters.append(_Parameter("*", "*"))
            starred = True
        # What torch registers decides whether two spellings are one argument.
        default = argument.default and as_registered(argument.default)
        meaning = attrs.evolve(argument, keyword_only=False, default=default)
        parameters.append(_Parameter(argument.name, _text_of(argument), meaning))
    if signature.more_arguments:
        parameters.append(_Parameter("...", "..."))
    return parameters


def _pairs(before: list[_Parameter], after: list[_Parameter]) -> Iterator[Pair]:
    # An argument that was only respelt is shown in its old spelling, so that nothing is marked in it.
    old_spellings = {parameter.argument: parameter.text for parameter in before if parameter.argument}
    old_texts = [parameter.text for parameter in before]
    new_texts = [old_spellings.get(one.argument, one.text) if one.argument else one.text for one in after]
    matcher = SequenceMatcher(None, [one.name for one in before], [one.name for one in after])
    for _, old_start, old_stop, new_start, new_stop in matcher.get_opcodes():
        olds, news = old_texts[old_start:old_stop], new_texts[new_start:new_stop]
        if len(olds) == len(news):
            yield from map(Pair, olds, news)
        else:
            yield from (Pair(text, "") for text in olds)
            yield from (Pair("", text) for text in news)


def _length_of_common_start(one: list[str], other: list[str]) -> int:
    length = 0
    while length < min(len(one), len(other)) and one[length] == other[length]:
        length += 1
    return length
