"""Builds small libraries, and puts what `lint` says about them into words that a table can hold."""

import textwrap


def library(*schemas, code=""):
    """Python that declares the schemas in the namespace `m`, from line 3 on."""
    lines = ["import torch", "lib = torch.library.Library('m', 'FRAGMENT')"]
    lines += [f"lib.define({schema!r})" for schema in schemas]
    return "\n".join([*lines, textwrap.dedent(code), ""])


def problems(project, files, options=""):
    if isinstance(files, str):
        files = {"ops.py": files}
    return project.write(files).report(f"lint {options}")["problems"]


def messages(project, files, options=""):
    return [problem["message"] for problem in problems(project, files, options)]


def verdicts(project, files, options=""):
    return [f"{problem['level']} {problem['rule']}" for problem in problems(project, files, options)]


def uses_checked(project, options=""):
    uses = project.report(f"lint {options}")["summary"]["uses"]
    return f"{uses['checked']} of {uses['found']}"
