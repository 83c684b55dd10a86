"""`FunctionSchema.parse` of PyTorch's code generator, with which wrappers take the name out of a schema."""

from __future__ import annotations

import re

from schemacheck.readers.python.interpreter.values import Class, Instance, Value, unknown

PARSE = "torchgen.model.FunctionSchema.parse"
# The generator takes the underscores off an in-place or a dunder name. Those are left unknown.
_NAME = re.compile(r"((?!__)\w*[^\W_])(?:\.(\w+))?\(")


def parsed(schema: Value) -> Value:
    """Of the result, only `.name.name.base` and `.name.overload_name` are known."""
    parts = _NAME.match(schema) if isinstance(schema, str) else None
    if parts is None:
        return unknown(PARSE, schema)
    base = Instance(Class("BaseOperatorName"), attributes={"base": parts[1]})
    name = Instance(Class("OperatorName"), attributes={"name": base, "overload_name": parts[2] or ""})
    return Instance(Class("FunctionSchema"), attributes={"name": name})
