"""Runs the old script's regular expressions in a child process, since Python cannot stop one that runs away."""

from __future__ import annotations

import json
import subprocess
import sys
from collections.abc import Sequence

from schemacheck import limits
from schemacheck.errors import Error, LimitError

Spans = dict[int, tuple[int, int]]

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


def search_all(patterns: Sequence[str], texts: Sequence[str]) -> dict[str, Spans | str]:
    """For each pattern, where it first matches in each text that it does; or why it is no regular expression."""
    request = json.dumps([list(patterns), list(texts)]).encode()
    command = [sys.executable, "-I", "-S", "-W", "ignore", "-c", _CHILD]
    try:
        done = subprocess.run(command, input=request, capture_output=True, timeout=limits.PATTERN_SECONDS, check=True)
    except subprocess.TimeoutExpired as error:
        slow = patterns[min((error.stdout or b"").count(b"\n"), len(patterns) - 1)]
        raise LimitError(
            f"the patterns ran past the limit of {limits.PATTERN_SECONDS} seconds, at {slow!r}. Simplify that one"
        ) from None
    except (OSError, subprocess.CalledProcessError) as error:
        raise Error(f"could not run {sys.executable} to match the patterns") from error
    answers = map(json.loads, done.stdout.splitlines())
    return {
        pattern: answer if isinstance(answer, str) else {index: (start, end) for index, start, end in answer}
        for pattern, answer in zip(patterns, answers, strict=True)
    }
