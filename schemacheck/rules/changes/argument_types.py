"""Rules about the type of an argument that both schemas have."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache

from schemacheck.rules.change import USE_A_NEW_OVERLOAD, ArgumentPair, Change, format_type
from schemacheck.rules.changes.samples import samples
from schemacheck.rules.rule import (
    EVERYONE,
    EXPORT,
    KEYWORD,
    OFF,
    POSITIONAL,
    SCRIPT,
    SCRIPT_BREAKS,
    WARNING,
    Rule,
    ShownBy,
)
from schemacheck.schema.call_values import Value
from schemacheck.schema.conversion import NotModelled, WrongType, convert
from schemacheck.schema.subtyping import is_subtype
from schemacheck.schema.values import ENUMS, LIST, Argument, Type

ARGUMENT_TYPE_CHANGED = Rule(
    id="argument-type-changed",
    summary="An argument's new type does not cover the old one.",
    why=(
        "Old values are refused or converted. Python converts some on the way in, such as `int` to `float`, but "
        "TorchScript does not."
    ),
    callers=EVERYONE,
    fix=(
        "Keep the old type, or add an overload. You may also widen the old type (`T` to `T?`, `int` to `Scalar`), "
        "if every kernel takes the new values."
    ),
    old="m::f(Tensor x, int? dim) -> Tensor",
    new="m::f(Tensor x, int dim) -> Tensor",
    note_without_call=SCRIPT_BREAKS,
)

LIST_SIZE_CHANGED = Rule(
    id="list-size-changed",
    summary="The N of a sized list has changed.",
    why="N lets one number stand for N copies. Such calls now fail, or get another list.",
    callers=(POSITIONAL, KEYWORD, SCRIPT),
    fix="Restore the size.",
    old="m::f(Tensor x, int[2] size) -> Tensor",
    new="m::f(Tensor x, int[] size) -> Tensor",
    note_without_call=SCRIPT_BREAKS,
)

SYMINT_NARROWED = Rule(
    id="symint-narrowed",
    summary="`SymInt` became a plain integer.",
    why="Exporting a call that passes a dynamic size fails, because the size has to be a constant.",
    callers=(EXPORT,),
    fix="Keep `SymInt`.",
    old="m::f(Tensor x, SymInt k) -> Tensor",
    new="m::f(Tensor x, int k) -> Tensor",
    torch=OFF,
    departure="PyTorch compares `SymInt` as `int`.",
    shown_by=ShownBy.PASSING_A_DYNAMIC_SIZE,
    release_note="A dynamic size can no longer be passed.",
)

BROADCAST_LOST = Rule(
    id="broadcast-lost",
    summary="`int[N]` became `SymInt[N]`.",
    why=(
        "`torch.ops` lets one number stand for an `int[N]`, but not for a `SymInt[N]`. This is how "
        "`torch.ops.aten.conv2d(x, w, None, 1)` stopped working."
    ),
    callers=(POSITIONAL, KEYWORD),
    fix="Keep `int[N]`, and add an overload that takes `SymInt[N]`.",
    old="m::f(Tensor x, int[2] stride) -> Tensor",
    new="m::f(Tensor x, SymInt[2] stride) -> Tensor",
    torch=OFF,
    departure="PyTorch compares `SymInt` as `int`.",
    release_note="One number no longer stands for the whole list.",
)

ENUM_CHANGED = Rule(
    id="enum-changed",
    summary="One of `ScalarType`, `Layout` and `MemoryFormat` became another, or a type that refuses its values.",
    why=(
        "Python refuses the old values, and saved models read the old number as something else. A plain `int` takes "
        "`torch.float64`, but `SymInt` and `int[]` do not. `Scalar`, `Any` and unions take no memory format."
    ),
    callers=EVERYONE,
    fix=USE_A_NEW_OVERLOAD,
    old="m::f(Tensor x, ScalarType kind) -> Tensor",
    new="m::f(Tensor x, Layout kind) -> Tensor",
    torch=OFF,
    departure="PyTorch compares all three as `int`.",
)

ENUM_REINTERPRETED = Rule(
    id="enum-reinterpreted",
    summary="An integer became `ScalarType`, `Layout` or `MemoryFormat`, or the reverse.",
    why="Calls are still accepted, but the kernel gets 7 for `torch.float64`, or `torch.int32` for 3.",
    callers=EVERYONE,
    fix="Check that the kernel copes with what old callers pass.",
    old="m::f(Tensor x, ScalarType dtype) -> Tensor",
    new="m::f(Tensor x, int dtype) -> Tensor",
    default=WARNING,
    torch=OFF,
    departure="PyTorch compares all three as `int`.",
)

CONVERSION_LOST = Rule(
    id="conversion-lost",
    summary="A `float`, `complex` or `Device` was widened to a type that does not convert its values.",
    why=(
        'Python used to turn 2 into 2.0, or "cpu" into a device. The kernel now gets what the caller wrote, which '
        "can silently change the dtype of a result."
    ),
    callers=(POSITIONAL, KEYWORD),
    fix="Convert the value in the kernel.",
    old="m::f(Tensor x, float k) -> Tensor",
    new="m::f(Tensor x, Scalar k) -> Tensor",
    default=WARNING,
    torch=OFF,
    departure="PyTorch asks only whether the new type covers the old.",
)

DISPATCH_TENSOR_LOST = Rule(
    id="dispatch-tensor-lost",
    summary="The operator has no tensor argument left that the dispatcher is sure to see.",
    why=(
        "The dispatcher does not look inside `Tensor[]?`, `Any` or a union. With a kernel for one backend, every "
        "call fails."
    ),
    callers=EVERYONE,
    fix="Keep the type, or register a `CompositeExplicitAutograd` or `BackendSelect` kernel.",
    old="m::f(Tensor[] xs) -> Tensor",
    new="m::f(Tensor[]? xs) -> Tensor",
    default=WARNING,
    torch=OFF,
    departure="PyTorch asks only whether the new type covers the old.",
)

RULES = (
    ARGUMENT_TYPE_CHANGED,
    LIST_SIZE_CHANGED,
    SYMINT_NARROWED,
    BROADCAST_LOST,
    ENUM_CHANGED,
    ENUM_REINTERPRETED,
    CONVERSION_LOST,
    DISPATCH_TENSOR_LOST,
)

# The types that convert what Python passes: 2 becomes 2.0, and "cpu" a device.
_CONVERTING = ("float", "complex", "Device")

# The name of a part of the old type, and that of the part of the new type that now takes its values.
_NamePair = tuple[str, str]


def still_accepts(old: Argument, new: Argument) -> bool:
    """Whether PyTorch's own check takes the new type for the old."""
    return is_subtype(old.type, new.type) and old.type.list_size == new.type.list_size


