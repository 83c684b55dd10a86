"""Follows the values in the body of one TorchScript function, and notes each call to an operator."""

from __future__ import annotations

import ast

import attrs

from schemacheck import limits
from schemacheck.library.uses.models import (
    CallValue,
    EitherValue,
    ItemValue,
    ScriptValue,
    SequenceValue,
    TypedValue,
    ValueId,
)
from schemacheck.readers.models.archive import Allowance, require_shallow
from schemacheck.readers.models.script_text import dotted_name, real_name
from schemacheck.readers.models.script_types import SAVED_CODE, DeclaredTypes, read_type
from schemacheck.readers.models.tally import shortened
from schemacheck.schema.subtyping import NONE
from schemacheck.schema.values import CLASS_PREFIX, LIST, TUPLE, Type

# Each gives its result the type that is its first argument.
_CASTS = ("annotate", "unchecked_cast", "uninitialized")
_CONVERSIONS = ("int", "float", "bool", "str")


class ValueTable:
    """The distinct values of one archive. Like layers make like values, so the table stays small."""

    def __init__(self) -> None:
        self.values: list[ScriptValue] = []
        self._ids: dict[ScriptValue, ValueId] = {}
        self._allowance = Allowance(limits.MODEL_CODE_VALUES, "distinct values in its code")

    def id_of(self, value: ScriptValue) -> ValueId:
        found = self._ids.get(value)
        if found is None:
            self._allowance.spend()
            found = self._ids[value] = len(self.values)
            self.values.append(value)
        return found


@attrs.define
class CallSite:
    """One call to an operator. What the code does with its result is filled in as the function goes on."""

    op: str
    call: ValueId
    is_used: bool = False
    unpacked: int | None = None
    returned_as: Type | None = None


@attrs.frozen
class Result:
    """What an expression gives."""

    id: ValueId
    # The call whose result this is, directly or through a variable.
    site: CallSite | None = None
    # The saved function or class that this names, as in `_0 = __torch__.torch.nn.functional.relu`.
    saved_name: str | None = None


def _used(result: Result) -> Result:
    if result.site is not None:
        result.site.is_used = True
    return result


