"""Runs the old script's regular expressions in a child process, since Python cannot stop one that runs away."""

from __future__ import annotations

import json
import subprocess
import sys
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from schemacheck import limits
from schemacheck.errors import Error, LimitError

# It prints a line for each pattern as soon as it has it, so that the lines tell which one ran away.
_CHILD = """
import json, re, sys
patterns, texts = json.load(sys.stdin)
for pattern in patterns:
    try:
        search = re.compile(pattern).search
        answer = [[index, *match.span()] for index, match in enumerate(map(search, texts)) if match]
    except (re.error, RecursionError, OverflowError) as error:
        answer = str(error)
    print(json.dumps(answer), flush=True)
"""


class Span(NamedTuple):
    start: int
    end: int


class Searched(Struct, frozen=True):
    # For each pattern, the texts that it is found in, and where first.
    matches: dict[str, dict[str, Span]]
    # For each pattern that is no regular expression, why not.
    invalid: dict[str, str]


def search_all(patterns: Sequence[str], texts: Sequence[str]) -> Searched:
    searched = Searched({}, {})
    for pattern, line in zip(patterns, _run_child(patterns, texts).splitlines(), strict=True):
        answer = json.loads(line)
        if isinstance(answer, str):
            searched.invalid[pattern] = answer
        else:
            searched.matches[pattern] = {texts[index]: Span(start, end) for index, start, end in answer}
    return searched


def _run_child(patterns: Sequence[str], texts: Sequence[str]) -> bytes:
    request = json.dumps([list(patterns), list(texts)]).encode()
    command = [sys.executable, "-I", "-S", "-W", "ignore", "-c", _CHILD]
    try:
        done = subprocess.run(command, input=request, capture_output=True, timeout=limits.PATTERN_SECONDS, check=True)
    except subprocess.TimeoutExpired as error:
        answered = (error.stdout or b"").count(b"\n")
        slow = patterns[min(answered, len(patterns) - 1)]
        raise LimitError(
            f"the patterns ran past the limit of {limits.PATTERN_SECONDS} seconds, at {slow!r}. Simplify that one"
        ) from None
    except (OSError, subprocess.CalledProcessError) as error:
        raise Error(f"could not run {sys.executable} to match the patterns") from error
    return done.stdout
