"""What an expression refers to, in terms of the file's imports."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from schemacheck.readers.python.call_sites.expectations import last_name
from schemacheck.readers.python.call_sites.scopes import (
    MOST_BINDINGS,
    Binding,
    Context,
    ScopeKind,
    Test,
    bindings_reaching,
)
from schemacheck.readers.python.call_sites.summary import COMPUTED, HANDING_ON, THIS_FILE, Reference

TORCH = Reference("torch")
# Of a name's possible values, only this many are followed.
_MOST_MEANINGS = 16


class Meaning(Struct, frozen=True):
    """One value that an expression may have. `reference` is None for one that could be anything."""

    reference: Reference | None
    # Where the names that lead to it were assigned. What guards the assignment guards the call.
    assigned_in: tuple[Context, ...] = ()


ANYTHING = Meaning(None)


class Meanings:
    """Follows names through the assignments of one file."""

    def __init__(self) -> None:
        self._of_binding: dict[int, list[Meaning]] = {}

    def of(self, node: ast.expr, context: Context) -> list[Meaning]:
        """Each value that the expression may have. `None` is left out, since it only stands for "not available"."""
        attributes: list[str] = []
        while isinstance(node, ast.Attribute) and not _is_own_object(node.value):
            attributes.append(node.attr)
            node = node.value
        return _taking(attributes[::-1], self._of_start(node, context))

    def _of_start(self, node: ast.expr, context: Context) -> list[Meaning]:
        """The same for what a dotted name starts with. `self.name` counts as one."""
        match node:
            case ast.Name():
                return self._of_name(node, context)
            case ast.Attribute():
                return self._of_own_attribute(node.attr, context)
            case ast.Call(func=ast.Name(id="getattr"), args=[_, _, *_]):
                return self._of_getattr(node, context)
            case ast.Call(args=[ast.Constant(value="torch")]):
                # As in `pytest.importorskip("torch")`.
                return [Meaning(TORCH)]
            case ast.Call(args=[function]) if self._hands_on(node, context):
                return _taking(HANDING_ON[last_name(node.func)], self.of(function, context))
            case ast.BoolOp():
                return self._of_operands(node, context)
            case ast.IfExp():
                return self._of_arm(node, True, context) + self._of_arm(node, False, context)
            case ast.NamedExpr():
                return self.of(node.value, context)
            case ast.Constant(value=None):
                return []
        return [ANYTHING]

    def of_bindings(self, bindings: list[Binding]) -> list[Meaning]:
        distinct: dict[Reference | None, Meaning] = {}
        for binding in bindings[-MOST_BINDINGS:]:
            for meaning in self._of_one_binding(binding):
                distinct.setdefault(meaning.reference, meaning)
        meanings = list(distinct.values())
        if len(bindings) > MOST_BINDINGS or len(meanings) > _MOST_MEANINGS:
            return [*meanings[:_MOST_MEANINGS], ANYTHING]
        return meanings

    def _of_one_binding(self, binding: Binding) -> list[Meaning]:
        if id(binding) not in self._of_binding:
            # This is what a name that is defined by itself comes to.
            self._of_binding[id(binding)] = [ANYTHING]
            if isinstance(binding.value, Reference):
                self._of_binding[id(binding)] = [Meaning(binding.value)]
            elif isinstance(binding.value, ast.expr):
                meanings = self.of(binding.value, binding.context)
                self._of_binding[id(binding)] = _assigned_in(binding.context, meanings)
        return self._of_binding[id(binding)]

    def _of_name(self, name: ast.Name, context: Context) -> list[Meaning]:
        bindings = bindings_reaching(name, context)
        if bindings:
            return self.of_bindings(bindings)
        if name.id == TORCH.module:
            return [Meaning(TORCH)]
        return [Meaning(Reference(THIS_FILE, (name.id,)))]

    def _of_own_attribute(self, name: str, context: Context) -> list[Meaning]:
        owner = context.scope.nearest(ScopeKind.CLASS)
        if owner is None:
            return [ANYTHING]
        assigned = self.of_bindings(owner.attribute_bindings(name) + owner.bindings_of(name))
        # A subclass, or any other code, may give the attribute another value.
        return [*assigned, ANYTHING]

    def _of_getattr(self, node: ast.Call, context: Context) -> list[Meaning]:
        owner, name, *default = node.args
        attribute = COMPUTED
        if isinstance(name, ast.Constant) and isinstance(name.value, str):
            attribute = name.value
        meanings = _taking([attribute], self.of(owner, context))
        if not default:
            return meanings
        return _assigned_in(replace(context, is_tried=True), meanings) + self.of(default[0], context)

    def _of_arm(self, node: ast.IfExp, outcome: bool, context: Context) -> list[Meaning]:
        arm = node.body if outcome else node.orelse
        test = Test(node.test, outcome, context.scope)
        return _assigned_in(replace(context, test=test), self.of(arm, context))

    def _of_operands(self, node: ast.BoolOp, context: Context) -> list[Meaning]:
        """`a or b` may give either. `a and b` gives `a` only if that is false, and then it is no operator."""
        is_or = isinstance(node.op, ast.Or)
        meanings = []
        tests_passed = None
        for operand in node.values:
            if is_or or operand is node.values[-1]:
                meanings += _assigned_in(replace(context, test=tests_passed), self.of(operand, context))
            tests_passed = Test(operand, not is_or, context.scope, outer=tests_passed)
        return meanings

    def _hands_on(self, call: ast.Call, context: Context) -> bool:
        """Whether it calls one of `HANDING_ON`, and not another library's function of that name."""
        if last_name(call.func) not in HANDING_ON:
            return False
        functions = [meaning.reference for meaning in self.of(call.func, context)]
        return bool(functions) and all(one and one.module.partition(".")[0] == TORCH.module for one in functions)


def _is_own_object(node: ast.expr) -> bool:
    return isinstance(node, ast.Name) and node.id in ("self", "cls")


def _taking(attributes: Sequence[str], meanings: list[Meaning]) -> list[Meaning]:
    taken = []
    for meaning in meanings:
        if meaning.reference is None:
            taken.append(meaning)
        else:
            taken.append(Meaning(meaning.reference.extended(*attributes), meaning.assigned_in))
    return taken


def _assigned_in(context: Context, meanings: list[Meaning]) -> list[Meaning]:
    return [Meaning(meaning.reference, (*meaning.assigned_in, context)) for meaning in meanings]
