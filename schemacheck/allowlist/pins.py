"""Pins: the values of `was` and `becomes`. Each is a schema, or says that the operator is removed or name-only.

A schema that C++ infers calls its arguments `_0`, `_1`, and cannot show that two of them changed places. A pin for
such a change has the C++ parameters' names in their stead.
"""

from __future__ import annotations

from contextlib import suppress

import attrs

from schemacheck.allowlist.entry import NAME_ONLY, REMOVED
from schemacheck.errors import SchemaError
from schemacheck.library.declarations import Declaration
from schemacheck.rules.changes.pair import compare_pair, has_error
from schemacheck.rules.levels import Levels
from schemacheck.rules.verdicts import Verdict
from schemacheck.schema.inferred import is_inferred, is_numbered, with_parameter_names
from schemacheck.schema.parser import parse
from schemacheck.schema.readable import one_line
from schemacheck.schema.spelling import Spelling, on_equal_terms
from schemacheck.schema.values import Signature


def pin_for(declaration: Declaration | None, *, with_cpp_names: bool = False) -> str:
    if declaration is None:
        return REMOVED
    if declaration.text is None:
        return NAME_ONLY
    cpp_names = declaration.details.parameter_names
    if with_cpp_names and cpp_names:
        named = str(with_parameter_names(declaration.signature, cpp_names))
        # A C++ name may be a word that a schema cannot hold.
        with suppress(SchemaError):
            parse(named)
            return named
    return one_line(declaration.text)


def pin_matches(pin: str, declaration: Declaration) -> bool:
    """Whether a pin is this declaration's schema, in any spelling."""
    if pin == NAME_ONLY:
        # Earlier releases knew only the name of an operator whose schema C++ infers, and pinned it so.
        return declaration.text is None or _is_inferred(declaration)
    if declaration.text is None:
        return False
    if pin == declaration.text:
        return True
    with suppress(SchemaError):
        signature = _without_cpp_names(parse(pin), declaration)
        # The pin may have been copied from source, or from a dump, which shows less.
        for spelling in (Spelling.DECLARED, Spelling.PRINTED):
            pinned, declared = on_equal_terms(signature, spelling, declaration.signature, declaration.origin.spelling)
            if pinned == declared:
                return True
    return False


def pin_is(pin: str, schema: str | None) -> bool:
    """Whether a pin is the schema that a problem was found against. A missing operator has none."""
    if schema is None or pin in (REMOVED, NAME_ONLY):
        return schema is None and pin == REMOVED
    try:
        return parse(pin) == parse(schema)
    except SchemaError:
        return False


def has_become(pin: str, verdict: Verdict, levels: Levels) -> bool:
    """Whether the operator is now what the pin says, or something later that does not bring the verdict's break."""
    new = verdict.new
    if new is None or pin == REMOVED:
        return new is None and pin == REMOVED
    if pin == NAME_ONLY or new.text is None or pin == new.text:
        return pin_matches(pin, new)
    signature = parse(pin)
    # Where the old schema was written out, the pin's names were real ones, and losing them is a break of its own.
    if _is_inferred(verdict.old):
        signature = _without_cpp_names(signature, new)
    pinned, now = on_equal_terms(signature, Spelling.DECLARED, new.signature, new.origin.spelling)
    return _is_harmless_step(pinned, now, verdict, levels)


def leads_to(becomes: str, was: str, verdict: Verdict, levels: Levels) -> bool:
    """Whether one entry starts where another ends, or at something later that does not bring the verdict's break."""
    # An operator that was removed and then added again is another operator.
    if becomes == REMOVED:
        return False
    if becomes == was:
        return True
    if NAME_ONLY in (becomes, was):
        return is_inferred(parse(was if becomes == NAME_ONLY else becomes))
    return _is_harmless_step(parse(becomes), parse(was), verdict, levels)


def names_cpp_parameters(pin: str | None) -> bool:
    """For the pin of an inferred schema, whether it says which parameter stands where."""
    return pin is not None and pin not in (REMOVED, NAME_ONLY) and not _has_numbered_arguments(parse(pin))


def _is_harmless_step(before: Signature, after: Signature, verdict: Verdict, levels: Levels) -> bool:
    backward, forward = compare_pair(before, after, levels)
    if before.name != after.name or has_error(backward, levels):
        return False
    this_break = verdict.change.rule, verdict.change.argument
    return all((change.rule, change.argument) != this_break for change in backward + forward)


def _is_inferred(declaration: Declaration) -> bool:
    if declaration.details.parameter_names is not None:
        return True
    # A snapshot shows only the schema.
    if declaration.text is None or declaration.origin.is_source or declaration.parse_error():
        return False
    return is_inferred(declaration.signature)


def _has_numbered_arguments(signature: Signature) -> bool:
    return all(is_numbered(argument, place) for place, argument in enumerate(signature.arguments))


def _without_cpp_names(pinned: Signature, declaration: Declaration) -> Signature:
    """The pin as torch would infer it, provided that no C++ parameter has since changed its place."""
    cpp_names = declaration.details.parameter_names
    if cpp_names is None or not _has_numbered_arguments(declaration.signature):
        return pinned
    for place, argument in enumerate(pinned.arguments):
        if argument.name in cpp_names and cpp_names.index(argument.name) != place:
            return pinned
    numbered = (attrs.evolve(argument, name=f"_{place}") for place, argument in enumerate(pinned.arguments))
    return attrs.evolve(pinned, arguments=tuple(numbered))
