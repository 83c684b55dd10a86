"""Runs each example call on real operators, under the old schema and the new, and checks what its comment claims."""

import ast
import os
from contextlib import contextmanager
from itertools import count
from types import SimpleNamespace

import pytest
import torch
from hypothesis import assume, given

import schemacheck
from schemacheck.rules.catalogue import CHANGE_RULES
from schemacheck.rules.demonstration import demonstrate
from tests.support.strategies import callable_types, edits, seeded

EXAMPLES = int(os.environ.get("EXAMPLES", "1500"))
NO_CALL = {
    *("schema-lost", "core-tag-dropped", "keyword-inserted", "keywords-reordered", "out-made-positional"),
    *("write-mark-unnamed", "alias-renamed", "return-renamed", "return-named", "varargs-changed"),
    *("forward-argument-changed", "forward-argument-added", "forward-shape-changed"),
}
_namespaces = (f"examples{number}" for number in count())


class Placeholders(dict):
    """A tensor of its own for each name."""

    def __missing__(self, name):
        if name == "getattr":
            raise KeyError(name)
        return self.setdefault(name, torch.full((2, 2), float(sum(name.encode()))))


def leaves(value):
    if isinstance(value, dict | list | tuple):
        return [leaf for item in (value.values() if isinstance(value, dict) else value) for leaf in leaves(item)]
    return [value]


def result_of(type_, alias_of):
    """The least that a return's type promises."""
    kind = type_.kind()
    if kind == "TensorType":
        return torch.zeros(1) if alias_of is None else alias_of
    if kind == "TupleType":
        return tuple(result_of(element, None) for element in type_.elements())
    if kind == "UnionType":
        return result_of(type_.containedTypes()[0], None)
    plain = {"ListType": [], "DictType": {}, "StringType": "", "BoolType": True, "FloatType": 0.0, "ComplexType": 0j}
    return (plain | {"OptionalType": None, "NoneType": None, "DeviceObjType": torch.device("cpu")}).get(kind, 0)


def kernel_for(text, seen):
    """A kernel that does what its schema declares: it writes, aliases and returns accordingly."""
    schema = torch._C.parse_schema(text)
    pieces = schemacheck.parse(text).arguments

    def kernel(*args, **kwargs):
        values = {a.name: a.default_value for a in schema.arguments if a.has_default_value()}
        values |= dict(zip((a.name for a in schema.arguments), args, strict=False)) | kwargs
        seen.overload, seen.received = schema.overload_name, {name: repr(value) for name, value in values.items()}
        seen.written = {a.name for a in pieces if any(part.alias and part.alias.write for part in a.type.walk())}
        for tensor in (leaf for name in seen.written for leaf in leaves(values[name]) if torch.is_tensor(leaf)):
            tensor.add_(1)
        owners = {
            name: values[a.name]
            for a in schema.arguments
            if a.alias_info and torch.is_tensor(values[a.name])
            for name in a.alias_info.before_set
        }
        sets = [min(r.alias_info.before_set, default=None) if r.alias_info else None for r in schema.returns]
        results = tuple(result_of(r.type, owners.get(name)) for r, name in zip(schema.returns, sets, strict=True))
        return results[0] if len(results) == 1 else results or None

    return kernel


@contextmanager
def defined(lines, key, kernel=None):
    namespace, seen = next(_namespaces), SimpleNamespace(received=None, overload=None, written=None)
    with torch.library._scoped_library(namespace, "DEF") as library:
        for text in lines.split("\n"):
            library.define(text.removeprefix("m::"))
            library.impl(text.removeprefix("m::").partition("(")[0], kernel or kernel_for(text, seen), key)
        yield namespace, seen


def run(lines, call, key="CompositeImplicitAutograd"):
    with defined(lines, key) as (namespace, seen):
        names = Placeholders(torch=torch)
        seen.error = seen.result = None
        try:
            seen.result = eval(call.replace("torch.ops.m.", f"torch.ops.{namespace}."), {}, names)
        except (RuntimeError, TypeError, AttributeError, ValueError) as error:
            seen.error = error
        del names["torch"]
        seen.changed = {name for name, tensor in names.items() if tensor[0, 0] != sum(name.encode())}
        seen.aliases = [name for leaf in leaves(seen.result) for name, tensor in names.items() if leaf is tensor]
        return seen


def exports(lines, call):
    with defined(lines, "CompositeExplicitAutograd", lambda x, *args, **kwargs: x.clone()) as (namespace, _):

        class Model(torch.nn.Module):
            def forward(self, x):
                eval(call.replace("torch.ops.m.", f"torch.ops.{namespace}."), {}, Placeholders(torch=torch, x=x))
                return x + 1

        try:
            torch.export.export(Model(), (torch.ones(3),), dynamic_shapes=({0: torch.export.Dim("n")},))
        except torch._dynamo.exc.UserError as error:
            assert "Constraints violated" in str(error)
            return False
        return True


