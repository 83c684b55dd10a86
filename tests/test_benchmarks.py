"""The benchmarks measure what they say."""

import itertools
import sys
from importlib import import_module
from pathlib import Path


def test_a_peak_of_memory_that_only_one_look_shows_does_not_count(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent.parent / "benchmarks")
    timing = import_module("timing")
    gibibyte = 1024 * 1024
    looks = itertools.chain([150 * gibibyte], itertools.repeat(100 * gibibyte))
    monkeypatch.setattr(timing, "_kibibytes_with_children", lambda pid: next(looks))
    command = timing.Command([sys.executable, "-c", "import time; time.sleep(0.2)"])
    assert timing._mebibytes(command) == 100 * 1024