class FunctionBody:
    """Is given a function's statements in order. Branches are not told apart: the loader compiles them all."""

    def __init__(self, table: ValueTable, declared: DeclaredTypes, calls: Allowance) -> None:
        self.sites: list[CallSite] = []
        self._table = table
        self._declared = declared
        self._calls = calls
        self._variables: dict[str, Result] = {}
        self._return_type: Type | None = None
        self._has_heading = False

    def add(self, node: ast.stmt) -> None:
        match node:
            case ast.FunctionDef():
                self._enter(node)
            case ast.Assign(targets=targets, value=value):
                result = self._result_of(value)
                for target in targets:
                    self._assign(target, result)
            case ast.AnnAssign(target=target, annotation=annotation, value=ast.expr() as value):
                self._evaluate(value)
                self._assign(target, self._typed(read_type(annotation)))
            case ast.Return(value=ast.expr() as value):
                site = self._evaluate(value).site
                if site is not None:
                    site.returned_as = self._return_type
            case ast.Expr(value=value):
                self._result_of(value)
            case ast.For(target=target, iter=iterable):
                self._evaluate(iterable)
                counts = isinstance(iterable, ast.Call) and dotted_name(iterable.func) == "range"
                self._assign(target, self._typed(Type("int") if counts else None))
            case _:
                self._evaluate_parts(node, depth=0)

    def _enter(self, function: ast.FunctionDef) -> None:
        self._return_type = read_type(function.returns)
        if self._has_heading:
            # After a nested function, as `fork` makes, we cannot tell whose `return` is whose.
            self._return_type = None
        self._has_heading = True
        for parameter in [*function.args.args, *function.args.kwonlyargs]:
            self._variables[parameter.arg] = self._typed(read_type(parameter.annotation))

    def _assign(self, target: ast.expr, result: Result, depth: int = 0) -> None:
        require_shallow(depth)
        if isinstance(target, ast.Name):
            earlier = self._variables.get(target.id)
            if earlier is not None and earlier.id != result.id:
                result = Result(self._table.id_of(EitherValue(_used(earlier).id, _used(result).id)))
            self._variables[target.id] = result
        elif isinstance(target, ast.Tuple):
            if result.site is not None:
                result.site.unpacked = len(target.elts)
            for index, item in enumerate(target.elts):
                self._assign(item, Result(self._table.id_of(ItemValue(result.id, index))), depth + 1)
        else:
            _used(result)
            self._evaluate_parts(target, depth)

    def _typed(self, type_: Type | None) -> Result:
        return Result(self._table.id_of(TypedValue(type_)))

    def _type_of(self, result: Result) -> Type | None:
        """The type that the text itself shows."""
        value = self._table.values[result.id]
        return value.type if isinstance(value, TypedValue) else None

    def _evaluate(self, node: ast.expr, depth: int = 0) -> Result:
        """The result of an expression whose value goes on to something else."""
        return _used(self._result_of(node, depth))

    def _result_of(self, node: ast.expr, depth: int = 0) -> Result:
        require_shallow(depth)
        match node:
            case ast.Name(id=name) if name in self._variables:
                return self._variables[name]
            case ast.Name(id="inf" | "nan"):
                return self._typed(Type("float"))
            case ast.Constant(value=None):
                return self._typed(NONE)
            case ast.Constant(value=bool() | int() | float() | complex() | str() as constant):
                return self._typed(Type(type(constant).__name__))
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant() | ast.Name(id="inf" | "nan") as number):
                return self._evaluate(number, depth + 1)
            case ast.List(elts=items):
                # Only the distinct types of a list's items matter.
                return self._sequence(LIST, sorted({self._evaluate(item, depth + 1).id for item in items}))
            case ast.Tuple(elts=items):
                return self._sequence(TUPLE, [self._evaluate(item, depth + 1).id for item in items])
            case ast.Attribute():
                return self._attribute(node, depth)
            case ast.Subscript():
                return self._item(node, depth)
            case ast.Call():
                return self._call(node, depth)
        self._evaluate_parts(node, depth)
        return self._typed(None)

    def _evaluate_parts(self, node: ast.AST, depth: int) -> None:
        """Find the calls inside something that we do not otherwise follow."""
        require_shallow(depth)
        for part in ast.iter_child_nodes(node):
            if isinstance(part, ast.expr):
                self._evaluate(part, depth + 1)
            else:
                self._evaluate_parts(part, depth + 1)

    def _sequence(self, kind: str, items: list[ValueId]) -> Result:
        return Result(self._table.id_of(SequenceValue(kind, tuple(items))))

    def _attribute(self, node: ast.Attribute, depth: int) -> Result:
        name = dotted_name(node) or ""
        if name.startswith(SAVED_CODE):
            return Result(self._typed(None).id, saved_name=name)
        return self._attribute_of(self._evaluate(node.value, depth + 1), real_name(node.attr))

    def _attribute_of(self, owner: Result, name: str) -> Result:
        type_ = self._type_of(owner)
        if type_ is None:
            return self._typed(None)
        return self._typed(self._declared.attributes.get(f"{type_.name}.{name}"))

    def _item(self, node: ast.Subscript, depth: int) -> Result:
        container = self._evaluate(node.value, depth + 1)
        self._evaluate(node.slice, depth + 1)
        match node.slice:
            case ast.Slice():
                return self._typed(None)
            case ast.Constant(value=int(index)):
                return Result(self._table.id_of(ItemValue(container.id, index)))
        return Result(self._table.id_of(ItemValue(container.id, None)))

    def _call(self, node: ast.Call, depth: int) -> Result:
        callee = dotted_name(node.func) or ""
        arguments = [self._evaluate(argument, depth + 1) for argument in node.args]
        keywords = {real_name(one.arg or ""): self._evaluate(one.value, depth + 1) for one in node.keywords}
        if op := self._operator_named(callee):
            return self._operator_call(op, arguments, keywords)
        if callee in _CASTS and node.args:
            return self._typed(read_type(node.args[0]))
        if callee in _CONVERSIONS:
            return self._typed(Type(callee))
        match node:
            case ast.Call(func=ast.Name(id="getattr"), args=[_, ast.Constant(value=str(name))]):
                return self._attribute_of(arguments[0], name)
            case ast.Call(func=ast.Attribute(value=owner, attr=method)) if not callee.startswith(SAVED_CODE):
                return self._method_call(self._evaluate(owner, depth + 1), real_name(method), arguments, keywords)
        if callee.startswith(SAVED_CODE) and callee.endswith(".__new__"):
            return self._typed(Type(callee.removesuffix(".__new__")))
        function = self._evaluate(node.func, depth + 1)
        return self._typed(self._declared.returns.get(function.saved_name or ""))

    def _operator_named(self, callee: str) -> str | None:
        parts = callee.split(".")
        if parts[0] in self._variables:
            return None
        match parts:
            case ["torch", name]:
                return f"aten::{shortened(name)}"
            case ["ops", namespace, name]:
                return f"{shortened(namespace)}::{shortened(name)}"
        return None

    def _method_call(self, owner: Result, method: str, arguments: list[Result], keywords: dict[str, Result]) -> Result:
        type_ = self._type_of(owner)
        if type_ is None:
            return self._typed(None)
        # The methods of a class that C++ registers have schemas, as operators do.
        if type_.name.startswith(CLASS_PREFIX):
            op = f"{shortened(type_.name.removeprefix(CLASS_PREFIX))}::{shortened(method)}"
            return self._operator_call(op, [owner, *arguments], keywords)
        return self._typed(self._declared.returns.get(f"{type_.name}.{method}"))

    def _operator_call(self, op: str, arguments: list[Result], keywords: dict[str, Result]) -> Result:
        self._calls.spend()
        positional = tuple(argument.id for argument in arguments)
        named = tuple((shortened(name), value.id) for name, value in keywords.items())
        site = CallSite(op, self._table.id_of(CallValue(op, positional, named)))
        self.sites.append(site)
        return Result(site.call, site)
