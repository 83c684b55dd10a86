"""Each format is read back by a parser or a schema that owes nothing to its writer, with hostile text in it."""

import json
import re
from importlib.resources import files
from urllib.parse import unquote

import jsonschema
import pytest
from junitparser import Failure, JUnitXml, Skipped
from markdown_it import MarkdownIt

import schemacheck
from schemacheck.config.settings import FORMATS
from tests.support.project import CHECK, cpp, entry

HOSTILE = "<img src=x> @octocat #12 [a](http://e.org) www.e.org ``` ` **b** | ]]> &amp; ##[error]x %0A \x1b[2J\u202e"
PATH = "src/we,ird: @<b>%.cpp"
REASON = json.dumps(f"{HOSTILE}\n::error::injected\n</details>\n# heading")
COMMAND = "check --against git:HEAD --today 2030-01-01"


@pytest.fixture
def hostile(project):
    default = HOSTILE.replace("\x1b", "\\033")
    old = cpp("gone() -> ()", f"f(str s='{default}') -> ()", "g(int k) -> ()", "ok() -> ()")
    new = cpp(f"f(str s='{default}!') -> ()", "g(int? k) -> ()")
    allowed = f'[[allow]]\nop = "m::ok"\nexpires = 2030-01-02\nreason = {REASON}\n'
    project.commit({PATH: old, "::error::x.cpp": "TORCH_LIBRARY_FRAGMENT(m, m) { m.def(make()); }"})
    return project.write({PATH: new, "schemacheck-allowlist/a.toml": allowed})


def rendered(project, format_, command=COMMAND):
    return project.run(f"{command} --format {format_}").out


def workflow_commands(log):
    """As the runner reads them: the properties end at the first `::`."""
    found = []
    for line in re.split("\r\n|\r|\n", log):
        if match := re.fullmatch(r"\s*::(\S+?)(?: (.*?))?::(.*)", line):
            properties = dict(pair.split("=", 1) for pair in (match[2] or "").split(",") if pair)
            found.append((match[1], {key: unquote(value) for key, value in properties.items()}, unquote(match[3])))
    return found


@pytest.mark.parametrize("format_", FORMATS)
def test_nothing_in_any_format_is_a_command_or_an_escape(hostile, format_):
    out = rendered(hostile, format_, f"{COMMAND} --verbose")
    assert "m::gone" in out and "##[" not in out
    assert all(character.isprintable() or character in "\n\t" for character in out)
    assert len(workflow_commands(out)) == (5 if format_ == "github" else 0)


def test_json_fits_its_schema_and_is_the_librarys_result(hostile):
    report = json.loads(rendered(hostile, "json"))
    schema = json.loads(files("schemacheck").joinpath("reports/report.schema.json").read_text())
    jsonschema.Draft202012Validator.check_schema(schema)
    jsonschema.validate(report, schema)
    assert report["findings"][0].keys() == schema["$defs"]["finding"]["properties"].keys()
    assert report["findings"][-1]["excused_by"].endswith(json.loads(REASON))
    result = schemacheck.check(".", against="git:HEAD")
    assert [finding.old for finding in result.findings] == [finding["old"] for finding in report["findings"]]


def test_github(hostile, monkeypatch):
    monkeypatch.chdir("src")
    commands = workflow_commands(rendered(hostile, "github"))
    assert [(level, properties) for level, properties, _ in commands] == [
        ("error", {"file": PATH, "line": "2", "title": "m::f: default-changed"}),
        ("error", {"file": PATH, "line": "2", "title": "m::gone: operator-removed"}),
        ("warning", {"file": PATH, "line": "3", "title": "m::g: forward-argument-changed"}),
        ("warning", {"file": "schemacheck-allowlist/a.toml", "line": "1", "title": "entry-expiring"}),
        ("notice", {"file": "schemacheck-allowlist/a.toml", "line": "1", "title": "entry-added"}),
    ]
    assert "%0A \\x1b[2J" in commands[0][2]


def test_github_keeps_within_its_limits_and_loses_no_name(project):
    names = [f"m::op{number}" for number in range(40)]
    project.sides("".join(f"{name}({'int k, ' * 700}int n) -> ()\n" for name in names), "m::x() -> ()")
    commands = workflow_commands(rendered(project, "github", CHECK))
    assert len(commands) == 10 and max(len(message) for _, _, message in commands) == 4096
    assert all(f"{name}:" in str(commands) for name in names)


def texts(required):
    return {"type": "object", "required": required, "additionalProperties": {"not": {"const": ""}}}


def nested(**properties):
    return {"type": "object", "required": list(properties), "properties": properties}


def test_sarif_has_what_github_requires(hostile):
    text = nested(text={"type": "string", "minLength": 1, "maxLength": 1024})
    number = {"type": "integer", "minimum": 1}
    region = nested(startLine=number, startColumn=number, endLine=number, endColumn=number)
    place = nested(physicalLocation=nested(artifactLocation=nested(uri={"pattern": "^[\\w%./-]+$"}), region=region))
    result = nested(
        message=text,
        level={"enum": ["note", "warning", "error"]},
        locations={"items": place, "minItems": 1},
        partialFingerprints=texts(["schemacheck/v1"]),
    )
    rule = nested(id={"minLength": 1}, shortDescription=text, fullDescription=text, help=text)
    run = nested(tool=nested(driver=nested(name={"minLength": 1}, rules={"items": rule})), results={"items": result})
    log = json.loads(rendered(hostile, "sarif"))
    jsonschema.validate(log, nested(**{"$schema": {}}, version={"const": "2.1.0"}, runs={"items": run}))
    results, rules = log["runs"][0]["results"], log["runs"][0]["tool"]["driver"]["rules"]
    assert [rules[r["ruleIndex"]]["id"] for r in results] == [r["ruleId"] for r in results]
    assert len(results) == 3 and not any("](" in r["message"]["text"] for r in results)
    assert unquote(results[0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]) == PATH


