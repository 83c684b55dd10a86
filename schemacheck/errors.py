"""The errors that mean "could not check". The command line turns each into exit status 2."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from schemacheck import limits

_LEAST_LIKENESS = 0.5


class Error(Exception):
    """Input that schemacheck could not check. The message is written for the user."""


class LimitError(Error):
    """Input that passes one of the stated limits."""


class SchemaError(Error, ValueError):
    """Text that is not an operator schema."""

    def __init__(self, problem: str, text: str = "", offset: int = 0, place: str = "") -> None:
        super().__init__(problem, text, offset, place)
        self._text, self._offset, self._place = text, offset, place
        # What is wrong, with no place and no quotation of the text.
        self.problem = problem

    def __str__(self) -> str:
        heading = f"{self._place}: {self.problem}" if self._place else self.problem
        return "\n".join([heading, *pointer(self._text, self._offset)])


class SchemaLimitError(SchemaError, LimitError):
    """A schema that passes one of the stated limits. Torch may well accept it."""


def placed(error: SchemaError, place: str) -> SchemaError:
    """The same error, with the place of the text before its message."""
    problem, text, offset, _ = error.args
    return type(error)(problem, text, offset, place)


def pointer(text: str, offset: int, reach: int = 60) -> list[str]:
    """The line of `text` that holds `offset`, cut to fit a screen, and a caret under the spot."""
    if not text.strip():
        return []
    offset = min(offset, len(text.rstrip()))
    start = text.rfind("\n", 0, offset) + 1
    before = text[start:offset]
    after = text[offset:].partition("\n")[0].rstrip()
    if len(before) > reach:
        before = "..." + before[-reach:]
    if len(after) > reach:
        after = after[:reach] + "..."
    shown = "".join(map(_visible, before + after))
    return [f"  | {shown}", f"  | {' ' * len(before)}^"]


def _visible(character: str) -> str:
    """One printable character in its place, so that the caret stays under its spot."""
    if character.isprintable():
        return character
    return " " if character.isspace() else "?"


def raise_all(errors: Sequence[Error]) -> None:
    """Report every problem of a run at once, up to a number that people will read."""
    by_message = {str(error): error for error in errors}
    if not by_message:
        return
    if len(by_message) == 1:
        raise errors[-1]
    messages = list(by_message)[: limits.PROBLEMS_SHOWN]
    if len(by_message) > limits.PROBLEMS_SHOWN:
        messages.append("... and more")
    raise Error("\n".join(messages))


def nearest(word: str, known: Iterable[str]) -> str:
    """A suggestion to put after a message, or nothing."""
    import difflib

    matcher = difflib.SequenceMatcher(b=word)
    letters = Counter(word)

    def at_best(candidate: str) -> float:
        """The likeness if every letter that the two share were in place. Difflib's `quick_ratio` is slower."""
        if candidate == word:
            return 1.0
        shared = sum(map(min, letters.values(), map(candidate.count, letters)))
        return 2 * shared / (len(word) + len(candidate))

    # The true likeness is slow to work out, so only those that can still win get it.
    likeness, closest = _LEAST_LIKENESS, ""
    for bound, candidate in sorted(((at_best(candidate), candidate) for candidate in known), reverse=True):
        if bound < likeness:
            break
        matcher.set_seq1(candidate)
        likeness, closest = max((likeness, closest), (matcher.ratio(), candidate))
    return f" Did you mean '{closest}'?" if closest else ""
