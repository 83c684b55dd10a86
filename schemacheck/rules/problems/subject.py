"""What is inspected for problems: a library, the code that uses it, and the libraries that it depends on."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache

import attrs

from schemacheck.errors import nearest
from schemacheck.library.conditions import ALWAYS
from schemacheck.library.declarations import Declaration
from schemacheck.library.side import Side
from schemacheck.readers.builtin import is_builtin
from schemacheck.schema.names import family, namespace_of, split_name

_ATEN = "aten"
PYTORCH_NAMESPACES = (_ATEN, "prim", "prims", "quantized")
# Every release of PyTorch has more `aten` operators than this, and no other library has.
_MANY_OPERATORS = 1000
# Each costs a comparison with every name of a namespace. Where so many operators are missing, slips are not the cause.
_MOST_SUGGESTIONS = 50


@attrs.define(eq=False)
class Subject:
    # Its declarations and its uses are judged.
    library: Side
    # What `--used-by` names. Its uses are judged. Its declarations serve only those uses, and are not judged.
    used_by: Side | None = None
    # What `--with` names. Only their declarations are looked at.
    dependencies: tuple[Side, ...] = ()
    # The baselines and the base. A missing operator that one of them has is certainly gone.
    earlier: tuple[Side, ...] = ()
    # Those of `earlier` that have the saved model with a given digest. None stands for all of them.
    sides_having_model: Callable[[str], Sequence[Side]] | None = None
    # True while the uses of `used_by` are judged.
    sees_used_by: bool = False
    _overloads: dict[Side, Overloads] = attrs.field(factory=dict, init=False)

    @cached_property
    def declared(self) -> Overloads:
        """What the uses can reach."""
        sides = (self.library, *self.dependencies)
        if self.sees_used_by and self.used_by is not None:
            sides += (self.used_by,)
        return Overloads(sides, is_hidden=self._is_replaced)

    def _is_replaced(self, side: Side, name: str) -> bool:
        """A dependency may hold an older build of the library itself, which every use left behind would still fit."""
        own = self.library.operators.get(name)
        if not own or side not in self.dependencies or namespace_of(name) in PYTORCH_NAMESPACES:
            return False
        return all(one.text is not None and one.details.condition == ALWAYS for one in own)

    @cached_property
    def declared_earlier(self) -> Overloads:
        return Overloads(self.earlier)

    def overloads_of(self, side: Side) -> Overloads:
        if side not in self._overloads:
            self._overloads[side] = Overloads((side,))
        return self._overloads[side]

    @cached_property
    def has_pytorch(self) -> bool:
        """Whether the schemas of a built PyTorch were given. Its source lacks many of them."""
        built = [one for one in self.declared.in_namespace(_ATEN) if not one.origin.is_source]
        # `supports` reads only the part of a built-in release that it needs.
        return len(built) >= _MANY_OPERATORS or any(is_builtin(one.origin.path) for one in built)

    def knows_namespace(self, namespace: str) -> bool:
        """Whether the schemas of this namespace were given, so that one which is missing is worth a word."""
        declared = self.declared.in_namespace(namespace)
        if namespace not in PYTORCH_NAMESPACES or not declared:
            return bool(declared)
        # A back end may declare a few of these itself.
        is_pytorch_source = len(self.declared.in_namespace(_ATEN)) >= _MANY_OPERATORS
        return self.has_pytorch or is_pytorch_source or namespace in self._of_dependencies

    @cached_property
    def _of_dependencies(self) -> set[str]:
        return {namespace_of(name) for side in self.dependencies for name in side.operators}


class Overloads:
    """The declarations of some sides, found by an operator's name."""

    def __init__(self, sides: tuple[Side, ...], is_hidden: Callable[[Side, str], bool] | None = None) -> None:
        self.sides = sides
        self._by_family: dict[str, list[Declaration]] = {}
        self._by_namespace: dict[str, list[Declaration]] = {}
        self._base_names: dict[str, frozenset[str]] = {}
        self._suggestions: dict[str, str] = {}
        for side in sides:
            for name, declarations in side.operators.items():
                if is_hidden is not None and is_hidden(side, name):
                    continue
                self._by_family.setdefault(family(name), []).extend(declarations)
                self._by_namespace.setdefault(namespace_of(name), []).extend(declarations)

    def in_namespace(self, namespace: str) -> list[Declaration]:
        return self._by_namespace.get(namespace, [])

    def of_family(self, op: str) -> list[Declaration]:
        """Those of every overload of `op`."""
        return self._by_family.get(family(op), [])

    def of_overload(self, op: str) -> list[Declaration]:
        """Those of exactly this overload. A name with no overload means the default one."""
        return [declaration for declaration in self.of_family(op) if declaration.name == op]

    def suggestion_for(self, op: str) -> str:
        """A sentence with the nearest name in the namespace of `op`, or nothing."""
        if op not in self._suggestions and len(self._suggestions) < _MOST_SUGGESTIONS:
            self._suggestions[op] = _suggestion(split_name(op).base, self._base_names_in(namespace_of(op)))
        return self._suggestions.get(op, "")

    def _base_names_in(self, namespace: str) -> frozenset[str]:
        if namespace not in self._base_names:
            self._base_names[namespace] = frozenset(split_name(one.name).base for one in self.in_namespace(namespace))
        return self._base_names[namespace]


@lru_cache(maxsize=4 * _MOST_SUGGESTIONS)
def _suggestion(name: str, known: frozenset[str]) -> str:
    """An earlier side usually asks what the checked side has asked."""
    # A slip rarely changes the length by much.
    return nearest(name, sorted(other for other in known if abs(len(other) - len(name)) <= 2))