def assert_as_claimed(old, new, example):
    claim = example.partition("  # ")[2]
    key = "CPU" if claim.startswith("finds no kernel") else "CompositeImplicitAutograd"
    if claim.startswith("no longer exports"):
        assert exports(old, example) and not exports(new, example)
        return None
    before, after = run(old, example, key), run(new, example, key)
    assert before.error is None
    if claim == "now raises" or key == "CPU":
        assert after.error is not None
        assert key != "CPU" or "no tensor arguments" in str(after.error)
        return None
    assert after.error is None
    if claim.startswith(("now writes to", "no longer writes to")):
        assert (before.changed, before.written) != (after.changed, after.written)
    elif claim.startswith("now runs this overload"):
        assert before.overload != after.overload
    elif claim.startswith(("now runs with", "the kernel now gets")):
        assert before.received != after.received
    else:
        assert claim.startswith("now returns") or claim.endswith("may share memory differently")
        return before, after
    return None


@pytest.mark.parametrize("rule", [rule for rule in CHANGE_RULES if rule.old], ids=lambda rule: rule.id)
def test_each_rules_example(rule):
    (finding,) = [finding for finding in demonstrate(rule) if finding.rule == rule.id]
    assert (finding.example is None) == (rule.id in NO_CALL)
    if finding.example and (outcomes := assert_as_claimed(rule.old, rule.new, finding.example)):
        before, after = outcomes
        assert (repr(before.result), before.aliases) != (repr(after.result), after.aliases)


@pytest.mark.parametrize(
    ("old", "new"), [("SymInt[] k", "int[] k"), ("SymInt? k=None", "int? k=None"), ("*, SymInt[2] k", "*, int[2] k")]
)
def test_dynamic_sizes_in_lists_and_optionals(old, new):
    old, new = (f"m::f(Tensor x, {argument}) -> Tensor" for argument in (old, new))
    (finding,) = schemacheck.compare(old, new).findings
    assert_as_claimed(old, new, finding.example)


ENUM_VALUES = {"ScalarType": "torch.float64", "Layout": "torch.strided", "MemoryFormat": "torch.channels_last"}
# A type around `{}`, and a value of that type around `{}`.
PLACES_FOR_AN_ENUM = {
    "{}": "{}",
    "{}?": "{}",
    "{}[]": "[{}]",
    "{}[2]?": "[{}] * 2",
    "{}?[]": "[{}]",
    "{}[][]": "[[{}]]",
    "({}, bool)": "({}, True)",
    "({}?, bool)": "({}, True)",
    "({}[], bool)": "([{}], True)",
    "Dict(str, {})": "{{'k': {}}}",
    "Union({}, str)": "{}",
}


@pytest.mark.parametrize("place", PLACES_FOR_AN_ENUM)
@pytest.mark.parametrize("enum", ENUM_VALUES)
def test_an_enum_that_becomes_another_type_fails_the_check_where_torch_refuses_it(place, enum):
    old = f"m::f(Tensor x, {place.format(enum)} a) -> Tensor"
    call = f"torch.ops.m.f(x, {PLACES_FOR_AN_ENUM[place].format(ENUM_VALUES[enum])})"
    compared = 0
    for new_type in ["Any", *map(place.format, ["int", "SymInt", "Scalar", "Any", "Union(int, str)"])]:
        new = f"m::f(Tensor x, {new_type} a) -> Tensor"
        findings = schemacheck.compare(old, new).findings
        # That rule is for TorchScript's sake too, whatever Python does.
        if any(finding.rule == "argument-type-changed" for finding in findings) or not can_be_defined(new):
            continue
        compared += 1
        is_broken = run(old, call).error is None and run(new, call).error is not None
        errors = [finding for finding in findings if finding.level == "error"]
        assert bool(errors) == is_broken, new
        for finding in errors:
            assert_as_claimed(old, new, finding.example)
    assert compared >= 3


def can_be_defined(text):
    try:
        with defined(text, "CompositeImplicitAutograd"):
            return True
    except (RuntimeError, ValueError):
        return False


@seeded(EXAMPLES)
@given(edits(callable_types))
def test_generated_edits(pair):
    names = [argument.name for argument in schemacheck.parse(pair[0]).arguments]
    assume(len(set(names)) == len(names) and all(map(can_be_defined, pair)))
    for finding in schemacheck.compare(*pair).findings:
        if finding.example:
            ast.parse(finding.example, mode="eval")
        # These two need an export or a backend, and are run above.
        if finding.example and finding.rule not in ("symint-narrowed", "dispatch-tensor-lost"):
            assert_as_claimed(*pair, finding.example)
