"""Holds the console examples of the docs to what their commands print."""

import doctest
import re


def assert_prints(session, run):
    """`run` gives the output of a command line. In an example, `...` stands for any text."""
    steps = re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", session)
    assert steps
    for command, shown in steps:
        printed = run(command)
        assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), f"$ {command}\n{printed}"
