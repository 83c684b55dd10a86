"""The value of a string expression: literals, names of strings, `+`, and the calls that only wrap a string."""

from __future__ import annotations

import enum
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations

from msgspec import Struct
from msgspec.structs import replace

from schemacheck.library.conditions import ALWAYS, Condition
from schemacheck.readers.cpp.language.budget import Budget, check_depth
from schemacheck.readers.cpp.language.logic import both
from schemacheck.readers.cpp.language.nesting import qualifier_before
from schemacheck.readers.cpp.language.tokens import (
    CLOSERS,
    CONFLICT,
    DEPTH_CHANGE,
    Token,
    conflict_words,
    is_string,
    names_in,
    shortened,
    spell,
    string_value,
    text_at,
)
from schemacheck.readers.cpp.language.variants import MOST_VARIANTS, variants

_VIEWS = ("c_str", "data")
_LONGEST_CODE = 400
_MOST_CASES = 8


class Wrapping(enum.Enum):
    """How a function makes a string from its arguments."""

    ONLY_ARGUMENT = enum.auto()
    FIRST_ARGUMENT = enum.auto()
    ALL_ARGUMENTS = enum.auto()


STANDARD_WRAPPERS = dict.fromkeys(("string", "string_view", "move"), Wrapping.ONLY_ARGUMENT)


class Text(Struct, frozen=True):
    """What is known of an expression, which is usually a string."""

    # None if it is not known, or differs between builds.
    value: str | None
    # Changes whenever the expression, or a variable or constant in it, does.
    spelling: str
    # Its first literal.
    at: Token | None = None
    # Completes "The schema ...", where there is no value.
    doubt: str = "is computed"
    unset_macros: tuple[str, ...] = ()
    build_macros: tuple[str, ...] = ()
    # Where it has a value in each arm of a conditional, those values, each with its condition.
    arms: tuple[Text, ...] = ()
    condition: Condition = ALWAYS
    # The same as `arms`, for what is no string: the definitions that a flag has in the arms of a conditional.
    cases: tuple[Text, ...] = ()
    # Where there is no value: the expression with its variables written out, unless one of them was changed.
    code: str = ""
    # Where there is no value: every name that it depends on.
    names: frozenset[str] = frozenset()

    @property
    def is_known_string(self) -> bool:
        """It has a value, or one in each arm."""
        return self.value is not None or bool(self.arms)

    def each_arm(self) -> tuple[Text, ...]:
        return self.arms or (self,)

    def under(self, condition: Condition) -> Text:
        if condition is ALWAYS:
            return self
        return replace(self, condition=both(self.condition, condition))


class Reference(Struct, frozen=True):
    """A use of a name, such as `a::B::name`."""

    name: Token
    qualifier: tuple[str, ...] = ()


# Gives what a name stands for, or None if it is no variable or constant. The number is how deeply we are nested.
Lookup = Callable[[Reference, int], Text | None]


def with_arms(text: Text, arms: Sequence[Text]) -> Text:
    """`text` has no value. If the arms have one each, and no build has two of them, it gets those."""
    if not 0 < len(arms) <= MOST_VARIANTS or any(arm.value is None for arm in arms):
        return text
    for index, arm in enumerate(arms):
        if any(arm.value != other.value and not arm.condition.excludes(other.condition) for other in arms[:index]):
            return text
    return replace(text, arms=tuple(arms))


def merged(texts: Sequence[Text], spelling: str, doubt: str = "is computed") -> Text:
    """One answer for a name that is defined several times, each time under its own condition."""
    if len({text.spelling for text in texts}) == 1:
        return replace(texts[0], condition=ALWAYS)
    arms = [arm.under(text.condition) for text in texts for arm in text.arms or text.cases or (text,)]
    unknown = Text(None, spelling, doubt=doubt, names=frozenset(name for text in texts for name in text.names))
    if any(arm.value is not None for arm in arms) or len(arms) > _MOST_CASES:
        return with_arms(unknown, arms)
    if all(first.condition.excludes(second.condition) for first, second in combinations(arms, 2)):
        return replace(unknown, cases=tuple(arms))
    return unknown


