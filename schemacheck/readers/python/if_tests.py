"""What the test of an `if`, or the handlers of a `try`, say about the code under them.

Declarations, kernels and calls are compared by their conditions, so all three spell a test through this module.
"""

from __future__ import annotations

import ast
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache

from msgspec import Struct

from schemacheck.byte_search import offsets_of, words_held
from schemacheck.library.conditions import ALWAYS, NEVER, Condition, all_of, any_of, comparison, unknown_test
from schemacheck.readers.python.printing import as_code

_OPERATORS: dict[type[ast.cmpop], str] = {
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Is: "is",
    ast.IsNot: "is not",
    ast.In: "in",
    ast.NotIn: "not in",
}
_MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
# After a digit, as in `pytorch3d` or `torch_2d`, it shows that the digit is no version.
_D_FOR_DIMENSIONS = r"d(?![a-z])"
_MAJOR = rf"v?\d(?!{_D_FOR_DIMENSIONS})"
# A name that is about torch's version, such as `TORCH_VERSION_AT_LEAST_2_5` or `is_torch_greater`.
_VERSION_NAME = rf"torch_?(?:ver(?!sion\.)|(?:is_)?(?:at_least|greater|equal|less|newer|older|min|[gl][te]_|{_MAJOR}))"
_TORCH_VERSION = re.compile(
    rf"torch\.(?:version\.)?__version__|version\(['\"]torch['\"]\)|torch\.torch_version|{_VERSION_NAME}", re.IGNORECASE
)
_REGISTRY_FUNCTIONS = ("_dispatch_has_kernel", "_jit_get_operation", "_dispatch_find_schema")
_OPERATOR_LOOKUP = re.compile(
    r"\b(?:hasattr|getattr|dir)\((?:getattr\()?torch\.ops\b|\btorch\.library\._(?:defs|impls)\b"
    rf"|\b(?:{'|'.join(_REGISTRY_FUNCTIONS)})"
)
# These say nothing of a missing operator. The first two raise, and `torch.ops` has every namespace that is asked for.
_USELESS_LOOKUP = re.compile(r"\b(?:_dispatch_has_kernel_for_|_dispatch_find_schema_or_throw|hasattr\(torch\.ops,)")
_PLAIN_HASATTR = re.compile(r"hasattr\(torch\.ops\.(\w+), '(\w+)'\)")
# What a file in lower case must hold for a test to ask for torch's version or its registry, by whatever names.
_SIGNS_OF_ASKING = re.compile(rf"torch_version|torch['\"][\s,]*\)|{_VERSION_NAME}".encode())
_WORDS_OF_ASKING = [word.encode() for word in ("__version__", *_REGISTRY_FUNCTIONS)]
_REGISTRY_TABLE = re.compile(rb"\b_(?:defs|impls)\b")
# What torch raises where a missing operator is called, and where a kernel is registered for one.
ERRORS_OF_A_CALL = frozenset({"AttributeError"})
ERRORS_OF_A_KERNEL = frozenset({"AttributeError", "RuntimeError"})
_ANY_ERROR = frozenset({"Exception", "BaseException"})
# Names are replaced by their definitions this many levels deep, and only while the text stays this short.
_DEEPEST_NAME = 4
_LONGEST_DEFINITION = 300
_NAME_OR_STRING = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|(?<![\w.])[^\W\d]\w*+(?!=[^=]|['"])""")

IsLocal = Callable[[str], bool]


class LookupResult(Struct, frozen=True):
    """What the outcome of a test says about which operators are there."""

    any_may_be_missing: bool = False
    # Each `ns::name` that a `hasattr` has found.
    found: frozenset[str] = frozenset()


ANY_MAY_BE_MISSING = LookupResult(any_may_be_missing=True)
_NO_LOOKUP = LookupResult()


def _nothing_is_local(name: str) -> bool:
    return False


class IfTests:
    """The tests of one module.

    A name that the module assigns once stands for its definition, and an imported one for its full name. So
    `if HAS_CUDA:` and `if torch.cuda.is_available():` are one condition. Each method takes `is_local`, which says
    whether a function hides a name of the module.
    """

    def __init__(self, module: ast.Module, *, sees_functions: bool = False) -> None:
        """With `sees_functions`, a function that only returns a test stands for it. The tree must have all bodies."""
        self._texts: dict[ast.expr, str] = {}
        self._imports: dict[str, str] = {}
        self._definitions: dict[str, ast.expr] = {}
        # What each function returns that takes nothing and does nothing else.
        self._results: dict[str, ast.expr] = {}
        assignments: Counter[str] = Counter()
        for statement in _module_level(module.body):
            self._note_imports(statement)
            assignments.update(_assigned_names(statement))
        for statement in module.body:
            self._note_definition(statement, assignments)
            if sees_functions:
                self._note_result(statement)
        self._reassigned = {name for name, count in assignments.items() if count > 1}

    def condition(self, test: ast.expr, is_local: IsLocal = _nothing_is_local) -> Condition:
        """When the body runs. `if TYPE_CHECKING:` and `if False:` give NEVER."""
        return self._condition(test, is_local, _DEEPEST_NAME)

    def tests_torch_version(self, test: ast.expr, is_local: IsLocal = _nothing_is_local) -> bool:
        return _holds(_TORCH_VERSION, f"{self.text_of(test)} {self._spelt(test, is_local, _DEEPEST_NAME)}")

    def looks_for_operator(self, test: ast.expr, is_local: IsLocal = _nothing_is_local) -> bool:
        """Whether the test asks if an operator is registered, as `hasattr(torch.ops.ns, "f")` does."""
        return _holds(_OPERATOR_LOOKUP, self._spelt(test, is_local, _DEEPEST_NAME))

    def lets_operator_be_missing(self, test: ast.expr, is_local: IsLocal = _nothing_is_local) -> bool:
        """Whether it looks for an operator in a way that gives an answer if there is none."""
        return _lets_operator_be_missing(self._spelt(test, is_local, _DEEPEST_NAME))

    def lookup_result(
        self, test: ast.expr, outcome: bool | None, is_local: IsLocal = _nothing_is_local
    ) -> LookupResult:
        """`outcome` is None if it is not known how the test came out."""
        if not self.lets_operator_be_missing(test, is_local):
            return _NO_LOOKUP
        if outcome is None:
            return ANY_MAY_BE_MISSING
        condition = self.condition(test, is_local)
        if not outcome:
            condition = ~condition
        names = set()
        for text in filter(_lets_operator_be_missing, condition.tests()):
            plain = _PLAIN_HASATTR.fullmatch(text)
            if plain is None or not condition.implies(unknown_test(text)):
                return ANY_MAY_BE_MISSING
            names.add(f"{plain[1]}::{plain[2]}")
        return LookupResult(found=frozenset(names))

    def is_steady(self, test: ast.expr, is_local: IsLocal = _nothing_is_local) -> bool:
        """Whether the test gives the same answer wherever the module repeats it."""
        names = [node.id for node in ast.walk(test) if isinstance(node, ast.Name)]
        return not any(is_local(name) or name in self._reassigned for name in names)

    def _note_imports(self, statement: ast.stmt) -> None:
        if isinstance(statement, ast.Import):
            for alias in statement.names:
                if alias.asname:
                    self._imports[alias.asname] = alias.name
        elif isinstance(statement, ast.ImportFrom):
            package = (statement.module or "").partition(".")[0]
            # The project's own modules may move, so their names are left out.
            is_fixed = not statement.level and (package == "torch" or package in sys.stdlib_module_names)
            for alias in statement.names:
                full_name = f"{statement.module}.{alias.name}" if is_fixed else alias.name
                self._imports[alias.asname or alias.name] = full_name

    def _note_definition(self, statement: ast.stmt, assignments: Counter[str]) -> None:
        if isinstance(statement, ast.Assign) and len(statement.targets) == 1:
            target, value = statement.targets[0], statement.value
        elif isinstance(statement, ast.AnnAssign) and statement.value:
            target, value = statement.target, statement.value
        else:
            return
        # A flag that is set to a constant keeps its name, since other code may set it again. So does a container.
        may_change = isinstance(value, ast.Constant | ast.List | ast.Set | ast.Dict)
        if isinstance(target, ast.Name) and assignments[target.id] == 1 and not may_change:
            self._definitions[target.id] = value

    def _note_result(self, statement: ast.stmt) -> None:
        if not isinstance(statement, ast.FunctionDef):
            return
        first = statement.body[-1] if ast.get_docstring(statement) and len(statement.body) == 2 else statement.body[0]
        if isinstance(first, ast.Return) and first.value and not as_code(statement.args):
            self._results[statement.name] = first.value

    def _condition(self, test: ast.expr, is_local: IsLocal, depth: int) -> Condition:
        if isinstance(test, ast.Constant):
            return ALWAYS if test.value else NEVER
        if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
            return ~self._condition(test.operand, is_local, depth)
        if isinstance(test, ast.BoolOp):
            parts = [self._condition(part, is_local, depth) for part in test.values]
            return all_of(parts) if isinstance(test.op, ast.And) else any_of(parts)
        if isinstance(test, ast.Compare) and len(test.ops) == 1:
            return self._comparison(test, is_local, depth)
        if isinstance(test, ast.Name) and test.id in self._definitions and depth and not is_local(test.id):
            return self._condition(self._definitions[test.id], _nothing_is_local, depth - 1)
        called = test.func.id if isinstance(test, ast.Call) and isinstance(test.func, ast.Name) else ""
        if called in self._results and depth and not is_local(called):
            return self._condition(self._results[called], _nothing_is_local, depth - 1)
        text = self._spelt(test, is_local, depth)
        if text.rpartition(".")[2] == "TYPE_CHECKING":
            return NEVER
        return unknown_test(text)

    def _comparison(self, test: ast.Compare, is_local: IsLocal, depth: int) -> Condition:
        operator = _OPERATORS[type(test.ops[0])]
        left = self._spelt(test.left, is_local, depth)
        right = self._spelt(test.comparators[0], is_local, depth)
        if isinstance(test.left, ast.Constant) and operator in _MIRRORED:
            return comparison(right, _MIRRORED[operator], left)
        return comparison(left, operator, right)

    def _spelt(self, node: ast.expr, is_local: IsLocal, depth: int) -> str:
        def in_full(match: re.Match[str]) -> str:
            name = match[0]
            if is_local(name):
                return name
            if name in self._definitions and depth:
                definition = self._spelt(self._definitions[name], _nothing_is_local, depth - 1)
                return definition if len(definition) <= _LONGEST_DEFINITION else name
            return self._imports.get(name, name)

        text = self.text_of(node)
        if len(text) > _LONGEST_DEFINITION:
            return text
        return _NAME_OR_STRING.sub(in_full, text)

    def text_of(self, node: ast.expr) -> str:
        """Printing is slow, and each test is asked about several times. Most are plain names."""
        if isinstance(node, ast.Name):
            return node.id
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            return f"{node.value.id}.{node.attr}"
        if node not in self._texts:
            self._texts[node] = as_code(node)
        return self._texts[node]


@lru_cache(maxsize=1024)
def _holds(pattern: re.Pattern[str], text: str) -> bool:
    """A project repeats a few tests many times."""
    return pattern.search(text) is not None


def _lets_operator_be_missing(text: str) -> bool:
    return _holds(_OPERATOR_LOOKUP, _USELESS_LOOKUP.sub("", text))


def may_ask_torch(data: bytes) -> bool:
    """Whether a test in a file may ask torch for its version or its registry. Lookups by attribute are not counted."""
    lower = data.lower()
    return bool(words_held(lower, _WORDS_OF_ASKING) or _SIGNS_OF_ASKING.search(lower) or _names_registry_table(lower))


def _names_registry_table(data: bytes) -> bool:
    return any(_REGISTRY_TABLE.match(data, start) for word in (b"_defs", b"_impls") for start in offsets_of(data, word))


def catches_missing_operator(node: ast.Try | ast.TryStar, errors: frozenset[str]) -> bool:
    """Whether a handler expects one of the errors that torch raises for an operator that is not there."""
    for handler in node.handlers:
        caught = _ANY_ERROR
        if handler.type is not None:
            caught = frozenset(part.id for part in ast.walk(handler.type) if isinstance(part, ast.Name))
        if caught & errors or ("RuntimeError" in caught and _asks_the_registry(node.body)):
            return True
        if caught & _ANY_ERROR:
            return not _passes_error_on(handler)
    return False


def _asks_the_registry(body: list[ast.stmt]) -> bool:
    nodes = (node for statement in body for node in ast.walk(statement))
    return any(isinstance(node, ast.Attribute) and node.attr.startswith(_REGISTRY_FUNCTIONS) for node in nodes)


def _passes_error_on(handler: ast.ExceptHandler) -> bool:
    """It ends in a `raise`, and neither leaves before that nor skips a test."""
    if not isinstance(handler.body[-1], ast.Raise):
        return False
    for node in ast.walk(handler):
        if isinstance(node, ast.Return | ast.Continue | ast.Break):
            return False
        if isinstance(node, ast.Name | ast.Attribute) and "skip" in as_code(node).lower():
            return False
    return True


def _module_level(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements that run on import, including those inside an `if`, a `try` or a loop."""
    waiting: list[ast.AST] = list(reversed(body))
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.stmt):
            yield node
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            for field in ("finalbody", "orelse", "handlers", "cases", "body"):
                waiting += reversed(getattr(node, field, ()))


def _assigned_names(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.Assign):
        targets = statement.targets
    elif isinstance(statement, ast.AnnAssign | ast.AugAssign):
        targets = [statement.target]
    elif isinstance(statement, ast.For):
        # A loop assigns its variable many times.
        targets = [statement.target, statement.target]
    else:
        return []
    return [node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)]
