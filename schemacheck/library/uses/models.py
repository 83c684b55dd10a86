"""What a saved model asks of its operators.

A model is one `SavedModel`, and one use for each operator that it needs. That use holds every distinct way in which
the model calls the operator, so a fault that hundreds of nodes share is found and reported once.
"""

from __future__ import annotations

import enum

import attrs

from schemacheck.library.uses.use import Use
from schemacheck.schema.values import Type


@attrs.frozen
class Sites:
    """Some like calls in a model."""

    # The first of them, as in "node `linear_1` in module `encoder.fc`".
    first: str
    count: int = 1

    def __add__(self, later: Sites) -> Sites:
        return Sites(self.first, self.count + later.count)

    def __str__(self) -> str:
        if self.count == 1:
            return self.first
        return f"{self.first} and {self.count - 1:,} more"


@attrs.frozen(kw_only=True)
class InModel(Use):
    """Any use that was read from a saved model."""

    # Changes whenever the archive's content does.
    digest: str = ""


@attrs.frozen(kw_only=True)
class ModelUse(InModel):
    """An operator that a model needs. A use of this very class shows nothing but the operator's name."""

    sites: Sites


@attrs.frozen(kw_only=True)
class Schemaless(ModelUse):
    """A target that no snapshot describes, such as `_operator.mul`. `op` is its name in the model."""


class Layout(enum.Enum):
    """The kinds of archive. Each value is for messages."""

    SCRIPT = "a TorchScript archive"
    EXPORT_FLAT = "a .pt2 archive in the old layout"
    EXPORT_PICKLED_WEIGHTS = "a .pt2 archive in the new layout, with pickled weights"
    EXPORT = "a .pt2 archive in the new layout"
    COMPILED = "an AOTInductor package"


@attrs.frozen(kw_only=True)
class SavedModel(InModel):
    """The archive as a whole, which a release must be able to open. `op` is the file's name."""

    layout: Layout
    # TorchScript's file version, or the major and minor version of an exported graph's JSON.
    version: tuple[int, ...] = ()
    # The release that saved it, such as "2.13.0+cpu". Empty if it does not say.
    saved_by: str = ""


# Exported graphs.


@attrs.frozen
class NodeValue:
    """An argument of a node. `kind` is the name of a schema type, such as "Tensor", "int" or "[]"."""

    kind: str
    # A number, a string or a truth value. None where the value is computed, or is of another kind.
    constant: int | float | str | None = None
    # Of a list. Where all are computed, one stands for all of its kind.
    items: tuple[NodeValue, ...] = ()


class Saved(enum.Enum):
    """How a node's argument was passed when the model was saved."""

    BY_POSITION = enum.auto()
    BY_KEYWORD = enum.auto()
    NOT_RECORDED = enum.auto()  # in files from before PyTorch 2.7


@attrs.frozen
class NodeArgument:
    name: str
    # None for a kind of value that we do not know.
    value: NodeValue | None
    saved: Saved


@attrs.frozen
class NodeResult:
    kind: str
    is_used: bool


@attrs.frozen
class Node:
    """One way in which an exported graph calls an operator."""

    arguments: tuple[NodeArgument, ...]
    results: tuple[NodeResult, ...]
    # The loader names a node that has no name of its own after its result, and may trip over that.
    has_name: bool


@attrs.frozen(kw_only=True)
class ExportedOperator(ModelUse):
    """An overload that a `torch.export` graph calls. The graph names each argument."""

    nodes: tuple[tuple[Node, Sites], ...]
    # The release that saved the graph, such as "2.13.0+cpu". Empty if it does not say.
    saved_by: str = ""


# TorchScript. The loader compiles the text again and picks overloads by type, and a result's type depends on the
# release's schemas. So the reader keeps how each value is made, and the rules work out the types.

# The place of a value in `Script.values`.
ValueId = int


@attrs.frozen
class TypedValue:
    """A literal, a parameter, an attribute or the like. Its type is None if the text does not show it."""

    type: Type | None


@attrs.frozen
class CallValue:
    """The result of an operator."""

    op: str
    positional: tuple[ValueId, ...]
    keywords: tuple[tuple[str, ValueId], ...]


@attrs.frozen
class ItemValue:
    """One item of a list, a tuple or a dict. `index` is None unless it is written as a number."""

    container: ValueId
    index: int | None


@attrs.frozen
class SequenceValue:
    """A list or a tuple that is written out. `kind` is "[]" or "()"."""

    kind: str
    items: tuple[ValueId, ...]


@attrs.frozen
class EitherValue:
    """A variable that is assigned in two places."""

    one: ValueId
    other: ValueId


ScriptValue = TypedValue | CallValue | ItemValue | SequenceValue | EitherValue


@attrs.frozen(cache_hash=True)
class Script:
    """The distinct values in a TorchScript archive's code. Each is made only from earlier ones."""

    values: tuple[ScriptValue, ...]
    # The archive's file version. Below an operator's last change, the loader uses the operator's old schema.
    version: int


@attrs.frozen(cache_hash=True)
class ResultUse:
    """What TorchScript code does with the result of a call."""

    is_used: bool = False
    # The number of variables that the result is unpacked into.
    unpacked: int | None = None
    # The type that a function which returns the result is annotated with.
    returned_as: Type | None = None


@attrs.frozen
class ScriptCall:
    """One way in which TorchScript code calls an operator."""

    call: ValueId
    result: ResultUse


@attrs.frozen(kw_only=True)
class ScriptedOperator(ModelUse):
    """An operator that TorchScript code calls. The code names no overload."""

    script: Script = attrs.field(repr=False)
    calls: tuple[tuple[ScriptCall, Sites], ...]
