"""A problem has a place in every format."""

import json
from importlib.resources import files

import jsonschema
import pytest
from junitparser import Failure, JUnitXml

from schemacheck.config.settings import FORMATS
from tests.reports.test_formats import HOSTILE, assert_inert, rendered, workflow_commands
from tests.support.project import cpp

KERNEL = "import torch\n\n@torch.library.register_fake('m::f')\ndef fake(x):\n    return x\n"


@pytest.fixture
def left_behind(project):
    project.commit({"ops.cpp": cpp("f(Tensor x) -> Tensor"), "api.py": KERNEL})
    return project.write({"ops.cpp": cpp("f(Tensor x, bool fast=False) -> Tensor")})


@pytest.mark.parametrize("command", ["lint", "check --against git:HEAD"])
@pytest.mark.parametrize("format_name", FORMATS)
def test_each_format_names_the_rule_the_place_and_the_fix(left_behind, command, format_name):
    run = left_behind.run(f"{command} --format {format_name}")
    assert run.status == 1
    assert all(text in run.out for text in ("kernel-mismatch", "m::f", "api.py", "fast=False"))


@pytest.mark.parametrize("format_name", FORMATS)
def test_hostile_text_in_a_call_stays_text(left_behind, format_name):
    left_behind.write({"::error::a.py": f"import torch\ntorch.ops.m.f({HOSTILE!r}, 1, 2)\n"})
    out = rendered(left_behind, format_name, "lint --verbose")
    assert "##[" not in out and all(character.isprintable() or character in "\n\t" for character in out)
    assert len(workflow_commands(out)) == (2 if format_name == "github" else 0)
    if format_name == "markdown":
        assert_inert(out)


def test_text_shows_the_use_and_the_declaration_each_with_its_place(left_behind):
    lines = left_behind.run("lint").out.splitlines()
    assert lines[0] == "m::f  api.py:4"
    assert "    use:    def fake(x)" in lines
    assert "    schema: m::f(Tensor x, bool fast=False) -> Tensor" in lines
    assert "            declared at ops.cpp:2" in lines


def test_json_fits_its_schema(left_behind):
    report = left_behind.report("lint")
    schema = json.loads(files("schemacheck").joinpath("reports/report.schema.json").read_text())
    jsonschema.validate(report, schema)
    assert report.keys() == schema["properties"].keys()
    assert report["problems"][0].keys() == schema["$defs"]["problem"]["properties"].keys()


def test_junit_fails_the_operators_case(left_behind):
    (suite,) = JUnitXml.fromstring(rendered(left_behind, "junit", "lint").encode())
    assert [(case.name, list(map(type, case.result))) for case in suite] == [("m::f", [Failure])]


def test_sarif_ends_its_region_with_the_line(left_behind):
    (result,) = json.loads(rendered(left_behind, "sarif", "lint"))["runs"][0]["results"]
    region = result["locations"][0]["physicalLocation"]["region"]
    assert region == {"startLine": 4, "startColumn": 1, "endLine": 4, "endColumn": len("def fake(x):") + 1}
    assert "primaryLocationLineHash" not in result["partialFingerprints"]


def test_sarif_doubles_its_braces(project):
    project.sides('m::f(str s="{0}") -> ()', 'm::f(str s="") -> ()')
    (result,) = json.loads(rendered(project, "sarif", "check new.txt --against old.txt"))["runs"][0]["results"]
    assert 'Old: m::f(str s="{0}") -> ()' in result["message"]["text"].format()


def test_a_second_declaration_is_not_called_a_use(project):
    out = project.write({"a.cpp": cpp("g(int a) -> int"), "b.cpp": cpp("g(int b) -> int")}).run("lint").out
    assert "    here:   m::g(int b) -> int\n    schema: m::g(int a) -> int\n" in out
