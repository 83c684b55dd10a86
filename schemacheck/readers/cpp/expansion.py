"""Macro expansion, as the C preprocessor does it, but with room for a macro to have several definitions."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from schemacheck.readers.cpp.budget import Budget, check_depth
from schemacheck.readers.cpp.macros import Definitions, Macros, Shape
from schemacheck.readers.cpp.tokens import CONDITIONALS, CONFLICT, Token, is_string, unset_macros

_Arguments = dict[str, list[Token]]


class _Input:
    """Tokens still to be read. Among those pushed back, a macro's name marks where its expansion ends."""

    def __init__(self, tokens: Iterable[Token], active: set[str]) -> None:
        self._rest, self._active = iter(tokens), active
        self._pushed: list[Token | str] = []

    def __iter__(self) -> Iterator[Token]:
        pushed = self._pushed
        while True:
            item = pushed.pop() if pushed else next(self._rest, None)
            if item is None:
                return
            if isinstance(item, str):
                self._active.discard(item)
            else:
                yield item._replace(final=True) if item.text in self._active else item

    def push(self, tokens: Sequence[Token], expansion_of: str | None = None) -> None:
        if expansion_of:
            self._active.add(expansion_of)
            self._pushed.append(expansion_of)
        self._pushed += reversed(tokens)

    def take_call(self) -> list[Token]:
        """The bracketed arguments that come next, as far as they go, or nothing if none do."""
        taken, depth = [], 0
        for token in self:
            taken.append(token)
            depth += (token.text == "(") - (token.text == ")")
            if depth <= 0:
                break
        if len(taken) > 1:
            return taken
        self.push(taken)
        return []


class Expander:
    def __init__(self, macros: Macros, budget: Budget) -> None:
        self._macros, self._budget = macros, budget
        self._active: set[str] = set()

    def expand(self, tokens: Iterable[Token], depth: int = 0) -> list[Token]:
        result = []
        lookup = self._macros.lookup
        pending = _Input(tokens, self._active)
        for token in pending:
            definitions = lookup(token.text)
            if not definitions or token.final:
                result.append(token)
            else:
                check_depth(max(depth, len(self._active)) + 1, "macros", token)
                result += self._use(token, definitions, pending, depth + 1)
        return result

    def _use(self, name: Token, definitions: Definitions, pending: _Input, depth: int) -> list[Token]:
        """Returns the tokens that are finished, and pushes back those that must be scanned again."""
        shapes = [macro.shape for macro in definitions]
        call = pending.take_call() if any(shape.parameters is not None for shape in shapes) else []
        bodies = []
        for shape in shapes:
            self._budget.spend(1 + len(call) + len(shape.body), name)
            if (arguments := _bind(shape, call)) is not None:
                body = self._substitute(name, shape.body, arguments, depth)
                self._budget.spend_on_copy(body, name)
                bodies.append(body + call if shape.parameters is None else body)
        if not bodies:
            pending.push(call)
            return [name]
        if len({_words(body) for body in bodies}) == 1:
            pending.push(bodies[0], name.text)
            return []
        return self._reconcile(name, bodies, depth)

    def _reconcile(self, name: Token, bodies: list[list[Token]], depth: int) -> list[Token]:
        """Definitions that differ may still come to the same tokens. If not, one token stands for them all."""
        results = {}
        for body in bodies:
            self._active.add(name.text)
            expanded = self.expand(body, depth)
            results[_words(expanded)] = expanded
        self._active.discard(name.text)
        if len(results) == 1:
            return expanded
        return [self._conflict(name, [name.text, *(word for words in sorted(results) for word in (*words, ";"))])]

    def _conflict(self, at: Token, words: Sequence[str]) -> Token:
        self._budget.spend(sum(map(len, words)) // 8, at)
        return at._replace(text=CONFLICT + CONFLICT.join(words))

    def _substitute(self, use: Token, body: list[Token], arguments: _Arguments, depth: int) -> list[Token]:
        body = _with_options(body, bool(arguments.get("__VA_ARGS__")))
        words = ["", *_words(body), ""]
        result: list[Token] = []
        expanded: _Arguments = {}
        left_is_empty = True
        for index, token in enumerate(body):
            before, word, after = words[index : index + 3]
            if word == "##" or (word == "#" and after in arguments):
                continue
            if word not in arguments:
                piece = [Token(word, use.origin, use.offset, token.spaced, built=True)]
            elif before == "#":
                piece, before = [self._quote(use, arguments[word])], words[index - 1]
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
                result += _spaced(piece, token.spaced if result else use.spaced)
        return result

    def _quote(self, use: Token, tokens: list[Token]) -> Token:
        if any(token.text.startswith((CONFLICT, *CONDITIONALS)) for token in tokens):
            return self._conflict(use, _words(tokens))
        self._budget.spend_on_text(sum(len(token.text) for token in tokens), use)
        text = "".join(" " * token.spaced + token.text for token in tokens).lstrip()
        quoted = text.replace("\\", "\\\\").replace('"', '\\"')
        return Token(f'"{quoted}"', use.origin, use.offset, built=True, unset=_unset(tokens))

    def _paste(self, use: Token, left: Token, right: list[Token]) -> list[Token]:
        if left.text == ",":
            # GNU's `, ##__VA_ARGS__` drops the comma when there are no arguments.
            return [left, *right] if right else []
        if not right or is_string(left.text):
            return [left, *right]
        pair = [left, right[0]]
        if any(token.text.startswith((CONFLICT, *CONDITIONALS)) for token in pair):
            return [self._conflict(use, _words(pair)), *right[1:]]
        text = left.text + right[0].text
        self._budget.spend_on_text(len(text), use)
        return [Token(text, use.origin, use.offset, left.spaced, built=True, unset=_unset(pair)), *right[1:]]


def _words(tokens: Iterable[Token]) -> tuple[str, ...]:
    return tuple([token.text for token in tokens])


def _spaced(tokens: list[Token], spaced: bool) -> list[Token]:
    return [tokens[0]._replace(spaced=spaced), *tokens[1:]] if tokens and tokens[0].spaced != spaced else tokens


def _unset(tokens: Iterable[Token]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for token in tokens for name in unset_macros(token)))


def _bind(shape: Shape, call: list[Token]) -> _Arguments | None:
    """The arguments by parameter name, or None if this is no call of that definition."""
    if shape.parameters is None:
        return {}
    if not call or call[-1].text != ")":
        return None
    count, depth = len(shape.parameters), 0
    values: list[list[Token]] = [[]]
    for token in call[1:-1]:
        depth += (token.text == "(") - (token.text == ")")
        if token.text == "," and depth == 0 and not (shape.variadic and len(values) == count):
            values.append([])
        else:
            values[-1].append(token)
    if shape.variadic and len(values) == count - 1:
        values.append([])
    if len(values) == count or (count == 0 and values == [[]]):
        return dict(zip(shape.parameters, values, strict=False))
    return None


def _with_options(body: list[Token], has_variadic_arguments: bool) -> list[Token]:
    """The body with each `__VA_OPT__(...)` unwrapped or dropped."""
    result, depth = [], 0
    tokens = iter(body)
    for token in tokens:
        if depth:
            depth += (token.text == "(") - (token.text == ")")
            if depth and has_variadic_arguments:
                result.append(token)
        elif token.text == "__VA_OPT__":
            depth = 1
            next(tokens, None)
        else:
            result.append(token)
    return result
