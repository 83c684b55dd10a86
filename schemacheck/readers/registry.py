"""The `torch:` source: the live registry, read by a child process."""

from __future__ import annotations

import json
import re
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct

from schemacheck.errors import Error
from schemacheck.library.notices import Notice
from schemacheck.library.places import Origin
from schemacheck.library.side import BUILT, Side
from schemacheck.readers.reading import Reading, RegistryOptions, Request
from schemacheck.readers.snapshot import declare, printed_spelling

# `-c` puts the current folder on the path, where a checkout's `torch/` or `json.py` would be imported instead.
_PREAMBLE = "import sys; sys.path[:] = filter(None, sys.path)\n"
# How libstdc++ and libc++ report an exception that nothing caught, and where torch's stack frames start.
_UNCAUGHT = re.compile(r"what\(\):|terminating (?:due to|with) uncaught exception")
_STACK = re.compile(r"(?m)^\s*(?:Exception raised from |frame #|C\+\+ CapturedTraceback|Fatal Python error)")
_MOST_LINES = 20


class RegistryReader:
    def read(self, request: Request) -> Reading:
        answer = _ask_child(request.registry)
        schemas = list(dict.fromkeys(answer["schemas"]))
        spelling = printed_spelling("\n".join(schemas))
        origin = Origin("torch:", None, spelling, has_tags=answer["tags"] is not None, in_order=True)
        tags = {name: frozenset(words) for name, words in (answer["tags"] or {}).items()}

        side = Side("torch:", kinds={BUILT}, upgraders=set(answer["upgraders"]))
        side.add(declare([(0, schema) for schema in schemas], origin, tags))
        side.credits.append(f"the registry of PyTorch {answer['version']} (BSD-3-Clause, https://pytorch.org)")
        for package in answer["shadowed"]:
            side.notices.append(Notice("import-shadowed", _shadowing(package), level="warning"))
        return Reading(recorded=side)


def _ask_child(options: RegistryOptions) -> Any:
    """What `torch_probe.py` found."""
    python = options.python or sys.executable
    # The answer travels in a file, so that nothing an import prints can be mistaken for it.
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "registry.json")
        child = _run_probe(python, options, output)
        answer = {"unfinished": "start"}
        with suppress(FileNotFoundError, ValueError):
            answer = json.loads(output.read_text("utf-8"))
    if "unfinished" in answer:
        heading = f"torch: {python} {_how_it_ended(child.status)} when it tried to {answer['unfinished']}"
        raise Error("\n  ".join([heading, *_cause_in(child.printed)]))
    if "error" in answer:
        message = f"torch: {python} {answer['error']}"
        if "import torch:" in answer["error"]:
            message += ". Name an interpreter that has it with --python"
        raise Error("\n  ".join([message, *map(_shadowing, answer["shadowed"])]))
    return answer


class _Child(Struct, frozen=True):
    status: int
    printed: str


def _run_probe(python: str, options: RegistryOptions, output: Path) -> _Child:
    probe = _PREAMBLE + Path(__file__).with_name("torch_probe.py").read_text("utf-8")
    request = {"modules": list(options.modules), "libraries": list(options.libraries), "output": str(output)}
    command = [python, "-c", probe, json.dumps(request)]
    # With a pipe, we would wait for any process that an import has started.
    with tempfile.TemporaryFile() as log:
        try:
            status = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log).returncode
        except OSError as error:
            raise Error(f"torch: cannot run {python}: {error.strerror}. Name an interpreter with --python") from None
        log.seek(0)
        return _Child(status, log.read().decode("utf-8", "replace"))


def _how_it_ended(status: int) -> str:
    with suppress(ValueError):
        return f"ended with {signal.Signals(-status).name}"
    return f"ended with status {status}"


def _cause_in(printed: str) -> list[str]:
    """The message of the C++ exception that ended the process, less its stack. With none, the last lines."""
    if exception := _UNCAUGHT.search(printed):
        message = _STACK.split(printed[exception.start() :], maxsplit=1)[0]
        return [line.strip() for line in message.splitlines() if line.strip()][:_MOST_LINES]
    return printed.strip().splitlines()[-3:]


def _shadowing(package: str) -> str:
    return (
        f"{package} was imported from the current folder, which hides the installed copy and may not be built. "
        "To import the installed one, set PYTHONSAFEPATH=1."
    )
