"""Binds a call to a schema as `torch.ops` does. It fits, it is refused for a reason, or we cannot tell."""

from __future__ import annotations

import enum
from collections.abc import Hashable, Mapping

from msgspec import Struct

from schemacheck.schema.call_values import Value
from schemacheck.schema.conversion import Converter, NotModelled, WrongType, converter_for
from schemacheck.schema.printer import show_type
from schemacheck.schema.values import Argument, Signature
from schemacheck.wording import format_count, format_names


class Call(Struct, frozen=True):
    # If the call has a `*args`, only the values before it.
    positional: tuple[Value, ...] = ()
    keywords: tuple[tuple[str, Value], ...] = ()
    has_star_args: bool = False
    # How many plain positional values follow the `*args`. Their places are not known.
    count_after_star_args: int = 0
    has_star_kwargs: bool = False


class Passed(Struct, frozen=True):
    """A value, and the argument that it goes to."""

    argument: Argument
    value: Value


class Reason(enum.Enum):
    UNKNOWN_KEYWORD = enum.auto()
    TOO_MANY_POSITIONAL = enum.auto()
    KEYWORD_ONLY_BY_POSITION = enum.auto()
    GIVEN_TWICE = enum.auto()
    MISSING = enum.auto()
    WRONG_TYPE = enum.auto()


class Fits(Struct, frozen=True):
    # What the kernel gets for each argument that the call passes, in a form that is only good for comparing.
    received: Mapping[str, Hashable]


class Unsure(Struct, frozen=True):
    """Nothing in the call is certainly wrong, but it has a `*args`, a `**kwargs` or a value that cannot be judged."""

    why: str


class Refused(Struct, frozen=True):
    """Torch certainly raises. The fields hold no place or wording, so two refusals can be compared."""

    reason: Reason
    # The arguments or keywords at fault. Empty for TOO_MANY_POSITIONAL.
    names: tuple[str, ...] = ()
    # For TOO_MANY_POSITIONAL and KEYWORD_ONLY_BY_POSITION: how many the call passes, and how many the schema takes.
    given: int = 0
    allowed: int = 0
    # For WRONG_TYPE.
    passed: Passed | None = None

    def describe(self) -> str:
        """What is wrong, to follow a subject such as "The call": "does not pass `k`, which has no default"."""
        names = format_names(self.names)
        if self.passed is not None:
            return f"passes `{self.passed.value.code}` for {names}, which is `{show_type(self.passed.argument.type)}`"
        if self.reason is Reason.UNKNOWN_KEYWORD:
            return f"passes {names}, which the schema does not have"
        if self.reason is Reason.TOO_MANY_POSITIONAL:
            return f"passes {format_count(self.given, 'argument')} by position, and the schema takes {self.allowed}"
        if self.reason is Reason.KEYWORD_ONLY_BY_POSITION:
            return f"passes {names} by position, which the schema takes only by name"
        if self.reason is Reason.GIVEN_TWICE:
            return f"passes {names} twice"
        verb = "has" if len(self.names) == 1 else "have"
        return f"does not pass {names}, which {verb} no default"


Binding = Fits | Refused | Unsure


def bind(signature: Signature, call: Call, convert: Converter | None = None) -> Binding:
    """`convert` replaces the conversions of `torch.ops`, for a caller that has its own, as TorchScript does."""
    placed = place_values(signature, call)
    if isinstance(placed, Refused):
        return placed
    convert = convert or converter_for(signature.name)
    received = {}
    doubt = _doubt_about_places(signature, call)
    for passed in placed:
        name = passed.argument.name
        try:
            received[name] = convert(passed.argument.type, passed.value)
        except WrongType:
            return Refused(Reason.WRONG_TYPE, (name,), passed=passed)
        except NotModelled:
            # Go on, since a later value may still be refused for certain.
            doubt = doubt or f"the value of `{name}` cannot be judged"
    if doubt:
        return Unsure(doubt)
    return Fits(received)


def place_values(signature: Signature, call: Call) -> list[Passed] | Refused:
    """Give each value to its argument, in the schema's order. Only counts and names are looked at, not types."""
    by_position = len(call.positional)
    if refusal := _check_positional_count(signature, by_position + call.count_after_star_args):
        return refusal
    placed = list(map(Passed, signature.arguments, call.positional))
    by_name = dict(call.keywords)
    missing = []
    for argument in signature.arguments[by_position:]:
        if argument.name in by_name:
            placed.append(Passed(argument, by_name[argument.name]))
        elif argument.default is None and not _may_come_from_stars(argument, call):
            missing.append(argument.name)
    if len(placed) != by_position + len(call.keywords):
        return _refuse_keywords(signature, call, placed)
    if missing:
        return Refused(Reason.MISSING, tuple(missing))
    return placed


def _check_positional_count(signature: Signature, given: int) -> Refused | None:
    # `torch.ops` passes nothing for a `...`, so that makes no room.
    reached = signature.arguments[:given]
    keyword_only = tuple(argument.name for argument in reached if argument.keyword_only)
    allowed = len(reached) - len(keyword_only)
    if given > len(reached):
        return Refused(Reason.TOO_MANY_POSITIONAL, given=given, allowed=allowed)
    if keyword_only:
        return Refused(Reason.KEYWORD_ONLY_BY_POSITION, keyword_only, given=given, allowed=allowed)
    return None


def _may_come_from_stars(argument: Argument, call: Call) -> bool:
    return call.has_star_kwargs or (call.has_star_args and not argument.keyword_only)


def _refuse_keywords(signature: Signature, call: Call, placed: list[Passed]) -> Refused:
    """Some keyword did not go to exactly one argument."""
    known = {argument.name for argument in signature.arguments}
    keywords = [name for name, _ in call.keywords]
    if unknown := tuple(name for name in keywords if name not in known):
        return Refused(Reason.UNKNOWN_KEYWORD, unknown)
    taken = {passed.argument.name for passed in placed[: len(call.positional)]}
    twice = [name for name in keywords if name in taken]
    return Refused(Reason.GIVEN_TWICE, tuple(twice or keywords))


def _doubt_about_places(signature: Signature, call: Call) -> str | None:
    if call.has_star_args or call.has_star_kwargs:
        return "the call unpacks arguments"
    if len({argument.name for argument in signature.arguments}) < len(signature.arguments):
        return "two of the schema's arguments have one name"
    return None
