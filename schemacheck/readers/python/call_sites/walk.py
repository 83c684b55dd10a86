"""One pass over a file's tree, which notes how each name is bound and what stands around each call."""

from __future__ import annotations

import ast
import bisect
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from schemacheck.readers.python.call_sites import expectations
from schemacheck.readers.python.call_sites.idle_statements import IdleRun
from schemacheck.readers.python.call_sites.pruning import PrunedTree
from schemacheck.readers.python.call_sites.scopes import (
    Binding,
    Context,
    Position,
    Scope,
    ScopeKind,
    Test,
    end_of,
    start_of,
)
from schemacheck.readers.python.call_sites.summary import Reference
from schemacheck.readers.python.if_tests import ERRORS_OF_A_CALL, catches_missing_operator

_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Site(Struct, frozen=True):
    """A call, or a dotted name that is not called."""

    node: ast.expr
    callee: ast.expr
    context: Context


class Walk:
    """Expressions and functions are entered only if they hold one of the sorted `lines`."""

    def __init__(self, tree: PrunedTree, lines: Sequence[int]) -> None:
        self._idle = dict(tree.idle)
        # Blocks are known by their ids, so the trees must stay alive.
        self._idle_trees: dict[IdleRun, list[ast.stmt]] = {}
        self._lines = lines
        self.scope = Scope(ScopeKind.MODULE)
        self.calls: list[Site] = []
        self.references: list[Site] = []
        self.star_imports: list[str] = []
        # As in `from pytest import raises as fails`.
        self._renamed_expectations: set[str] = set()
        self._block(tree.module.body, Context(self.scope))

    def _matters(self, node: ast.expr | ast.stmt) -> bool:
        index = bisect.bisect_left(self._lines, node.lineno)
        return index < len(self._lines) and self._lines[index] <= (node.end_lineno or node.lineno)

    # Statements

    def _branch(self, body: list[ast.stmt], context: Context) -> None:
        """A block that may not run, or not to its end."""
        if body:
            self._block(body, _inside(body, context))

    def _block(self, body: list[ast.stmt], context: Context) -> None:
        for statement in body:
            self._statement(statement, context)
            if isinstance(statement, ast.If) and expectations.leaves(statement.body):
                context = _under(statement.test, False, context, encloses=False)

    def _statement(self, node: ast.stmt, context: Context) -> None:
        match node:
            case ast.Expr():
                self._expression(node.value, context)
            case ast.Assign() | ast.AnnAssign():
                self._assignment(node, context)
            case ast.Pass():
                # An idle statement may have a `pass` of its own on that line.
                if run := self._idle.pop(node.lineno, None):
                    self._put_off(run, context)
            case ast.Import() | ast.ImportFrom():
                self._import(node, context)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self._function(node, context)
            case ast.ClassDef():
                self._class(node, context)
            case ast.If():
                self._if(node, context)
            case ast.For() | ast.AsyncFor() | ast.While():
                self._loop(node, context)
            case ast.With() | ast.AsyncWith():
                self._with(node, context)
            case ast.Try() | ast.TryStar():
                self._try(node, context)
            case ast.Match():
                self._match(node, context)
            case ast.Global() | ast.Nonlocal():
                _hand_over(node, context.scope)
            case ast.AugAssign():
                self._expression(node.value, context)
                self._assign(node.target, None, context, end_of(node))
            case _ if self._matters(node):
                self._expressions(node, context)

    def _put_off(self, run: IdleRun, context: Context) -> None:
        def read() -> None:
            if run not in self._idle_trees:
                self._idle_trees[run] = run.parsed()
                for statement in self._idle_trees[run]:
                    self._statement(statement, context)

        context.scope.unread.add(run, read)
        if owner := context.scope.nearest(ScopeKind.CLASS):
            owner.unread_of_methods.add(run, read)

    def _if(self, node: ast.If, context: Context) -> None:
        # A loop, because a chain of `elif` nests as deeply as it is long.
        rest: list[ast.stmt] = [node]
        while len(rest) == 1 and isinstance(arm := rest[0], ast.If):
            self._expression(arm.test, context)
            self._branch(arm.body, _under(arm.test, True, context))
            rest, context = arm.orelse, _under(arm.test, False, context)
        self._branch(rest, context)

    def _assignment(self, node: ast.Assign | ast.AnnAssign, context: Context) -> None:
        if node.value is None:
            return
        self._expression(node.value, context)
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            self._assign(target, node.value, context, end_of(node))

    def _assign(self, target: ast.expr, value: ast.expr | None, context: Context, position: Position) -> None:
        match target:
            case ast.Name():
                _bind(target.id, Binding(value, context, position))
            case ast.Attribute(value=ast.Name(id="self" | "cls")):
                owner = context.scope.nearest(ScopeKind.CLASS)
                if owner is not None:
                    owner.attributes.setdefault(target.attr, []).append(Binding(value, context, position))
            case ast.Tuple() | ast.List():
                for part, part_value in zip(target.elts, _unpacked(value, target), strict=True):
                    self._assign(part, part_value, context, position)
            case ast.Starred():
                self._assign(target.value, None, context, position)
            case _:
                self._expression(target, context)

    def _import(self, node: ast.Import | ast.ImportFrom, context: Context) -> None:
        for alias in node.names:
            if isinstance(node, ast.Import):
                # `import a.b` binds `a`, and `import a.b as c` binds `a.b`.
                module = alias.name if alias.asname else alias.name.partition(".")[0]
                _bind(alias.asname or module, Binding(Reference(module), context, end_of(node)))
                continue
            module = "." * node.level + (node.module or "")
            if alias.asname and expectations.names_expectation(alias.name):
                self._renamed_expectations.add(alias.asname)
            if alias.name == "*":
                self.star_imports.append(module)
            else:
                _bind(alias.asname or alias.name, Binding(Reference(module, (alias.name,)), context, end_of(node)))

    def _function(self, node: ast.FunctionDef | ast.AsyncFunctionDef, context: Context) -> None:
        # The others may have been emptied before parsing, and the result must not depend on whether they were.
        is_readable = isinstance(node, ast.FunctionDef) and self._matters(node)
        _bind(node.name, Binding(node if is_readable else None, context, end_of(node)))
        for decorator in node.decorator_list:
            self._expression(decorator, context)
        if self._matters(node):
            inside = self._enter_function(node.args, node.name, _decorated(node.decorator_list, context))
            # The body runs later, when a `try` around the `def` is long over.
            self._block(node.body, replace(inside, is_tried=False))

    def _enter_function(self, parameters: ast.arguments, name: str, context: Context) -> Context:
        for default in (*parameters.defaults, *parameters.kw_defaults):
            self._expression(default, context)
        inside = replace(context, scope=Scope(ScopeKind.FUNCTION, context.scope, name), loops=())
        named = (*parameters.posonlyargs, *parameters.args, *parameters.kwonlyargs)
        from_caller = Binding(None, inside, (0, 0))
        for parameter in (*named, parameters.vararg, parameters.kwarg):
            if parameter is not None:
                _bind(parameter.arg, from_caller)
        return inside

    def _class(self, node: ast.ClassDef, context: Context) -> None:
        _bind(node.name, Binding(None, context, end_of(node)))
        for expression in (*node.decorator_list, *node.bases):
            self._expression(expression, context)
        if self._matters(node):
            inside = _decorated(node.decorator_list, context)
            self._block(node.body, replace(inside, scope=Scope(ScopeKind.CLASS, context.scope, node.name)))

    def _loop(self, node: ast.For | ast.AsyncFor | ast.While, context: Context) -> None:
        looping = replace(context, loops=(*context.loops, node))
        inside = _inside(node.body, looping)
        if isinstance(node, ast.While):
            self._expression(node.test, looping)
        else:
            self._expression(node.iter, context)
            self._assign(node.target, None, inside, end_of(node.iter))
        self._block(node.body, inside)
        self._branch(node.orelse, context)

    def _with(self, node: ast.With | ast.AsyncWith, context: Context) -> None:
        inside = context
        for item in node.items:
            self._expression(item.context_expr, context)
            if item.optional_vars is not None:
                self._assign(item.optional_vars, None, context, end_of(item.optional_vars))
            if expectations.expects_exception(item.context_expr, self._renamed_expectations):
                inside = _inside(node.body, _expecting_exception(inside))
            elif expectations.suppresses_missing_operator(item.context_expr):
                inside = _inside(node.body, replace(inside, is_tried=True))
        self._block(node.body, inside)

    def _try(self, node: ast.Try | ast.TryStar, context: Context) -> None:
        # The handlers and the `else` are covered too: which of them runs depends on what is missing.
        tried = replace(context, is_tried=context.is_tried or catches_missing_operator(node, ERRORS_OF_A_CALL))
        if expectations.waits_for_exception(node, context.scope.name):
            self._branch(node.body, _expecting_exception(tried))
        else:
            self._branch(node.body, tried)
        for handler in node.handlers:
            handling = _inside(handler.body, tried)
            if handler.name:
                _bind(handler.name, Binding(None, handling, (handler.lineno, handler.col_offset)))
            self._block(handler.body, handling)
        self._branch(node.orelse, tried)
        self._block(node.finalbody, context)

    def _match(self, node: ast.Match, context: Context) -> None:
        self._expression(node.subject, context)
        for case in node.cases:
            inside = _inside(case.body, context)
            for part in ast.walk(case.pattern):
                captured = getattr(part, "name", None) or getattr(part, "rest", None)
                if captured:
                    _bind(captured, Binding(None, inside, end_of(node.subject)))
            self._expression(case.guard, inside)
            self._block(case.body, inside)

    # Expressions

    def _expressions(self, parent: ast.AST, context: Context) -> None:
        for child in ast.iter_child_nodes(parent):
            if isinstance(child, ast.expr):
                self._expression(child, context)
            elif isinstance(child, ast.keyword):
                self._expression(child.value, context)

    def _expression(self, node: ast.expr | None, context: Context) -> None:
        if node is None or type(node) in (ast.Name, ast.Constant) or not self._matters(node):
            return
        match node:
            case ast.Call():
                self._call(node, context)
            case ast.Attribute(ctx=ast.Load()):
                self.references.append(Site(node, node, context))
                self._expression(_before_dots(node), context)
            case ast.Lambda():
                self._expression(node.body, self._enter_function(node.args, "", context))
            case ast.IfExp():
                self._expression(node.test, context)
                self._expression(node.body, _under(node.test, True, context))
                self._expression(node.orelse, _under(node.test, False, context))
            case ast.BoolOp():
                for operand in node.values:
                    self._expression(operand, context)
                    context = _under(operand, isinstance(node.op, ast.And), context)
            case ast.NamedExpr():
                self._walrus(node, context)
            case ast.BinOp():
                self._operands(node, context)
            case _ if isinstance(node, _COMPREHENSIONS):
                self._comprehension(node, context)
            case _:
                self._expressions(node, context)

    def _call(self, node: ast.Call, context: Context) -> None:
        self.calls.append(Site(node, node.func, context))
        if expectations.expects_exception(node, self._renamed_expectations):
            context = _expecting_exception(context)
        for part in (_before_dots(node.func), *node.args, *(keyword.value for keyword in node.keywords)):
            self._expression(part, context)

    def _operands(self, node: ast.expr, context: Context) -> None:
        # A loop, because `a + b + ...` nests as deeply as it is long.
        while isinstance(node, ast.BinOp):
            self._expression(node.right, context)
            node = node.left
        self._expression(node, context)

    def _walrus(self, node: ast.NamedExpr, context: Context) -> None:
        self._expression(node.value, context)
        owner = next(scope for scope in context.scope.outward() if scope.kind is not ScopeKind.COMPREHENSION)
        # It may be in a part of the expression that is skipped, so it hides no earlier binding.
        _bind(node.target.id, Binding(node.value, _inside(node, replace(context, scope=owner)), end_of(node)))

    def _comprehension(
        self, node: ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp, context: Context
    ) -> None:
        scope = Scope(ScopeKind.COMPREHENSION, context.scope)
        for generator in node.generators:
            self._expression(generator.iter, context)
            context = replace(context, scope=scope)
            self._assign(generator.target, None, context, start_of(node))
            for test in generator.ifs:
                self._expression(test, context)
                context = _under(test, True, context)
        self._expressions(node, context)


