"""The `torch:` source, and the drop-in for PyTorch's script, on the live registry."""

import sys

import pytest
import torch

from tests.support.project import ROOT, entry

SAVED = (ROOT / "schemas/torch-2.13.0.txt").read_text()
DUMP = "".join(f"{line}\n" for line in SAVED.splitlines() if line[0] != "#")
DROP_IN = "check --existing-schemas nightly.txt"
NOISY = """
import os, torch
print("noisy::fake() -> ()")
os.write(1, b"{\\xff")
library = torch.library.Library("noisy", "DEF")
library.define("real(Tensor! x) -> ()", tags=[torch.Tag.core])
"""


def test_the_stored_snapshot_is_what_the_registry_gives(project):
    def without_credit(text):
        return [line for line in text.splitlines() if not line.startswith("# credit")]

    assert without_credit(project.run("snapshot torch:").out) == without_credit(SAVED)
    assert SAVED.count("# upgrader: ") == 18 and SAVED.count(" core") == 193


def test_imports_may_print_and_the_current_folder_shadows_nothing(project):
    project.write({"noisy.py": NOISY, "torch/__init__.py": "raise SystemExit(9)", "json.py": "raise SystemExit(9)"})
    lines = project.run("snapshot torch: --import noisy --only noisy::*").out.splitlines()
    assert [line for line in lines if "noisy" in line] == [
        "noisy::real(Tensor($0! -> ) x) -> ()",
        "# tags: noisy::real core",
    ]


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        ("--import absent", "could not import absent: 'absent' is not installed there"),
        ("--import crash", "ended with status 7 when it tried to import crash"),
        ("--load-library absent.so", "could not load the library absent.so"),
        ("--python ./bare", "could not import torch"),
    ],
)
def test_a_child_that_fails_is_explained(project, flags, says):
    project.write({"crash.py": "import os; os._exit(7)", "bare": f'#!/bin/sh\nexec {sys.executable} -S "$@"'})
    (project.folder / "bare").chmod(0o755)
    assert says in project.refusal(f"snapshot torch: {flags}")


def test_a_library_that_aborts_is_explained_in_torchs_words(project):
    # As libstdc++ prints it when a TORCH_LIBRARY block throws.
    printed = (
        "terminate called after throwing an instance of 'c10::Error'\n"
        "  what():  Tried to register an operator twice.\nDuplicate registration: ops.cpp:3\n"
        "Exception raised from registerDef at Dispatcher.cpp:253 (most recent call first):\n"
    ) + "frame #0: c10::Error::Error\n" * 40
    project.write({"aborts.py": f"import os\nos.write(2, {printed.encode()})\nos.abort()"})
    assert project.refusal("snapshot torch: --import aborts").endswith(
        "ended with SIGABRT when it tried to import aborts\n"
        "  what():  Tried to register an operator twice.\n  Duplicate registration: ops.cpp:3\n"
    )


def test_a_checkout_that_hides_the_installed_library(project, monkeypatch):
    project.write({"site/noisy/__init__.py": NOISY, "noisy/__init__.py": ""})
    monkeypatch.setenv("PYTHONPATH", str(project.folder / "site"))
    command = "snapshot torch: --import noisy --only noisy::* --allow-empty"
    assert "warning: noisy was imported from the current folder" in project.run(command).err
    monkeypatch.setenv("PYTHONSAFEPATH", "1")
    run = project.run(command)
    assert "noisy::real" in run.out and run.err == ""


def test_pytorch_reads_every_plain_line(project):
    lines = project.run("snapshot torch: --plain").out.splitlines()
    assert [str(torch._C.parse_schema(line)).count(",") for line in lines] == [line.count(",") for line in lines]
    assert len(lines) == len(DUMP.splitlines())


def test_the_drop_in_passes_an_unchanged_build_in_one_line(project):
    run = project.write({"nightly.txt": DUMP}).run(DROP_IN)
    assert (run.status, run.out) == (0, "Passed: 4,436 operators checked against nightly.txt.\n")


def test_the_drop_in_with_tags_upgraders_and_a_class_that_is_gone(project):
    old = {
        "aten::gelu.out": "aten::gelu.out(Tensor self, *, Tensor(a!) out) -> Tensor",  # has an upgrader
        "aten::gelu": "aten::gelu(Tensor self) -> Tensor",  # compatible
        "aten::relu": "aten::relu(Tensor input) -> Tensor",  # core
        "aten::mish": "aten::mish(Tensor input) -> Tensor",
        "gone.Pack::run": "run(__torch__.torch.classes.gone.Pack _0) -> ()",
    }
    project.write(
        {
            "nightly.txt": "\n".join(old.values()),
            "a.toml": entry("aten::*ish", "permanent = true") + entry("aten::relu", "permanent = true"),
        }
    )
    assert project.statuses(f"{DROP_IN} --allowlist a.toml") == {
        "aten::gelu.out": "upgraded",
        "aten::mish": "allowed",
        "aten::relu": "open",
        "gone.Pack::run": "open",
    }
    run = project.run(f"{DROP_IN} --allowlist a.toml")
    assert run.status == 1 and "aten::relu is protected" in run.out
    assert run.out.endswith(f"Broken ops: [\n\t{old['aten::relu']}\n\t{old['gone.Pack::run']}\n]\n")