def test_gitlab_fingerprints_differ_and_survive_moved_lines(hostile):
    location = nested(path={"const": PATH}, lines=nested(begin={"type": "integer"}))
    severity = {"enum": ["info", "minor", "major", "critical", "blocker"]}
    item = nested(description={}, check_name={}, fingerprint={}, severity=severity, location=location)
    before = json.loads(rendered(hostile, "gitlab"))
    jsonschema.validate(before, {"type": "array", "items": item})
    after = json.loads(rendered(hostile.write({PATH: "\n\n" + hostile.read(PATH)}), "gitlab"))
    assert before != after
    assert len({x["fingerprint"] for x in before} & {x["fingerprint"] for x in after}) == 3


def test_junit(hostile):
    (suite,) = JUnitXml.fromstring(rendered(hostile, "junit").encode())
    cases = {case.name: case.result for case in suite}
    assert {name: list(map(type, results)) for name, results in cases.items()} == {
        "m::f": [Failure],
        "m::gone": [Failure],
        "m::ok": [Skipped],
        "m::g": [],
    }
    assert (suite.tests, suite.failures, suite.skipped) == (4, 2, 1)
    assert "<img src=x>" in cases["m::f"][0].text
    (clean,) = JUnitXml.fromstring(rendered(hostile.commit({}), "junit").encode())
    assert [case.is_passed for case in clean] == [True]


def assert_inert(markdown):
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown)
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} <= {"text", "code_inline", "strong_open", "strong_close"}
    assert not re.search(r"@|#\d|://|www\.", "".join(child.content for child in inline if child.type == "text"))
    html = "".join(token.content for token in tokens if token.type == "html_block")
    assert re.fullmatch(r"(<details>\n<summary>[\w ,;:.()]+</summary>\n</details>\n?)*", html)
    return tokens


def test_markdown(hostile):
    tokens = assert_inert(rendered(hostile, "markdown"))
    headings = [tokens[index + 1].content for index, token in enumerate(tokens) if token.type == "heading_open"]
    assert headings == ["schemacheck failed", "Breaks (2)", "For the reviewer (2)", "Warnings (1)"]
    assert (tokens[-1].info, tokens[-1].content[:21]) == ("sh", "schemacheck allow add")
    assert assert_inert(hostile.run("diff git:HEAD . --format markdown").out)


def test_markdown_is_cut_to_fit_and_says_so(project):
    project.sides("".join(f"m::op{number}(str s='\u4e00') -> ()\n" for number in range(3000)), "m::x() -> ()")
    out = rendered(
        project.write({"a.toml": entry("m::op1*", "permanent = true")}), "markdown", f"{CHECK} --allowlist a.toml"
    )
    assert 50_000 < len(out.encode()) < 65_536
    assert out.count("more were cut to fit") == 2 and assert_inert(out)[-1].info == "sh"


def test_pytorchs_closing_block_is_there_only_on_failure(project):
    out = rendered(project.sides("m::a(int k, int n) -> ()\nm::b() -> ()", "m::a() -> ()"), "pytorch", CHECK)
    marker = "\nThe PR is introducing backward incompatible changes to the operator library.\n"
    assert out.endswith(f"{marker}\nBroken ops: [\n\tm::a(int k, int n) -> ()\n\tm::b() -> ()\n]\n")
    assert "The PR" not in rendered(project, "pytorch", f"{CHECK} --only m::a --level argument-removed=warning")


def test_several_reports_are_written_when_the_gate_fails(project):
    project.sides("m::a() -> ()", "m::b() -> ()")
    assert project.run(f"{CHECK} --report json=out/r.json --report junit=out/r.xml").status == 1
    assert project.read("out/r.json") == rendered(project, "json", CHECK)
    assert project.read("out/r.xml") == rendered(project, "junit", CHECK)
    assert "would overwrite" in project.refusal(f"{CHECK} --report json=old.txt")
    assert "cannot write" in project.refusal(f"{CHECK} --report json=old.txt/r.json")


def test_text_marks_what_differs_and_not_what_is_respelt(project):
    project.sides(
        "m::a(Tensor($0! -> ) x, float e=1., int k=1) -> (Tensor)", "m::a(Tensor! x, float e=1, int? k=2) -> Tensor"
    )
    assert project.run(CHECK).out.splitlines()[:8] == [
        "m::a  new.txt:1",
        "  - m::a(Tensor! x, float e=1.0, int k=1) -> Tensor",
        "                                    ^^^^",
        "  + m::a(Tensor! x, float e=1.0, int? k=2) -> Tensor",
        "                                    ^^^^^",
        "  error[default-changed]: The default of `k` changed from `1` to `2`.",
        "    call: torch.ops.m.a.default(x)  # now runs with k=2",
        "    fix:  Restore the default, and have callers pass the new value.",
    ]


def test_text_folds_many_of_a_kind_and_repeats_no_forward_warning(project):
    many = "".join(f"m::op{number}() -> ()\n" for number in range(50))
    project.sides(f"{many}m::a(int j, int k=1) -> ()", "m::a(int? j, int k=2) -> ()")
    folded, whole = project.run(CHECK).out, project.run(f"{CHECK} --verbose").out
    assert folded.count("was removed") == 3 and "also in 47 more operators" in folded
    assert whole.count("was removed") == 50
    assert "default-changed" in folded and "forward" not in whole.replace("forwarding", "")
