"""Torch's own verdicts, as `tests/with_torch/record_verdicts.py` stored them."""

import json

from tests.support.project import ROOT

TYPES_FILE = ROOT / "tests/schema/torch_subtypes.json"
EDITS_FILE = ROOT / "tests/rules/changes/torch_verdicts.json"


def taking(type_):
    return f"m::f({type_} x) -> ()"


def recorded(path):
    return json.loads(path.read_text())["rows"]