class Evaluator:
    """`wrappers` are the functions that only wrap a string, by name. `on_string` gets each expression that is one."""

    def __init__(
        self,
        lookup: Lookup,
        wrappers: Mapping[str, Wrapping],
        budget: Budget,
        on_string: Callable[[Sequence[Token]], None] | None = None,
    ) -> None:
        self._on_string = on_string
        self.lookup = lookup
        self.wrappers = wrappers
        self._budget = budget

    def in_each_build(self, tokens: list[Token], depth: int = 0) -> list[Text]:
        """The expression's value for each way through the conditionals in it."""
        builds = variants(tokens, self._budget)
        if builds is None:
            return [replace(self.unknown(tokens, depth), doubt="depends on too many conditionals")]
        return [self.evaluate(build.tokens, depth).under(build.condition) for build in builds]

    def in_all_builds(self, tokens: list[Token], depth: int = 0) -> Text:
        """One answer for an expression that may hold conditionals."""
        texts = self.in_each_build(tokens, depth)
        if len({text.value or text.spelling for text in texts}) == 1:
            return replace(texts[0], condition=ALWAYS)
        arms = [arm.under(text.condition) for text in texts for arm in text.each_arm()]
        unknown = replace(self.unknown(tokens, depth), code="")
        if all(text.code for text in texts):
            return replace(unknown, cases=tuple(texts))
        return with_arms(unknown, arms)

    def evaluate(self, tokens: Sequence[Token], depth: int = 0) -> Text:
        """The value of an expression that holds no conditionals."""
        pieces = _Parser(tokens, self).pieces(depth)
        if pieces is None:
            return self.unknown(tokens, depth)
        if self._on_string:
            self._on_string(tokens)
        at = _first_literal(tokens) or next((piece.at for piece in pieces if piece.at), None)
        arms = [self._joined(way, at or tokens[0]) for way in _ways_through(pieces)]
        if any(arm.value is None for arm in arms):
            return replace(self.unknown(tokens, depth), doubt="is a template")
        if any(piece.arms for piece in pieces):
            return with_arms(self.unknown(tokens, depth), arms)
        return replace(arms[0], at=at)

    def _joined(self, pieces: Sequence[Text], at: Token) -> Text:
        values = [piece.value or "" for piece in pieces]
        self._budget.spend_on_text(sum(map(len, values)), at)
        value = "".join(values)
        if "{{" in value or "{%" in value:
            return Text(None, "")
        condition = ALWAYS
        first_literal = None
        unset_macros: list[str] = []
        build_macros: list[str] = []
        for piece in pieces:
            condition = both(condition, piece.condition)
            first_literal = first_literal or piece.at
            unset_macros += piece.unset_macros
            build_macros += piece.build_macros
        return Text(
            value,
            shortened(repr(value)),
            at=first_literal,
            unset_macros=tuple(dict.fromkeys(unset_macros)),
            build_macros=tuple(dict.fromkeys(build_macros)),
            condition=condition,
        )

    def unknown(self, tokens: Sequence[Token], depth: int = 0) -> Text:
        """Stands for an expression whose value is not known."""
        inputs: dict[str, Text] = {}
        names = set(names_in(tokens))
        code: list[str] = []
        for index, token in enumerate(tokens):
            word = token.text
            text = None
            if word.isidentifier():
                qualifier = qualifier_before(tokens, index)
                text = self.lookup(Reference(token, qualifier), depth)
            if text is not None:
                inputs.setdefault(word, text)
                names |= text.names
            if text is not None and text.code and text_at(tokens, index - 1) not in (".", "->"):
                del code[len(code) - 2 * len(list(filter(None, qualifier))) :]
                code.append(f" ({text.code})")
            else:
                code.append(f" {word}" if token.spaced else word)
        spelling = shortened(" ".join([spell(tokens), *(text.spelling for text in inputs.values())]))
        written = "".join(code).strip()
        if len(written) > _LONGEST_CODE:
            written = ""
        return Text(None, spelling, _first_literal(tokens), _doubt(tokens), code=written, names=frozenset(names))


def _literal(token: Token) -> Text:
    return Text(string_value(token.text), "", token, "", token.unset_macros, token.build_macros)


