"""Why torch certainly raises for a declaration in Python. Where it may or may not, nothing is said."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection

from schemacheck.readers.python.interpreter.machine import Machine
from schemacheck.readers.python.interpreter.values import Container, Function, Imported, Instance, Unknown, Value
from schemacheck.readers.python.printing import as_code
from schemacheck.readers.python.torch_api import names as torch_names
from schemacheck.readers.python.torch_api.declarations import hints

_PARAMETER_TYPES = {
    *(f"{kind}{suffix}" for kind in ("SymInt", "float", "bool") for suffix in ("", "?", "[]", "[]?")),
    *(f"{kind}{suffix}" for kind in ("str", "ScalarType", "Device") for suffix in ("", "?")),
    *("Tensor", "Tensor?", "Tensor[]", "Tensor?[]", "Scalar", "Scalar?", "Scalar[]"),
}
_RETURN_TYPES = {"Tensor", "Tensor[]", "SymInt", "float", "bool", "Scalar"}
# No parameter and no result can have one of these, with or without brackets after it.
_NEVER_TYPES = {
    *(f"builtins.{name}" for name in ("dict", "set", "frozenset", "bytes", "complex", "object")),
    *(f"typing.{name}" for name in ("Any", "Dict", "Set", "Callable", "Literal", "Iterable", "Mapping")),
    *(f"torch.{name}" for name in ("Size", "layout", "memory_format", "SymInt", "LongTensor", "FloatTensor")),
}
# A parameter may be one of these, and a result may not.
_SEQUENCES = ("typing.Sequence", "collections.abc.Sequence")
# These need the type of their members.
_NEVER_BARE = {"builtins.list", "builtins.tuple", "typing.List", "typing.Sequence"}
_NAMESPACE = re.compile(r"\s*(\w+)::")
_KEYWORD_ONLY_TENSOR = re.compile(r"""[(,]\s*\*\s*(?:,[^"'>]*)?,\s*Tensor\b""")


def refusal_by_library(library: Value, schema: Value) -> str | None:
    """Why `library.define(schema)` raises."""
    if not isinstance(library, Instance):
        return None
    if library.attributes.get("kind") == torch_names.IMPL_KIND:
        return 'a `Library` of the kind "IMPL" cannot define operators'
    namespace = library.attributes.get("ns")
    written = _NAMESPACE.match(schema) if isinstance(schema, str) else None
    if written and isinstance(namespace, str) and written[1] != namespace:
        return f"its namespace is `{written[1]}`, and that of its `Library` is `{namespace}`"
    return None


def has_keyword_only_tensor(schema: Value) -> bool:
    return isinstance(schema, str) and bool(_KEYWORD_ONLY_TENSOR.search(schema))


def refusal(machine: Machine, function: Function, mutated: Collection[Value]) -> str | None:
    """Why `infer_schema` raises. `mutated` are the names in `mutates_args`."""
    signature = function.node.args
    if signature.posonlyargs or signature.vararg or signature.kwarg:
        return "`infer_schema` takes no positional-only parameters, `*args` or `**kwargs`"
    for parameter in function.parameters:
        if reason := _refusal_of_parameter(machine, function, parameter, parameter.arg in mutated):
            return reason
    strays = set(mutated) - {parameter.arg for parameter in function.parameters}
    if strays:
        return f"`mutates_args` names `{min(map(str, strays))}`, which is no parameter"
    return _refusal_of_result(machine, function)


def _refusal_of_parameter(machine: Machine, function: Function, parameter: ast.arg, is_mutated: bool) -> str | None:
    name = parameter.arg
    if parameter.annotation is None:
        return f"`infer_schema` needs an annotation for `{name}`"
    annotation = machine.evaluate(function.scope, parameter.annotation)
    kind = hints.return_type(machine, function.scope, annotation)
    if _is_refused(machine, annotation, kind, _PARAMETER_TYPES):
        return f"`infer_schema` does not take the type `{as_code(parameter.annotation)}` of `{name}`"
    if is_mutated and kind is not None and not kind.startswith("Tensor"):
        return f"`mutates_args` names `{name}`, which holds no tensor"
    if isinstance(machine.force(function.defaults.get(name)), Container):
        return f"`infer_schema` takes no list, tuple or dict as the default of `{name}`"
    return None


def _refusal_of_result(machine: Machine, function: Function) -> str | None:
    node = function.return_annotation
    if node is None:
        return "`infer_schema` needs an annotation for the result"
    annotation = machine.evaluate(function.scope, node)
    kind = hints.return_type(machine, function.scope, annotation)
    kinds = [kind] if kind is None else kind.strip("()").split(", ")
    is_sequence = _is_one_of(_origin(machine, annotation), _SEQUENCES)
    if is_sequence or any(_is_refused(machine, annotation, one, {"", *_RETURN_TYPES}) for one in kinds):
        return f"`infer_schema` does not take the return type `{as_code(node)}`"
    return None


def _is_refused(machine: Machine, annotation: Value, kind: str | None, accepted: Collection[str]) -> bool:
    """`kind` is the annotation's schema type, if it has one."""
    if kind is not None:
        # A dotted name is an opaque type, and each release has more of those.
        return kind not in accepted and "." not in kind
    origin = _origin(machine, annotation)
    if origin is None:
        return _is_one_of(machine.force(annotation), _NEVER_TYPES | _NEVER_BARE)
    return _is_one_of(origin, _NEVER_TYPES) or (accepted is _PARAMETER_TYPES and _is_one_of(origin, hints.TUPLES))


def _origin(machine: Machine, annotation: Value) -> Value:
    """`List` for `List[int]`, and None for what has no brackets."""
    annotation = machine.force(annotation)
    return annotation.parts[0] if isinstance(annotation, Unknown) and annotation.operation == "[]" else None


def _is_one_of(value: Value, names: Collection[str]) -> bool:
    return isinstance(value, Imported) and value.dotted in names
