"""Follows docs/tutorial.md from its first block to its last, with real git."""

import re

from tests.support.examples import assert_prints
from tests.support.project import ROOT


def test_the_tutorial(project):
    blocks = re.findall(r"(?s)```(\w+)\n(.*?)```", (ROOT / "docs/tutorial.md").read_text())
    assert {language for language, _ in blocks} == {"python", "diff", "console"}
    for language, text in blocks:
        first_line, *lines = text.splitlines()
        path = first_line.removeprefix("# ")
        if language == "python":
            project.write({path: text})
        elif language == "diff":
            old, new = (line[1:] for line in lines)
            assert old in project.read(path)
            project.write({path: project.read(path).replace(old, new)})
        else:
            assert_prints(text, lambda command: run(project, command))


def run(project, command):
    program, _, arguments = command.partition(" ")
    if program == "git":
        return project.git(arguments)
    done = project.run(arguments)
    assert done.status == int("Failed:" in done.out), done
    return done.out
