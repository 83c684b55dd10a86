"""What a saved model asks of its operators.

A model is one `SavedModel`, and one use for each operator that it needs. That use holds every distinct way in which
the model calls the operator, so a fault that hundreds of nodes share is found and reported once.
"""

from __future__ import annotations

import enum

from msgspec import Struct

from schemacheck.library.uses.use import Use
from schemacheck.schema.values import Type


class Sites(Struct, frozen=True):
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


class InModel(Use, frozen=True, kw_only=True):
    """Any use that was read from a saved model."""

    # Changes whenever the archive's content does.
    digest: str = ""


class ModelUse(InModel, frozen=True, kw_only=True):
    """An operator that a model needs. A use of this very class shows nothing but the operator's name."""

    sites: Sites


class Schemaless(ModelUse, frozen=True, kw_only=True):
    """A target that no snapshot describes, such as `_operator.mul`. `op` is its name in the model."""


class Layout(enum.Enum):
    """The kinds of archive. Each value is for messages."""

    SCRIPT = "a TorchScript archive"
    EXPORT_FLAT = "a .pt2 archive in the old layout"
    EXPORT_PICKLED_WEIGHTS = "a .pt2 archive in the new layout, with pickled weights"
    EXPORT = "a .pt2 archive in the new layout"
    COMPILED = "an AOTInductor package"


class SavedModel(InModel, frozen=True, kw_only=True):
    """The archive as a whole, which a release must be able to open. `op` is the file's name."""

    layout: Layout
    # TorchScript's file version, or the major and minor version of an exported graph's JSON.
    version: tuple[int, ...] = ()
    # The release that saved it, such as "2.13.0+cpu". Empty if it does not say.
    saved_by: str = ""


# Exported graphs.


class NodeValue(Struct, frozen=True):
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


class NodeArgument(Struct, frozen=True):
    name: str
    # None for a kind of value that we do not know.
    value: NodeValue | None
    saved: Saved


class NodeResult(Struct, frozen=True):
    kind: str
    is_used: bool


class Node(Struct, frozen=True):
    """One way in which an exported graph calls an operator."""

    arguments: tuple[NodeArgument, ...]
    results: tuple[NodeResult, ...]
    # The loader names a node that has no name of its own after its result, and may trip over that.
    has_name: bool


class ExportedOperator(ModelUse, frozen=True, kw_only=True):
    """An overload that a `torch.export` graph calls. The graph names each argument."""

    nodes: tuple[tuple[Node, Sites], ...]
    # The release that saved the graph, such as "2.13.0+cpu". Empty if it does not say.
    saved_by: str = ""


# TorchScript. The loader compiles the text again and picks overloads by type, and a result's type depends on the
# release's schemas. So the reader keeps how each value is made, and the rules work out the types.

# The place of a value in `Script.values`.
ValueId = int


class TypedValue(Struct, frozen=True):
    """A literal, a parameter, an attribute or the like. Its type is None if the text does not show it."""

    type: Type | None


class CallValue(Struct, frozen=True):
    """The result of an operator."""

    op: str
    positional: tuple[ValueId, ...]
    keywords: tuple[tuple[str, ValueId], ...]


class ItemValue(Struct, frozen=True):
    """One item of a list, a tuple or a dict. `index` is None unless it is written as a number."""

    container: ValueId
    index: int | None


class SequenceValue(Struct, frozen=True):
    """A list or a tuple that is written out. `kind` is "[]" or "()"."""

    kind: str
    items: tuple[ValueId, ...]


class EitherValue(Struct, frozen=True):
    """A variable that is assigned in two places."""

    one: ValueId
    other: ValueId


ScriptValue = TypedValue | CallValue | ItemValue | SequenceValue | EitherValue


class Script(Struct, frozen=True, cache_hash=True):
    """The distinct values in a TorchScript archive's code. Each is made only from earlier ones."""

    values: tuple[ScriptValue, ...]
    # The archive's file version. Below an operator's last change, the loader uses the operator's old schema.
    version: int


class ResultUse(Struct, frozen=True, cache_hash=True):
    """What TorchScript code does with the result of a call."""

    is_used: bool = False
    # The number of variables that the result is unpacked into.
    unpacked: int | None = None
    # The type that a function which returns the result is annotated with.
    returned_as: Type | None = None


class ScriptCall(Struct, frozen=True):
    """One way in which TorchScript code calls an operator."""

    call: ValueId
    result: ResultUse


class ScriptedOperator(ModelUse, frozen=True, kw_only=True):
    """An operator that TorchScript code calls. The code names no overload."""

    script: Script
    calls: tuple[tuple[ScriptCall, Sites], ...]
