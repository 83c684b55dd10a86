"""Steers Python's collector. Syntax trees are many small objects, and walking them again and again doubles the time."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collected_on_request() -> Iterator[None]:
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            spare_what_exists()
            gc.enable()


def spare_what_exists() -> None:
    """Moves all objects to the oldest generation, without a walk. A program that has frozen its own is left alone."""
    if not gc.get_freeze_count():
        gc.freeze()
        gc.unfreeze()


def collect_what_is_new() -> None:
    gc.collect(0)
