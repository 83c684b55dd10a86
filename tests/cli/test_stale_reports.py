"""No report of an earlier run survives a run that could not check, and nothing else is lost."""

import subprocess

import pytest

from schemacheck.config.settings import FORMATS
from tests.support.project import CHECK, COMMAND

FAILURES = ["--against missing.txt", "--no-such-flag", "--level no-such-rule=off"]


@pytest.fixture
def passing(project):
    return project.sides("m::f() -> ()", "m::f() -> ()")


@pytest.mark.parametrize("failure", FAILURES)
@pytest.mark.parametrize("format_name", FORMATS)
def test_an_earlier_report_goes(passing, format_name, failure):
    command = f"{CHECK} --report {format_name}=report"
    assert passing.run(command).status == 0 and (passing.folder / "report").exists()
    passing.refusal(f"{command} {failure}")
    assert not (passing.folder / "report").exists()


def test_one_that_a_wrong_configuration_names_goes(passing):
    passing.write({"schemacheck.toml": "report = { junit = 'r.xml' }\n"}).run(CHECK)
    assert (passing.folder / "r.xml").exists()
    passing.write({"schemacheck.toml": "report = { junit = 'r.xml' }\nstrikt = true\n"}).refusal(CHECK)
    assert not (passing.folder / "r.xml").exists()


@pytest.mark.parametrize("failure", FAILURES)
def test_an_input_that_was_named_by_mistake_stays(passing, failure):
    passing.refusal(f"{CHECK} --report json=old.txt {failure}")
    assert passing.read("old.txt") == "m::f() -> ()"


def test_a_log_behind_stdout_is_added_to_and_never_removed(passing):
    log = passing.write({"log": "earlier step\n"}).folder / "log"
    for more in ([], ["--against", "missing.txt"], ["--no-such-flag"]):
        with open(log, "a") as stdout:
            subprocess.run([*COMMAND, *CHECK.split(), "--report", "json=/dev/stdout", *more], stdout=stdout)
    assert log.read_text().startswith('earlier step\n{\n  "format": 1')
    assert log.read_text().endswith("Passed: 1 operator checked against old.txt.\n")
