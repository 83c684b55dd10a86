import datetime
import inspect

import pytest

import schemacheck
from tests.support.project import entry


def test_the_public_surface():
    """Each of these is promised for good, so one that goes or changes here is a break of our own."""
    assert schemacheck.__all__ == [
        *("Comparison", "Error", "Finding", "Result", "SchemaError", "Signature", "__version__"),
        *("check", "compare", "lint", "parse"),
    ]
    assert all(hasattr(schemacheck, name) for name in schemacheck.__all__)
    assert list(inspect.signature(schemacheck.compare).parameters) == ["old", "new", "profile"]
    assert issubclass(schemacheck.SchemaError, schemacheck.Error)


def test_check_reads_no_configuration_and_prints_nothing(project, capsys):
    project.sides("m::a() -> ()\nm::b() -> ()", "m::a() -> ()")
    project.write(
        {"schemacheck.toml": "ignore = ['m::b']", "schemacheck-allowlist/a.toml": entry("*", "expires = 2030-01-01")}
    )
    result = schemacheck.check([project.folder / "new.txt"], against=["old.txt"])
    assert (result.passed, result.summary.broken, result.findings[0].location.line) == (False, 1, 2)
    options = {"allowlist": "schemacheck-allowlist", "today": datetime.date(2030, 1, 1)}
    assert schemacheck.check("new.txt", "old.txt", **options).passed
    with pytest.raises(schemacheck.Error, match="no operator"):
        schemacheck.check("new.txt", "old.txt", only="n::*")
    assert capsys.readouterr() == ("", "")
