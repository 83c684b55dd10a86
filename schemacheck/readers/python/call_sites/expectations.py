"""Recognises the code with which tests and libraries say that a call may fail, or is skipped."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection

from schemacheck.readers.python.call_sites.words import Span

_EXPECTS_EXCEPTION = re.compile(r"raises|assert_?Raises\w*|assertExpectedRaises\w*", re.IGNORECASE)
_EXPECTS_FAILURE = re.compile(r"xfail\w*|expectedFailure\w*")
_ENDS_THE_RUN = {"skip", "skipTest", "exit"}
_WORD_FOR_LEAVING = re.compile("|".join(["return", "raise", "continue", "break", *sorted(_ENDS_THE_RUN)]).encode())
# What torch raises for an operator that is missing, and for a call that does not fit.
_MISSING_ERRORS = {"AttributeError", "Exception", "BaseException"}
_MISFIT_ERRORS = {"RuntimeError", "TypeError", "Exception", "BaseException"}


def last_name(node: ast.AST) -> str:
    """`skip` for `skip`, `pytest.skip` and `pytest.skip(...)`."""
    if isinstance(node, ast.Call):
        node = node.func
    if isinstance(node, ast.Attribute):
        return node.attr
    if isinstance(node, ast.Name):
        return node.id
    return ""


def names_expectation(name: str) -> bool:
    return bool(_EXPECTS_EXCEPTION.fullmatch(name))


def expects_exception(node: ast.expr, other_names: Collection[str]) -> bool:
    """As in `pytest.raises(...)` and `self.assertRaisesRegex(...)`, or one that was imported under another name."""
    return isinstance(node, ast.Call) and (names_expectation(last_name(node)) or last_name(node) in other_names)


def expects_failure(decorator: ast.expr) -> bool:
    return bool(_EXPECTS_FAILURE.fullmatch(last_name(decorator)))


def may_expect_failure(decorators: bytes) -> bool:
    return _EXPECTS_FAILURE.search(decorators.decode(errors="replace")) is not None


def suppresses_missing_operator(node: ast.expr) -> bool:
    if not isinstance(node, ast.Call) or last_name(node) != "suppress":
        return False
    return any(last_name(error) in _MISSING_ERRORS for error in node.args)


def waits_for_exception(node: ast.Try | ast.TryStar, function_name: str) -> bool:
    """Whether this is `assertRaises` written by hand: the `try` fails if nothing is raised, or a test notes it."""
    handlers = [handler for handler in node.handlers if _catches_misfit(handler)]
    if not handlers:
        return False
    if _fails(node.body[-1]) or any(_fails(statement) for statement in node.orelse):
        return True
    return function_name.startswith("test") and any(_takes_note(handler.body[-1]) for handler in handlers)


def _catches_misfit(handler: ast.ExceptHandler) -> bool:
    return handler.type is None or any(last_name(part) in _MISFIT_ERRORS for part in ast.walk(handler.type))


def _fails(statement: ast.stmt) -> bool:
    match statement:
        case ast.Raise() | ast.Assert(test=ast.Constant(value=False)):
            return True
        case ast.Expr():
            return last_name(statement.value) == "fail"
    return False


def _takes_note(statement: ast.stmt) -> bool:
    """Whether a handler ends by setting a flag, or by looking at the exception."""
    if isinstance(statement, ast.Expr):
        return last_name(statement.value).startswith("assert")
    return isinstance(statement, ast.Assign | ast.Assert)


def leaves(body: list[ast.stmt]) -> bool:
    """Whether the code after an `if` is never reached from this body."""
    last = body[-1]
    if isinstance(last, ast.Expr):
        return last_name(last.value) in _ENDS_THE_RUN
    return isinstance(last, ast.Return | ast.Raise | ast.Continue | ast.Break)


def words_for_leaving(data: bytes, code: Span) -> list[int]:
    """Each body in the code for which `leaves` holds has one of these offsets."""
    return [word.start() for word in _WORD_FOR_LEAVING.finditer(data, code.start, code.end)]


def runs_only_if(decorator: ast.Call) -> tuple[ast.expr, bool]:
    """The test that a decorator makes, and the outcome with which the function runs.

    A decorator other than `skipIf` and `skipUnless` may be a test in itself, as `@requires_torch_version("2.8")` is.
    """
    name = last_name(decorator).lower()
    if decorator.args and name in ("skipif", "skipunless"):
        return decorator.args[0], name == "skipunless"
    return decorator.func, True
