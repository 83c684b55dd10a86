"""Schemas that torch infers from a C++ function. It names the arguments `_0`, `_1` and so on, and the returns too."""

from __future__ import annotations

from collections.abc import Sequence

import attrs

from schemacheck.schema.values import Argument, Signature


def is_numbered(item: Argument, index: int) -> bool:
    """Whether an argument or return has the name that torch makes up for its place."""
    return item.name == f"_{index}"


def is_inferred(signature: Signature) -> bool:
    """Whether the schema looks inferred. `torch::arg` can name a method's arguments, but never its return."""
    items = signature.returns or signature.arguments
    return all(is_numbered(item, index) for index, item in enumerate(items))


def with_parameter_names(signature: Signature, names: Sequence[str] | None) -> Signature:
    """The schema with its C++ parameters' names in place of `_0`, `_1` and so on. An unnamed one keeps its number."""
    if names is None or len(names) != len(signature.arguments):
        return signature
    arguments = list(signature.arguments)
    for index, name in enumerate(names):
        if name and is_numbered(arguments[index], index):
            arguments[index] = attrs.evolve(arguments[index], name=name)
    return attrs.evolve(signature, arguments=tuple(arguments))
