"""Binds the nodes of a `torch.export` graph as its loader does.

The loader walks the schema's arguments, and looks each up in the node by name. It drops what the schema does not name,
and leaves no gap for what the node lacks. Python's rules for calls apply only when the node runs.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from msgspec import Struct

from schemacheck.library.declarations import Declaration
from schemacheck.library.uses.models import ExportedOperator, Node, NodeArgument, NodeValue, Saved
from schemacheck.readers import builtin
from schemacheck.rules.problems.faults import Judgement
from schemacheck.rules.problems.models.exported_results import result_misfits
from schemacheck.rules.problems.models.misfits import (
    Misfit,
    PlacedMisfit,
    as_judgement,
    differs,
    fails_to_load,
    fails_to_run,
)
from schemacheck.rules.problems.models.saving_side import baseline_signatures, changed_defaults, same_value
from schemacheck.rules.problems.subject import Subject
from schemacheck.schema.binding import Call, Refused, bind
from schemacheck.schema.call_values import NONE, SOME_TENSOR, UNKNOWN, Value, literal, sequence
from schemacheck.schema.parser import parse
from schemacheck.schema.values import LIST, Argument, Default, Signature, full_name
from schemacheck.wording import format_names


class LoadedCall(Struct, frozen=True):
    """The Python call that the loader makes of a node."""

    positional: list[NodeArgument]
    keywords: list[NodeArgument]
    # Saved arguments that the schema does not name.
    dropped: list[NodeArgument]
    # Positional arguments with no default, which the node lacks.
    missing: list[str]


def check_exported(use: ExportedOperator, declarations: Sequence[Declaration], subject: Subject) -> Judgement:
    saved_with = _saving_signature(use, subject)
    found: list[PlacedMisfit] = []
    for node, sites in use.nodes:
        attempts = []
        for declaration in declarations:
            call = _load(node, declaration.signature)
            misfits = _misfits(node, call, declaration.signature, saved_with)
            attempts.append([PlacedMisfit(misfit, sites, declaration) for misfit in misfits])
        # The node need fit only one of several declarations.
        best = min(attempts, key=len)
        found += best
    return as_judgement(use, found)


def _saving_signature(use: ExportedOperator, subject: Subject) -> Signature | None:
    release = builtin.release_of_version(use.saved_by)
    if release is not None and (text := builtin.schema_in(release, use.op)):
        return parse(text)
    candidates = {one for one in baseline_signatures(use, subject) if full_name(one) == use.op}
    if len(candidates) != 1:
        return None
    return candidates.pop()


def _load(node: Node, signature: Signature) -> LoadedCall:
    saved = {argument.name: argument for argument in node.arguments}
    call = LoadedCall([], [], [], [])
    for argument in signature.arguments:
        given = saved.pop(argument.name, None)
        is_required = argument.default is None and not argument.keyword_only
        if given is None:
            if is_required:
                call.missing.append(argument.name)
            continue
        if given.saved is Saved.BY_POSITION or (given.saved is Saved.NOT_RECORDED and is_required):
            call.positional.append(given)
        else:
            call.keywords.append(given)
    call.dropped.extend(saved.values())
    return call


def _misfits(node: Node, call: LoadedCall, signature: Signature, saved_with: Signature | None) -> list[Misfit]:
    failure = _failure(call, signature)
    if failure is not None:
        return [failure, *result_misfits(node, signature)]
    misfits = [*_drops(call, saved_with), *_slides(call, signature), *_truncations(call, signature, saved_with)]
    if saved_with is not None:
        given_then = {argument.name for argument in node.arguments}
        given_now = {argument.name for argument in signature.arguments[: len(call.positional)]}
        given_now |= {argument.name for argument in call.keywords}
        misfits += changed_defaults(saved_with, given_then, signature, given_now)
    return [*misfits, *result_misfits(node, signature)]


def _failure(call: LoadedCall, signature: Signature) -> Misfit | None:
    if call.missing:
        clause = f"has no value for {format_names(call.missing)}, which the schema requires"
        if call.dropped:
            clause += f". It has {format_names(one.name for one in call.dropped)}, which the schema does not name"
        return fails_to_load(("missing", *call.missing), clause)
    positional = tuple(_as_value(argument.value) for argument in call.positional)
    keywords = tuple((argument.name, _as_value(argument.value)) for argument in call.keywords)
    binding = bind(signature, Call(positional, keywords))
    if isinstance(binding, Refused):
        return fails_to_run((binding.reason, binding.names), binding.describe())
    return None


def _as_value(saved: NodeValue | None) -> Value:
    if saved is None:
        return UNKNOWN
    if saved.constant is not None:
        return literal(saved.constant)
    if saved.kind == LIST:
        return sequence(LIST, [_as_value(item) for item in saved.items])
    if saved.kind == "Tensor":
        return SOME_TENSOR
    if saved.kind == NONE.kind:
        return NONE
    if saved.kind == "str":
        return UNKNOWN  # some strings name a device, and some do not
    return Value(saved.kind, f"<{saved.kind}>")


def _as_default(saved: NodeValue | None) -> Default | None:
    """The default that has this value, if the value is a constant."""
    if saved is None:
        return None
    if saved.kind == NONE.kind:
        return Default("none", None)
    if saved.constant is not None:
        return Default(saved.kind, saved.constant)
    items = tuple(_as_default(item) for item in saved.items)
    if saved.kind == LIST and None not in items:
        return Default("list", items)
    return None


def _is_default_of(saved: NodeArgument, argument: Argument | None) -> bool:
    value = _as_default(saved.value)
    if argument is None or argument.default is None or value is None:
        return False
    return same_value(value, argument.default)


def _named(name: str, signature: Signature | None) -> Argument | None:
    if signature is None:
        return None
    return next((argument for argument in signature.arguments if argument.name == name), None)


def _drops(call: LoadedCall, saved_with: Signature | None) -> Iterator[Misfit]:
    for dropped in call.dropped:
        # A schema with no such argument does what the argument's default did.
        if not _is_default_of(dropped, _named(dropped.name, saved_with)):
            clause = f"passes `{dropped.name}`, which the schema does not name, so the loader drops it"
            yield differs(("dropped", dropped.name), clause)


def _slides(call: LoadedCall, signature: Signature) -> Iterator[Misfit]:
    slid = [pair for pair in zip(call.positional, signature.arguments, strict=False) if pair[0].name != pair[1].name]
    for saved, receiver in slid:
        # Nothing changes if every argument still ends up with its default.
        if not (_is_default_of(saved, receiver) and _is_default_of(saved, _named(saved.name, signature))):
            clause = f"passes `{saved.name}` by position, and its value slides into `{receiver.name}`"
            yield differs(("slid", saved.name, receiver.name), clause)
            return  # the arguments after it slide for the same reason


def _truncations(call: LoadedCall, signature: Signature, saved_with: Signature | None) -> Iterator[Misfit]:
    """`torch.ops` takes any number for a `bool`, and keeps only whether it is zero."""
    for saved in [*call.positional, *call.keywords]:
        if saved.value is None or saved.value.kind not in ("int", "float") or saved.value.constant in (0, 1):
            continue
        if _is_bool(_named(saved.name, signature)) and not _is_bool(_named(saved.name, saved_with)):
            clause = f"passes a number for `{saved.name}`, which is a `bool`, so it becomes `True`"
            yield differs(("truncated", saved.name), clause)


def _is_bool(argument: Argument | None) -> bool:
    return argument is not None and argument.type.required.name in ("bool", "SymBool")
