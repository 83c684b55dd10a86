"""Finds a format by its name."""

from __future__ import annotations

from importlib import import_module

from schemacheck.reports.report import Report


def render(format_name: str, report: Report) -> str:
    """Each format is the module of its name, imported only when it is asked for."""
    text: str = import_module(f"schemacheck.reports.formats.{format_name}").render(report)
    return text
