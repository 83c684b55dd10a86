"""The `torch:` source: the live registry, read by a child process."""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from schemacheck.errors import Error
from schemacheck.library.places import Origin
from schemacheck.library.side import BUILT, Side
from schemacheck.readers.snapshot import declare, printed_spelling

# `-c` puts the current folder on the path, where a checkout's `torch/` or `json.py` would be imported instead.
_PREAMBLE = "import sys; sys.path[:] = filter(None, sys.path)\n"


def read_registry(python: str | None, modules: Sequence[str], libraries: Sequence[str], side: Side) -> None:
    answer = _ask(python or sys.executable, modules, libraries)
    schemas = list(dict.fromkeys(answer["schemas"]))
    spelling = printed_spelling("\n".join(schemas))
    origin = Origin("torch:", None, spelling, has_tags=answer["tags"] is not None, in_order=True)
    tags = {name: frozenset(words) for name, words in (answer["tags"] or {}).items()}
    side.kinds.add(BUILT)
    side.add(declare([(0, schema) for schema in schemas], origin, tags))
    side.upgraders = (side.upgraders or set()) | set(answer["upgraders"])
    side.credits.append(f"the registry of PyTorch {answer['version']} (BSD-3-Clause, https://pytorch.org)")


def _ask(python: str, modules: Sequence[str], libraries: Sequence[str]) -> Any:
    probe = _PREAMBLE + Path(__file__).with_name("torch_probe.py").read_text("utf-8")
    # The answer travels in a file, so that nothing an import prints can be mistaken for it.
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as log:
        output = Path(folder, "registry.json")
        request = json.dumps({"modules": list(modules), "libraries": list(libraries), "output": str(output)})
        try:
            done = subprocess.run([python, "-c", probe, request], stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        except OSError as error:
            raise Error(f"torch: cannot run {python}: {error.strerror}. Name an interpreter with --python") from None
        if done.returncode or not output.exists():
            log.seek(0)
            last = log.read().decode("utf-8", "replace").strip().splitlines()[-3:]
            ending = f"torch: {python} ended with status {done.returncode} before it listed the operators"
            raise Error("\n  ".join([ending, *last]))
        answer = json.loads(output.read_text("utf-8"))
    if "error" in answer:
        hint = ". Name an interpreter that has it with --python" if "import torch:" in answer["error"] else ""
        raise Error(f"torch: {python} {answer['error']}{hint}")
    return answer
