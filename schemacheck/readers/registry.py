"""The `torch:` source: the live registry, read by a child process."""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from schemacheck.errors import Error
from schemacheck.library.places import Origin
from schemacheck.library.side import BUILT, Side
from schemacheck.readers.reading import Reading, RegistryOptions, Request
from schemacheck.readers.snapshot import declare, printed_spelling

# `-c` puts the current folder on the path, where a checkout's `torch/` or `json.py` would be imported instead.
_PREAMBLE = "import sys; sys.path[:] = filter(None, sys.path)\n"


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
        return Reading(recorded=side)


def _ask_child(options: RegistryOptions) -> Any:
    """What `torch_probe.py` found."""
    python = options.python or sys.executable
    # The answer travels in a file, so that nothing an import prints can be mistaken for it.
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "registry.json")
        _run_probe(python, options, output)
        answer = json.loads(output.read_text("utf-8"))
    if "error" in answer:
        message = f"torch: {python} {answer['error']}"
        if "import torch:" in answer["error"]:
            message += ". Name an interpreter that has it with --python"
        raise Error(message)
    return answer


def _run_probe(python: str, options: RegistryOptions, output: Path) -> None:
    probe = _PREAMBLE + Path(__file__).with_name("torch_probe.py").read_text("utf-8")
    request = {"modules": list(options.modules), "libraries": list(options.libraries), "output": str(output)}
    command = [python, "-c", probe, json.dumps(request)]
    with tempfile.TemporaryFile() as log:
        try:
            status = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log).returncode
        except OSError as error:
            raise Error(f"torch: cannot run {python}: {error.strerror}. Name an interpreter with --python") from None
        if status != 0 or not output.exists():
            log.seek(0)
            printed = log.read().decode("utf-8", "replace").strip().splitlines()
            heading = f"torch: {python} ended with status {status} before it listed the operators"
            raise Error("\n  ".join([heading, *printed[-3:]]))
