"""Runs a program in each build that its flags allow, to learn what the reader should find in it."""

import itertools
from types import SimpleNamespace

from tests.readers.python.reading import read_files

FLAGS = ("torch.version.hip", "torch.version.cuda", "torch.version.xpu")
HEAD = """lib = torch.library.Library('m', 'DEF')
def one(name):
  lib.define(name + '() -> ()')
"""
BUILDS = [
    frozenset(itertools.compress(FLAGS, chosen)) for chosen in itertools.product((False, True), repeat=len(FLAGS))
]


def declared_by_running(code, build):
    """A build is the flags that are set in it. Torch is a stand-in, since no real one has them all."""
    schemas = set()
    library = SimpleNamespace(define=lambda schema: schemas.add(f"m::{schema}"))
    torch = SimpleNamespace(
        library=SimpleNamespace(Library=lambda namespace, kind: library),
        version=SimpleNamespace(**{flag.rpartition(".")[2]: flag in build for flag in FLAGS}),
    )
    exec(compile(HEAD + code, "ops.py", "exec", dont_inherit=True), {"torch": torch, "__name__": __name__})
    return schemas


def declared_in_any_build(code):
    return {text for build in BUILDS for text in declared_by_running(code, build)}


def read_program(code):
    return read_files({"ops.py": f"import torch\n{HEAD}{code}"})


def declared_by_reading(reading, build):
    return {found.text for found in reading.schemas if _holds(found.details.condition, build)}


def _holds(condition, build):
    if condition.operator == "test":
        return condition.text in build
    parts = [_holds(part, build) for part in condition.parts]
    if condition.operator == "not":
        return not parts[0]
    return all(parts) if condition.operator == "and" else any(parts)