def type_changes(old: Argument, new: Argument) -> Iterator[Change]:
    """At most one change: the worst."""
    if old.type == new.type:
        return

    def change(rule: Rule, consequence: str = "") -> Change:
        return Change(rule, old.name, f"{_retyping(old, new)}{consequence}.", values=new.type, old=old, new=new)

    if not is_subtype(old.type, new.type):
        yield change(ARGUMENT_TYPE_CHANGED)
        return
    if old.type.list_size != new.type.list_size:
        yield change(LIST_SIZE_CHANGED)
        return
    # The rest are changes that PyTorch's subtyping cannot see.
    parts = _changed_parts(old.type, new.type)
    if _loses_broadcast(old.type.required, new.type.required):
        yield change(BROADCAST_LOST, ", so one number no longer stands for the whole list")
    elif any(was == "SymInt" and now in ("int", *ENUMS) for was, now in parts):
        yield change(SYMINT_NARROWED, ", so a dynamic size can no longer be passed")
    elif any(was in ENUMS and now in ENUMS for was, now in parts):
        yield change(ENUM_CHANGED, ", so its old values are refused or misread")
    elif _refuses_an_enum(old, new.type):
        yield change(ENUM_CHANGED, ", so its old values are refused")
    elif any(was in ENUMS or now in ENUMS for was, now in parts):
        yield change(ENUM_REINTERPRETED, ", so the kernel gets its values in another form")
    elif any(was in _CONVERTING for was, _ in parts):
        yield change(CONVERSION_LOST, ", so its values are no longer converted")


def _retyping(old: Argument, new: Argument) -> str:
    return f"Argument `{old.name}` changed from {format_type(old)} to {format_type(new)}"


def _loses_broadcast(old: Type, new: Type) -> bool:
    return old.size is not None and old.args[0].name == "int" and new.args[0].name == "SymInt"


def _refuses_an_enum(old: Argument, new: Type) -> bool:
    if not any(part.name in ENUMS for part in old.type.walk()):
        return False
    return any(_is_refused(new, value) and not _is_refused(old.type, value) for value in samples(old.type, old.name, 1))


def _is_refused(type_: Type, value: Value) -> bool:
    try:
        convert(type_, value)
    except WrongType:
        return True
    except NotModelled:
        pass
    return False


@lru_cache(maxsize=4096)
def _changed_parts(old: Type, new: Type) -> list[_NamePair]:
    return [(was, now) for was, now in _matching_parts(old, new) if was != now]


def _matching_parts(old: Type, new: Type) -> Iterator[_NamePair]:
    """Goes through the innermost parts of the old type. The new type covers the old one."""
    old, new = old.required, new.required
    if old.name == "Union":
        # A union never converted its values, so it has no conversion to lose.
        for member in old.args:
            yield from ((was, now) for was, now in _matching_parts(member, new) if was not in _CONVERTING)
    elif new.name == "Union" and old.name not in _CONVERTING:
        covering = next((member for member in new.args if is_subtype(old, member)), old)
        yield from _matching_parts(old, covering)
    elif not old.args:
        yield old.name, new.name
    elif old.name == new.name:
        for old_part, new_part in zip(old.args, new.args, strict=True):
            yield from _matching_parts(old_part, new_part)
    else:
        for old_part in old.args:
            yield from _matching_parts(old_part, new)


def dispatch_changes(pairs: Sequence[ArgumentPair]) -> Iterator[Change]:
    """The dispatcher picks a kernel by the tensors that it sees, and it may no longer see any."""
    hidden = [(old, new) for old, new in pairs if _dispatcher_sees(old.type) and not _dispatcher_sees(new.type)]
    if not hidden:
        return
    # An argument that was optional may be None in old calls, so it is no help.
    if any(_dispatcher_sees(new.type) and old.type.name in ("Tensor", LIST) for old, new in pairs):
        return
    old, new = hidden[0]
    if is_subtype(old.type, new.type):
        message = f"{_retyping(old, new)}, which the dispatcher cannot see."
        effect = "finds no kernel now, unless there is one for every backend"
        yield Change(DISPATCH_TENSOR_LOST, old.name, message, values=new.type, old=old, new=new, effect=effect)


def _dispatcher_sees(type_: Type) -> bool:
    """It sees `Tensor`, `Tensor?`, `Tensor[]` and `Tensor?[]`."""
    if type_.name == LIST:
        type_ = type_.args[0]
    return type_.required.name == "Tensor"
