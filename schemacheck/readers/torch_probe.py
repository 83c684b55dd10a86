"""Runs in a child process and writes out the live registry. It needs torch 1.10 or later, and not schemacheck.

It is passed as text to `python -c`, and has to work on every Python that those releases support.
"""

import importlib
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


def main() -> None:
    request = json.loads(sys.argv.pop())
    step = "import torch"
    try:
        torch = importlib.import_module("torch")
        sys.path.insert(0, os.getcwd())
        for library in request["libraries"]:
            step = "load the library " + library
            torch.ops.load_library(library)
        for module in request["modules"]:
            step = "import " + module
            importlib.import_module(module)
        step = "list the operators"
        answer = describe(torch)
    except ModuleNotFoundError as error:
        answer = {"error": f"could not {step}: '{error.name}' is not installed there"}
    except (Exception, SystemExit) as error:
        answer = {"error": f"could not {step}: {type(error).__name__}: {error}"}
    with open(request["output"], "w") as file:
        json.dump(answer, file)
    # An import may have left threads or exit handlers that would hang or crash.
    os._exit(0)


if __name__ == "__main__":
    main()
