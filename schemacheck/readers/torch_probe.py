"""Runs in a child process and writes out the live registry. It needs torch 1.10 or later, and not schemacheck.

It is passed as text to `python -c`, and has to work on every Python that those releases support.
"""

import importlib.machinery
import importlib.util
import json
import os
import sys
from typing import Any


def describe(torch: Any) -> Any:
    core = torch._C
    schemas = core._jit_get_all_schemas() + core._jit_get_custom_class_schemas()
    # The earliest releases have neither tags nor upgraders.
    tags = None
    if hasattr(torch, "Tag"):
        tags = {name_of(schema): tags_of(core, schema) for schema in schemas if "::" in schema.name}
    upgraders = []
    if hasattr(core, "_get_operator_version_map"):
        for entries in core._get_operator_version_map().values():
            upgraders += [entry.old_schema for entry in entries]
    return {
        "version": str(torch.__version__),
        "schemas": [str(schema) for schema in schemas],
        "tags": tags,
        "upgraders": upgraders,
    }


def name_of(schema: Any) -> Any:
    if schema.overload_name:
        return schema.name + "." + schema.overload_name
    return schema.name


def tags_of(core: Any, schema: Any) -> Any:
    try:
        found = core._get_operation_overload(schema.name, schema.overload_name)
    except RuntimeError:
        return []
    if not isinstance(found, tuple):
        return []
    return [tag.name for tag in found[-1]]


def shadowed_packages(modules: Any) -> Any:
    """The packages that are installed, and of which the current folder has another copy."""
    shadowed = []
    for package in sorted({module.partition(".")[0] for module in modules} - set(sys.modules)):
        installed = importlib.util.find_spec(package)
        local = importlib.machinery.PathFinder.find_spec(package, [os.getcwd()])
        places = {os.path.realpath(spec.origin) for spec in (installed, local) if spec and spec.origin}
        if len(places) > 1:
            shadowed.append(package)
    return shadowed


class Answer:
    """What the parent is told. It is saved at each step, since a library can abort the process."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.step = ""

    def begin(self, step: str) -> None:
        self.step = step
        self.save({"unfinished": step})

    def save(self, content: Any) -> None:
        with open(self.path, "w") as file:
            json.dump(content, file)


def main() -> None:
    request = json.loads(sys.argv.pop())
    answer = Answer(request["output"])
    shadowed = []
    try:
        answer.begin("import torch")
        torch = importlib.import_module("torch")
        # Python itself knows this variable only from 3.11 on.
        if not os.environ.get("PYTHONSAFEPATH"):
            shadowed = shadowed_packages(request["modules"])
            sys.path.insert(0, os.getcwd())
        for library in request["libraries"]:
            answer.begin("load the library " + library)
            torch.ops.load_library(library)
        for module in request["modules"]:
            answer.begin("import " + module)
            importlib.import_module(module)
        answer.begin("list the operators")
        content = describe(torch)
    except ModuleNotFoundError as error:
        content = {"error": f"could not {answer.step}: '{error.name}' is not installed there"}
    except (Exception, SystemExit) as error:
        content = {"error": f"could not {answer.step}: {type(error).__name__}: {error}"}
    content["shadowed"] = shadowed
    answer.save(content)
    # An import may have left threads or exit handlers that would hang or crash.
    os._exit(0)


if __name__ == "__main__":
    main()
