"""Reads the graphs that `torch.export.save` writes, with their subgraphs."""

from __future__ import annotations

import re
from collections.abc import Sequence

from schemacheck.library.places import Location
from schemacheck.library.uses.models import (
    ExportedOperator,
    InModel,
    ModelUse,
    Node,
    NodeArgument,
    NodeResult,
    Saved,
    Schemaless,
)
from schemacheck.readers.models.archive import require_shallow
from schemacheck.readers.models.json_data import field, optional_field
from schemacheck.readers.models.node_values import Tagged, names_in, read_value, untag
from schemacheck.readers.models.tally import Tally, shortened

_OPERATOR = re.compile(r"torch\.ops\.(\w{1,256})\.(\w{1,256})\.(\w{1,256})", re.ASCII)
_HIGHER_ORDER = "torch.ops.higher_order."
_SAVED = {1: Saved.BY_POSITION, 2: Saved.BY_KEYWORD}


class ExportedGraphs:
    """Collects the operators of one archive, which may hold several programs."""

    def __init__(self) -> None:
        self._nodes: Tally[Node] = Tally()
        # Operators that are handed to another node, as `auto_functionalized` is handed one that writes.
        self._handed_on: Tally[None] = Tally()
        self._python_targets: Tally[None] = Tally()
        self.saved_by = ""

    def add_program(self, program: object, name: str | None = None) -> None:
        """`name` tells the programs of one archive apart."""
        self.saved_by = shortened(optional_field(program, "torch_version", str) or "")
        within = ""
        if name is not None:
            within = f" of program `{shortened(name)}`"
        self._add_graph(field(field(program, "graph_module", dict), "graph", dict), within, depth=0)

    def uses(self, location: Location) -> list[InModel]:
        uses: list[InModel] = []
        for op in self._nodes.operators():
            sites, nodes = self._nodes.sites(op), self._nodes.forms(op)
            uses.append(ExportedOperator(op=op, location=location, sites=sites, nodes=nodes, saved_by=self.saved_by))
        for op in self._handed_on.operators():
            uses.append(ModelUse(op=op, location=location, sites=self._handed_on.sites(op)))
        for target in self._python_targets.operators():
            sites = self._python_targets.sites(target)
            uses.append(Schemaless(op=target, location=location, sites=sites, unchecked=_why_unchecked(target)))
        return uses

    def _add_graph(self, graph: object, within: str, depth: int) -> None:
        require_shallow(depth)
        nodes = field(graph, "nodes", list)
        used = set(names_in(optional_field(graph, "outputs", list)))
        for node in nodes:
            for argument in field(node, "inputs", list):
                used.update(names_in(field(argument, "arg", dict)))
        for node in nodes:
            self._add_node(node, used, within, depth)

    def _add_node(self, node: object, used: set[str], within: str, depth: int) -> None:
        target = field(node, "target", str)
        where = _describe(node) + within
        if op := _operator_name(target):
            self._nodes.add(op, _read_node(node, used), where)
        else:
            self._python_targets.add(shortened(target), None, where)
        for argument in field(node, "inputs", list):
            self._add_nested(untag(field(argument, "arg", dict)), where, within, depth)

    def _add_nested(self, argument: Tagged, where: str, within: str, depth: int) -> None:
        """Add the subgraphs and the operators that an argument holds. The loader looks up every one."""
        require_shallow(depth)
        tag, content = argument
        if tag == "as_graph":
            name = field(content, "name", str)
            self._add_graph(field(content, "graph", dict), f" in subgraph `{shortened(name)}`", depth + 1)
        elif tag == "as_operator" and isinstance(content, str):
            if op := _operator_name(content):
                self._handed_on.add(op, None, where)
            else:
                self._python_targets.add(shortened(content), None, where)
        elif tag == "as_string_to_argument" and isinstance(content, dict):
            for value in content.values():
                self._add_nested(untag(value), where, within, depth + 1)


def schema_version(program: object) -> tuple[int, int]:
    """The major and minor version of a program's JSON. Early releases wrote a bare number."""
    if isinstance(program, dict) and isinstance(program.get("schema_version"), int):
        return field(program, "schema_version", int), 0
    version = field(program, "schema_version", dict)
    return field(version, "major", int), field(version, "minor", int)


def _operator_name(target: str) -> str | None:
    """`ns::name.overload`, if the target is an overload of an operator with a schema."""
    match = _OPERATOR.fullmatch(target)
    if match is None or target.startswith(_HIGHER_ORDER):
        return None
    namespace, name, overload = match.groups()
    if overload == "default":
        return f"{namespace}::{name}"
    return f"{namespace}::{name}.{overload}"


def _why_unchecked(target: str) -> str:
    if target.startswith(_HIGHER_ORDER):
        return "it is a higher-order operator, which has no schema"
    return "it is a Python function, which has no schema"


def _read_node(node: object, used: set[str]) -> Node:
    arguments = []
    for argument in field(node, "inputs", list):
        value = read_value(untag(field(argument, "arg", dict)))
        saved = _SAVED.get(optional_field(argument, "kind", int) or 0, Saved.NOT_RECORDED)
        arguments.append(NodeArgument(shortened(field(argument, "name", str)), value, saved))
    results = []
    for output in field(node, "outputs", list):
        value = read_value(untag(output))
        kind = "" if value is None else value.kind
        results.append(NodeResult(kind, is_used=not used.isdisjoint(names_in(output))))
    return Node(tuple(arguments), tuple(results), has_name=bool(optional_field(node, "name", str)))


def _describe(node: object) -> str:
    """As in "node `linear_1` in module `encoder.fc`"."""
    name = optional_field(node, "name", str) or next(names_in(field(node, "outputs", list)), None)
    where = "an unnamed node" if name is None else f"node `{shortened(name)}`"
    metadata = optional_field(node, "metadata", dict) or {}
    # The stack is a list of modules, outermost first, each written as `key,path,class`.
    stack = optional_field(metadata, "nn_module_stack", str) or ""
    innermost: Sequence[str] = stack.rpartition(";")[2].split(",", 2)
    if len(innermost) == 3 and innermost[1]:
        where += f" in module `{shortened(innermost[1])}`"
    return where
