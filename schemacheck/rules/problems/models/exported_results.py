"""Holds the results that an exported node expects to the returns of its schema.

A node with several results, or with one list, reads each by its index from whatever the operator returns.
"""

from __future__ import annotations

from collections.abc import Iterator

from schemacheck.library.uses.models import Node, NodeResult
from schemacheck.rules.problems.models.misfits import Misfit, differs, fails_to_load, fails_to_run, may_fail
from schemacheck.schema.printer import show_type
from schemacheck.schema.subtyping import erase, is_variable
from schemacheck.schema.values import LIST, TUPLE, Signature, Type
from schemacheck.wording import format_count

_NUMBERS = ("int", "float", "bool", "SymBool", "complex", "Scalar")


def result_misfits(node: Node, signature: Signature) -> Iterator[Misfit]:
    if signature.more_returns:
        return
    returns = [one.type for one in signature.returns]
    if len(returns) == 1 and returns[0].name == TUPLE:
        returns = list(returns[0].args)
    kinds = [result.kind for result in node.results]
    expects = f"expects {_describe(node)}, and the schema returns {_describe_returns(returns)}"
    cause = "results", tuple(kinds), len(returns)
    is_indexed = len(kinds) > 1 or kinds == [LIST]
    returns_one_tensor = [one.name for one in returns] == ["Tensor"]
    used = [index for index, result in enumerate(node.results) if result.is_used]

    if returns_one_tensor and kinds != ["Tensor"] and not node.has_name:
        # The loader gives the node the name of its one tensor, and then finds no such name, or finds it taken.
        yield fails_to_load(cause, expects)
    elif not used:
        return
    elif returns_one_tensor and is_indexed:
        yield differs(cause, f"{expects}, whose rows it takes for them")
    elif len(returns) == len(kinds):
        yield from _type_misfits(node.results, returns)
    elif not is_indexed or not _may_have_item(returns, used[-1]):
        yield fails_to_run(cause, expects)


def _may_have_item(returns: list[Type], index: int) -> bool:
    if len(returns) == 1:
        return returns[0].name not in _NUMBERS
    return index < len(returns)


def _type_misfits(results: tuple[NodeResult, ...], returns: list[Type]) -> Iterator[Misfit]:
    for index, (result, returned) in enumerate(zip(results, returns, strict=True)):
        type_ = erase(returned.required)
        if not result.is_used or result.kind not in ("Tensor", LIST) or is_variable(type_):
            continue
        if type_.name != result.kind and type_.name in ("Tensor", LIST, "str", *_NUMBERS):
            expected = "a list" if result.kind == LIST else "a tensor"
            clause = f"expects {expected} as a result, and the schema returns `{show_type(returned)}`"
            yield may_fail(("result type", index, type_), clause)


def _describe(node: Node) -> str:
    kinds = [result.kind for result in node.results]
    if kinds == [LIST]:
        return "a list of results"
    if kinds in ([], ["NoneType"]):
        return "no result"
    return format_count(len(kinds), "result")


def _describe_returns(returns: list[Type]) -> str:
    if not returns:
        return "nothing"
    if len(returns) == 1:
        return f"one `{show_type(returns[0])}`"
    return str(len(returns))