def _before_dots(node: ast.expr) -> ast.expr:
    while isinstance(node, ast.Attribute):
        node = node.value
    return node


def _inside(block: object, context: Context) -> Context:
    return replace(context, blocks=(*context.blocks, id(block)))


def _under(test: ast.expr, outcome: bool, context: Context, *, encloses: bool = True) -> Context:
    return replace(context, test=Test(test, outcome, context.scope, context.test, encloses))


def _expecting_exception(context: Context) -> Context:
    if context.scope.kind is ScopeKind.FUNCTION:
        context.scope.expects_exception = True
    return replace(context, expects_exception=True)


def _decorated(decorators: list[ast.expr], context: Context) -> Context:
    """A decorator can skip a test, or say that it fails."""
    for decorator in decorators:
        if expectations.expects_failure(decorator):
            context = replace(context, expects_exception=True)
        elif isinstance(decorator, ast.Call):
            test, outcome = expectations.runs_only_if(decorator)
            context = _under(test, outcome, context, encloses=False)
    return context


def _bind(name: str, binding: Binding) -> None:
    binding.context.scope.bind(name, binding)


def _hand_over(node: ast.Global | ast.Nonlocal, scope: Scope) -> None:
    functions_around = [outer for outer in scope.outward()[1:] if outer.kind is ScopeKind.FUNCTION]
    for name in node.names:
        if isinstance(node, ast.Global):
            scope.handed_to[name] = scope.module
        elif functions_around:
            owners = [outer for outer in functions_around if name in outer.bindings]
            scope.handed_to[name] = (owners or functions_around)[0]


def _unpacked(value: ast.expr | None, target: ast.Tuple | ast.List) -> Sequence[ast.expr | None]:
    """The value for each part of `a, b = x, y`."""
    if isinstance(value, ast.Tuple | ast.List) and len(value.elts) == len(target.elts):
        has_star = any(isinstance(part, ast.Starred) for part in (*value.elts, *target.elts))
        if not has_star:
            return value.elts
    return [None] * len(target.elts)
