"""The result as one JSON object. `report.schema.json` describes it."""

from __future__ import annotations

import json

import attrs

from schemacheck.reports.report import Report


def dumps(value: object) -> str:
    """ASCII only, and with nothing that a CI runner would take for a command."""
    return json.dumps(value, indent=2).replace("##", "#\\u0023") + "\n"


def render(report: Report) -> str:
    return dumps(attrs.asdict(report.result))
