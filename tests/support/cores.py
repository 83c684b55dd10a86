"""Lets a test decide how many cores are idle, whatever the machine has."""

import os
import sys

import pytest

from schemacheck.trees import second_process, sharing

needs_forks = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


def share_eagerly(monkeypatch, idle_cores):
    """Even the least work is shared. The list that this returns grows with each fork of this process."""
    tokens = second_process.Tokens(idle_cores)
    monkeypatch.setattr(second_process, "idle_cores", lambda: tokens)
    monkeypatch.setattr(sharing, "SECONDS_WORTH_SHARING", 0)
    fork, forks = os.fork, []
    monkeypatch.setattr(os, "fork", lambda: forks.append(1) or fork())
    return forks
