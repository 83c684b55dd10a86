"""Macro expansion, as the C preprocessor does it, but with room for a macro to have several definitions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec.structs import replace

from schemacheck.readers.cpp.language.budget import Budget, check_depth
from schemacheck.readers.cpp.language.macros import Definitions, Macro, MacroShape
from schemacheck.readers.cpp.language.masking import DIRECTIVE
from schemacheck.readers.cpp.language.tokens import (
    CONDITIONALS,
    CONFLICT,
    Token,
    as_written,
    is_string,
    texts_of,
    unset_macros_in,
)

_Arguments = dict[str, list[Token]]
# The preprocessor pairs no brackets but round ones.
_DEPTH_CHANGE = {"(": 1, ")": -1}


class TokenInput:
    """Tokens still to be read. Among those pushed back, a macro's name marks where its expansion ends.

    A DIRECTIVE token in the source warns that asking it for more may change the macros.
    """

    def __init__(self, tokens: Iterable[Token], active: set[str]) -> None:
        self._rest = iter(tokens)
        self._active = active
        self._pushed: list[Token | str] = []
        self._is_at_directive = False
        # The tokens that have been taken from the source, until the caller clears the list.
        self.consumed: list[Token] = []

    def __iter__(self) -> Iterator[Token]:
        while True:
            if self._pushed:
                item = self._pushed.pop()
            elif token := self._from_source():
                item = token
            elif self._is_at_directive:
                continue
            else:
                return
            if isinstance(item, str):
                self._active.discard(item)
            elif item.text in self._active:
                yield replace(item, is_final=True)
            else:
                yield item

    def _from_source(self) -> Token | None:
        """None at a directive, and at the end."""
        token = next(self._rest, None)
        self._is_at_directive = token is not None and token.text == DIRECTIVE
        if token is None or self._is_at_directive:
            return None
        self.consumed.append(token)
        return token

    def _directive_comes_next(self) -> bool:
        if self.has_pushed_tokens():
            return False
        if not self._is_at_directive and (token := self._from_source()):
            # It comes after the expansions that have just ended.
            self._pushed.insert(0, token)
        return self._is_at_directive

    def has_pushed_tokens(self) -> bool:
        if not self._pushed:
            return False
        index = len(self._pushed) - 1
        while index >= 0 and isinstance(self._pushed[index], str):
            index -= 1
        return index >= 0

    def push(self, tokens: Sequence[Token], expansion_of: str | None = None) -> None:
        if expansion_of:
            self._active.add(expansion_of)
            self._pushed.append(expansion_of)
        self._pushed += reversed(tokens)

    def take_call(self) -> list[Token]:
        """The bracketed arguments that come next, as far as they go, or nothing if none do."""
        if self._directive_comes_next():
            # The macro before it is still to be expanded, and the directive may be its `#undef`.
            return []
        taken = []
        depth = 0
        for token in self:
            taken.append(token)
            depth += _DEPTH_CHANGE.get(token.text, 0)
            if depth <= 0:
                break
        if len(taken) > 1:
            return taken
        self.push(taken)
        return []


class Expander:
    """A macro whose definitions come to different tokens is noted in `conflicting`, and becomes one CONFLICT token."""

    def __init__(self, definitions: Callable[[str], Definitions], budget: Budget) -> None:
        self._definitions = definitions
        self._budget = budget
        # The macros whose expansions are being read. C never expands one inside itself.
        self._active: set[str] = set()
        self.conflicting: list[str] = []

    def input(self, tokens: Iterable[Token]) -> TokenInput:
        return TokenInput(tokens, self._active)

    def expand(self, tokens: Iterable[Token], depth: int = 0) -> list[Token]:
        result: list[Token] = []
        pending = self.input(tokens)
        for token in pending:
            result += self.step(token, pending, depth)
        return result

    def step(self, token: Token, pending: TokenInput, depth: int = 0) -> list[Token]:
        """Returns the tokens that are finished, and pushes back those that must be scanned again."""
        if token.is_final or not (definitions := self._definitions(token.text)):
            return [token]
        check_depth(max(depth, len(self._active)) + 1, "macros", token)
        call = []
        if any(macro.shape.parameters is not None for macro in definitions):
            call = pending.take_call()
        bodies = [body for macro in definitions if (body := self._body(token, macro, call, depth + 1)) is not None]
        if not bodies:
            pending.push(call)
            return [token]
        if len({texts_of(body) for body in bodies}) == 1:
            pending.push(bodies[0], expansion_of=token.text)
            return []
        return self._reconcile(token, bodies, depth + 1)

    def _body(self, use: Token, macro: Macro, call: list[Token], depth: int) -> list[Token] | None:
        """What one definition puts in place of the name and the call, or None if the call does not fit it."""
        shape = macro.shape
        self._budget.spend(1 + len(call) + len(shape.body), use)
        arguments = _bind(shape, call)
        if arguments is None:
            return None
        if macro.is_from_build:
            use = replace(use, build_macros=(*use.build_macros, use.text))
        body = self._substitute(use, shape.body, arguments, depth)
        self._budget.spend_on_copy(body, use)
        if shape.parameters is None:
            return body + call
        return body

    def _reconcile(self, name: Token, bodies: list[list[Token]], depth: int) -> list[Token]:
        """Definitions that differ may still come to the same tokens. If not, one token stands for them all."""
        results = {}
        for body in bodies:
            self._active.add(name.text)
            expanded = self.expand(body, depth)
            results[texts_of(expanded)] = expanded
        self._active.discard(name.text)
        if len(results) == 1:
            return expanded
        self.conflicting.append(name.text)
        words = [name.text]
        for result in sorted(results):
            words += [*result, ";"]
        return [self._conflict(name, words)]

    def _conflict(self, at: Token, words: Sequence[str]) -> Token:
        self._budget.spend(sum(map(len, words)) // 8, at)
        return replace(at, text=CONFLICT + CONFLICT.join(words))

    def _substitute(self, use: Token, body: list[Token], arguments: _Arguments, depth: int) -> list[Token]:
        body = _resolve_va_opt(body, has_variadic_arguments=bool(arguments.get("__VA_ARGS__")))
        words = ["", *texts_of(body), ""]
        result: list[Token] = []
        expanded: _Arguments = {}
        left_is_empty = True
        for index, token in enumerate(body):
            before, word, after = words[index : index + 3]
            if word == "##" or (word == "#" and after in arguments):
                continue
            if word not in arguments:
                piece = [_made_by(use, word, spaced=token.spaced)]
            elif before == "#":
                piece = [self._quote(use, arguments[word])]
                before = words[index - 1]
            elif "##" in (before, after):
                piece = arguments[word]
            else:
                if word not in expanded:
                    expanded[word] = self.expand(arguments[word], depth)
                piece = expanded[word]
            self._budget.spend(len(piece), use)
            if before == "##" and not left_is_empty:
                result += self._paste(use, result.pop(), piece)
            else:
                left_is_empty = not piece
                result += _with_spacing(piece, spaced=token.spaced if result else use.spaced)
        return result

    def _quote(self, use: Token, tokens: list[Token]) -> Token:
        if _differs_between_builds(tokens):
            return self._conflict(use, texts_of(tokens))
        self._budget.spend_on_text(sum(len(token.text) for token in tokens), use)
        escaped = as_written(tokens).replace("\\", "\\\\").replace('"', '\\"')
        return _made_from(tokens, _made_by(use, f'"{escaped}"', spaced=False))

    def _paste(self, use: Token, left: Token, right: list[Token]) -> list[Token]:
        if left.text == "," and not right:
            # GNU's `, ##__VA_ARGS__` drops the comma when there are no arguments.
            return []
        if left.text == "," or not right or is_string(left.text):
            return [left, *right]
        pair = [left, right[0]]
        if _differs_between_builds(pair):
            return [self._conflict(use, texts_of(pair)), *right[1:]]
        text = left.text + right[0].text
        self._budget.spend_on_text(len(text), use)
        return [_made_from(pair, _made_by(use, text, spaced=left.spaced)), *right[1:]]


def _made_by(use: Token, text: str, *, spaced: bool) -> Token:
    return Token(
        text, use.origin, use.offset, spaced, from_macro=True, build_macros=use.build_macros, condition=use.condition
    )


def _made_from(parts: list[Token], token: Token) -> Token:
    """A pasted or quoted token remembers the macros that went into its parts."""
    unset = dict.fromkeys(name for part in parts for name in unset_macros_in(part))
    from_build = dict.fromkeys(name for part in parts for name in part.build_macros)
    return replace(token, unset_macros=tuple(unset), build_macros=tuple(from_build))


def _differs_between_builds(tokens: list[Token]) -> bool:
    return any(token.text.startswith((CONFLICT, *CONDITIONALS)) for token in tokens)


def _with_spacing(tokens: list[Token], *, spaced: bool) -> list[Token]:
    if tokens and tokens[0].spaced != spaced:
        return [replace(tokens[0], spaced=spaced), *tokens[1:]]
    return tokens


def _bind(shape: MacroShape, call: list[Token]) -> _Arguments | None:
    """The arguments by parameter name, or None if this is no call of that definition."""
    if shape.parameters is None:
        return {}
    if not call or call[-1].text != ")":
        return None
    count = len(shape.parameters)
    values: list[list[Token]] = [[]]
    depth = 0
    for token in call[1:-1]:
        depth += _DEPTH_CHANGE.get(token.text, 0)
        takes_the_rest = shape.is_variadic and len(values) == count
        if token.text == "," and depth == 0 and not takes_the_rest:
            values.append([])
        else:
            values[-1].append(token)
    if shape.is_variadic and len(values) == count - 1:
        values.append([])
    if len(values) == count or (count == 0 and values == [[]]):
        return dict(zip(shape.parameters, values, strict=False))
    return None


def _resolve_va_opt(body: list[Token], *, has_variadic_arguments: bool) -> list[Token]:
    """The body with each `__VA_OPT__(...)` unwrapped or dropped."""
    result = []
    depth = 0
    tokens = iter(body)
    for token in tokens:
        if depth:
            depth += _DEPTH_CHANGE.get(token.text, 0)
            if depth and has_variadic_arguments:
                result.append(token)
        elif token.text == "__VA_OPT__":
            depth = 1
            next(tokens, None)
        else:
            result.append(token)
    return result
