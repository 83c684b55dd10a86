"""The manual's examples run, and its tables are current. Run as a script, this rewrites the rule reference."""

import doctest
import re
import shlex
import shutil
import tomllib

import click
import pytest

from schemacheck import limits
from schemacheck.allowlist.reading import parse_entries
from schemacheck.cli.main import cli
from schemacheck.config.keys import read_values
from schemacheck.reports.explanations import reference
from tests.support.examples import assert_prints
from tests.support.project import ROOT

PATHS = {path.name: path for path in [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]}
PAGES = {name: path.read_text() for name, path in PATHS.items()}
# The tutorial's examples build on each other, so it has a test of its own.
MANUAL = "\n".join(text for name, text in PAGES.items() if name != "tutorial.md")


def blocks(language, text=MANUAL):
    return re.findall(rf"(?s)```{language}\n(.*?)```", text)


def current_rules_page():
    return PAGES["rules.md"].partition("-->\n")[0] + "-->\n\n" + reference()


def test_the_rule_reference_is_current():
    assert PAGES["rules.md"] == current_rules_page(), "run `make docs`"


@pytest.mark.parametrize("session", blocks("console"), ids=lambda session: session[14:40])
def test_a_console_example_prints_what_it_shows(project, session):
    for folder in ("schemas", "examples"):
        shutil.copytree(ROOT / folder, folder)
    assert_prints(session, lambda command: project.run(command.removeprefix("schemacheck ")).out)


def test_the_library_examples(monkeypatch):
    monkeypatch.chdir(ROOT)
    failed, tried = doctest.testfile("docs/library.md", module_relative=False)
    assert not failed and tried > 10


def commands(group=cli):
    context = click.Context(group)
    for command in (group.get_command(context, name) for name in group.list_commands(context)):
        yield from commands(command) if isinstance(command, click.Group) else [command]


@pytest.mark.parametrize("line", re.findall(r"(?m)^[ -]*schemacheck (.*)", "".join(blocks("(?:sh|yaml)"))))
def test_every_other_command_line_is_valid(line):
    words = shlex.split(line, comments=True)
    name, *arguments = words[1:] if words[0] == "allow" else words
    command = next(command for command in commands() if command.name == name)
    assert command.make_context(name, arguments).args == []


@pytest.mark.parametrize("text", blocks("toml"), ids=lambda text: text[:20])
def test_a_toml_example_is_valid(text):
    assert parse_entries(text, "example") if "[[allow]]" in text else read_values(tomllib.loads(text), ROOT)


def test_every_option_is_documented():
    options = {option for command in commands() for parameter in command.params for option in parameter.opts}
    long_options = {option for option in options if option.startswith("--")}
    assert [option for option in long_options if not re.search(rf"`[^`\n]*{option}\b", MANUAL)] == []


def kinds_of_notice():
    """The first argument of each `Notice(...)` in the package. It must be a string, or a constant that holds one."""
    source = "".join(path.read_text() for path in (ROOT / "schemacheck").rglob("*.py"))
    constants = dict(re.findall(r'(?m)^([A-Z_]+) = "([\w-]+)"$', source))
    for argument in re.findall(r"\bNotice\(\s*(?:kind=)?([^,]+),", source):
        if argument.startswith('"'):
            yield argument.strip('"')
        else:
            yield constants[argument]


def test_the_table_of_notices():
    table = PAGES["commands.md"].partition("### Notices")[2].partition("\n## ")[0]
    assert sorted(re.findall(r"(?m)^\| `([\w-]+)` \|", table)) == sorted(set(kinds_of_notice()))


def test_the_table_of_limits():
    rows = re.findall(r"(?m)^\| (`[A-Z_`, ]+`) \| ([\d,]+) \|", PAGES["limits.md"])
    stated = {name: int(value.replace(",", "")) for names, value in rows for name in re.findall(r"\w+", names)}
    assert stated == {n: v for n, v in vars(limits).items() if n.isupper() and n not in ("MIB", "PROBLEMS_SHOWN")}


@pytest.mark.parametrize("page", PAGES)
def test_links(page):
    folder = PATHS[page].parent
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", PAGES[page])
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        assert (folder / target).exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", (folder / (target or page)).read_text())
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


if __name__ == "__main__":
    (ROOT / "docs/rules.md").write_text(current_rules_page())
