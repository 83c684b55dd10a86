"""Works out the type of each value in a TorchScript archive, from the schemas that it would be loaded with."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from functools import lru_cache

from schemacheck.library.declarations import Declaration
from schemacheck.library.uses.models import (
    CallValue,
    EitherValue,
    ItemValue,
    Script,
    ScriptValue,
    SequenceValue,
    TypedValue,
)
from schemacheck.rules.problems.models.script_matching import UNKNOWN, TypedCall, matches, result_type
from schemacheck.rules.problems.subject import Overloads
from schemacheck.schema.parser import parse
from schemacheck.schema.subtyping import erase
from schemacheck.schema.values import LIST, TUPLE, Signature, Type

# The file version at which each operator's meaning changed. An older file is compiled against the old schema, which a
# snapshot records as an upgrader. A snapshot does not record these numbers.
_CHANGED_AT = {"aten::div": 4, "aten::div_": 4, "aten::full": 5, "aten::linspace": 8, "aten::logspace": 9}
_CHANGED_AT |= {"aten::gelu": 10}
# A type with more parts is taken as unknown. Tuples of tuples could otherwise double in size with every statement.
_MOST_PARTS = 64


def is_upgraded(op: str, script: Script) -> bool:
    return script.version < _CHANGED_AT.get(op, 0)


def signatures_for(
    op: str, declarations: Iterable[Declaration], script: Script, overloads: Overloads
) -> tuple[Signature, ...]:
    """The schemas that the loader tries for an operator."""
    signatures = [declaration.signature for declaration in declarations]
    if is_upgraded(op, script):
        for side in overloads.sides:
            old = [text for text in side.upgraders or () if text.startswith((f"{op}(", f"{op}."))]
            signatures += map(parse, sorted(old))
    return tuple(dict.fromkeys(signatures))


@lru_cache(maxsize=4)
def types_of(script: Script, overloads: Overloads) -> ScriptTypes:
    """Each operator of a model is judged on its own, and all need the same types."""
    return ScriptTypes(script, overloads)


class ScriptTypes:
    def __init__(self, script: Script, overloads: Overloads) -> None:
        self._script = script
        self._overloads = overloads
        self._signatures: dict[str, tuple[Signature, ...]] = {}
        self._results: dict[tuple[str, TypedCall], Type] = {}
        self._types: list[Type] = []
        for value in script.values:
            self._types.append(self._type_of(value))

    def typed(self, call: CallValue) -> TypedCall:
        positional = tuple(self._types[value] for value in call.positional)
        return TypedCall(positional, tuple((name, self._types[value]) for name, value in call.keywords))

    def _type_of(self, value: ScriptValue) -> Type:
        match value:
            case TypedValue(type=None):
                return UNKNOWN
            case TypedValue(type=Type() as written):
                return erase(written)
            case EitherValue(one=one, other=other):
                return _agreed({self._types[one], self._types[other]})
            case SequenceValue(kind=kind, items=items):
                return _sequence_type(kind, [self._types[item] for item in items])
            case ItemValue(container=container, index=index):
                return _item_type(self._types[container], index)
            case CallValue():
                return self._result_of(value.op, self.typed(value))
        return UNKNOWN

    def _result_of(self, op: str, call: TypedCall) -> Type:
        if (op, call) not in self._results:
            found = matches(self._whole_signatures(op), call)
            self._results[op, call] = _agreed({result_type(one.signature) for one in found})
        return self._results[op, call]

    def _whole_signatures(self, op: str) -> tuple[Signature, ...]:
        """None at all if one overload's schema is not known, since that may be the one that is picked."""
        if op not in self._signatures:
            declarations = self._overloads.of_family(op)
            self._signatures[op] = ()
            if all(one.known_signature is not None for one in declarations):
                self._signatures[op] = signatures_for(op, declarations, self._script, self._overloads)
        return self._signatures[op]


def _agreed(types: Collection[Type]) -> Type:
    if len(types) == 1:
        return next(iter(types))
    return UNKNOWN


def _sequence_type(kind: str, items: list[Type]) -> Type:
    if sum(1 for item in items for _ in item.walk()) > _MOST_PARTS:
        return UNKNOWN
    if kind == LIST:
        return Type(LIST, (_agreed(set(items)),))
    return Type(TUPLE, tuple(items))


def _item_type(container: Type, index: int | None) -> Type:
    if container.name in (LIST, "Dict"):
        return container.args[-1]
    if container.name == TUPLE and index is not None and 0 <= index < len(container.args):
        return container.args[index]
    return UNKNOWN
