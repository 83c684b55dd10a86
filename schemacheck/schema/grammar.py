"""Finds the text of the grammar, without loading Lark."""

from __future__ import annotations

from pathlib import Path


def read_grammar() -> str:
    """The wheel carries the grammar beside this file; a checkout has it in `grammar/`."""
    here = Path(__file__).parent
    packaged = here / "schema.lark"
    if packaged.exists():
        return packaged.read_text("utf-8")
    return (here.parent.parent / "grammar" / "schema.lark").read_text("utf-8")