def _first_literal(tokens: Sequence[Token]) -> Token | None:
    return next((token for token in tokens if is_string(token.text)), None)


def _ways_through(pieces: Sequence[Text]) -> list[list[Text]]:
    """Each way to take one arm of every piece. Empty if there are too many."""
    ways: list[list[Text]] = [[]]
    for piece in pieces:
        if not piece.arms:
            for way in ways:
                way.append(piece)
            continue
        ways = [[*way, arm] for way in ways for arm in piece.arms if _fits(arm, way)]
        if len(ways) > MOST_VARIANTS:
            return []
    return ways


def _fits(arm: Text, way: Sequence[Text]) -> bool:
    return not any(piece.condition is not ALWAYS and arm.condition.excludes(piece.condition) for piece in way)


def _doubt(tokens: Sequence[Token]) -> str:
    for token in tokens:
        if token.text.startswith(CONFLICT):
            return f"depends on {conflict_words(token)[0]}, which has conflicting definitions"
    spelling = spell(tokens)
    if any(tag in spelling for tag in ("{{", "{ {", "{%")):
        return "is a template"
    return "is computed"


class _NotAStringError(Exception):
    pass


class _Parser:
    """Takes a sum of strings apart."""

    def __init__(self, tokens: Sequence[Token], evaluator: Evaluator) -> None:
        self._tokens = tokens
        self._evaluator = evaluator
        self._index = 0
        self._pieces: list[Text] = []

    def pieces(self, depth: int) -> list[Text] | None:
        """The strings that the expression joins, or None if it is anything else."""
        # Nearly every schema and name is written so.
        if len(self._tokens) == 1 and is_string(self._tokens[0].text):
            return [_literal(self._tokens[0])]
        try:
            self._sum(depth)
        except _NotAStringError:
            return None
        if self._index < len(self._tokens):
            return None
        return self._pieces

    def _peek(self, ahead: int = 0) -> str:
        return text_at(self._tokens, self._index + ahead)

    def _take(self, *texts: str) -> bool:
        if self._peek() not in texts:
            return False
        self._index += 1
        return True

    def _expect(self, *texts: str) -> None:
        if not self._take(*texts):
            raise _NotAStringError

    def _sum(self, depth: int) -> None:
        while True:
            self._term(depth + 1)
            while self._take("."):
                self._expect(*_VIEWS)
                self._expect("(")
                self._expect(")")
            if not self._take("+"):
                return

    def _term(self, depth: int) -> None:
        if not self._peek():
            raise _NotAStringError
        check_depth(depth, "string expressions", self._tokens[self._index])
        if is_string(self._peek()):
            self._literals()
        elif self._take("(", "{"):
            self._sum(depth)
            self._expect(")", "}")
        else:
            self._name_or_call(depth)

    def _literals(self) -> None:
        while is_string(self._peek()):
            self._pieces.append(_literal(self._tokens[self._index]))
            self._index += 1
            # The suffixes that make a std::string and a std::string_view.
            self._take("s", "sv")

    def _name_or_call(self, depth: int) -> None:
        self._take("::")
        while self._peek(1) == "::":
            self._index += 2
        if not self._peek().isidentifier():
            raise _NotAStringError
        reference = Reference(self._tokens[self._index], qualifier_before(self._tokens, self._index))
        self._index += 1
        if self._take("(", "{"):
            self._call(reference.name.text, depth)
            return
        text = self._evaluator.lookup(reference, depth)
        if text is None or not text.is_known_string:
            raise _NotAStringError
        self._pieces.append(replace(text, condition=ALWAYS))

    def _call(self, name: str, depth: int) -> None:
        wrapping = self._evaluator.wrappers.get(name)
        if wrapping is None:
            raise _NotAStringError
        self._sum(depth)
        while wrapping is Wrapping.ALL_ARGUMENTS and self._take(","):
            self._sum(depth)
        if wrapping is Wrapping.FIRST_ARGUMENT and self._peek() == ",":
            self._skip_to_closer()
        self._expect(")", "}")

    def _skip_to_closer(self) -> None:
        depth = 0
        while self._peek() and (depth or self._peek() not in CLOSERS):
            depth += DEPTH_CHANGE.get(self._peek(), 0)
            self._index += 1
