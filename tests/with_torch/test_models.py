"""Saves fresh models with real torch, and holds our verdicts on them to what loading and running them does."""

import contextlib
import io
import itertools
import logging
import random
from collections import Counter
from typing import NamedTuple

import pytest
import torch

from schemacheck import parse
from schemacheck.readers.models.script_text import Statement
from schemacheck.readers.models.script_text import parse as parse_statement
from schemacheck.readers.models.script_types import read_type
from schemacheck.rules.problems.models.script_matching import TypedCall, matches
from schemacheck.schema.subtyping import erase
from tests.support.models import faults, judgements, outcome, side_of

pytestmark = pytest.mark.filterwarnings("ignore")
# A single number would pass for an `int` or a `float`, and the rows of this one differ.
INPUT = torch.arange(12.0).reshape(4, 3)
SAVE = {
    "export": lambda model, file: torch.export.save(torch.export.export(model, (INPUT,)), file),
    "trace": lambda model, file: torch.jit.save(torch.jit.trace(model, INPUT, check_trace=False), file),
}
LOAD = {"export": lambda file: torch.export.load(file).module(), "trace": torch.jit.load}


@pytest.fixture(autouse=True)
def _quiet():
    logging.disable(logging.CRITICAL)
    yield
    logging.disable(logging.NOTSET)


class Parameter(NamedTuple):
    # What the kernel does with the value. It stays the same when the parameter is renamed or moved.
    weight: int
    name: str
    type: str
    default: object = None
    keyword_only: bool = False


class Operator(NamedTuple):
    parameters: tuple
    name: str = "f"
    returns: int = 1

    def __str__(self):
        parts = ["Tensor x"]
        for parameter in self.parameters:
            if parameter.keyword_only and "*" not in parts:
                parts.append("*")
            default = "" if parameter.default is None else f"={parameter.default}"
            parts.append(f"{parameter.type} {parameter.name}{default}")
        returns = "Tensor" if self.returns == 1 else f"({', '.join(['Tensor'] * self.returns)})"
        return f"edited::{self.name}({', '.join(parts)}) -> {returns}"

    def is_valid(self):
        """Keyword-only parameters come last, and no other lacks a default after one that has one."""
        ranks = [2 if one.keyword_only else one.default is not None for one in self.parameters]
        return ranks == sorted(ranks)


@contextlib.contextmanager
def registered(operator, original):
    """The kernel is the one that a careful author would write: it does the same for the same arguments."""

    def kernel(x, *positional, **keywords):
        # The dispatcher leaves out trailing arguments that equal their default.
        values = {one.weight: one.default for one in (*original.parameters, *operator.parameters)}
        values |= {one.weight: value for one, value in zip(operator.parameters, positional, strict=False)}
        values |= {one.weight: keywords[one.name] for one in operator.parameters if one.name in keywords}
        total = 0.0
        for weight, value in values.items():
            if value is not None:
                total += weight * (value[0] if isinstance(value, list) else value)
        # A parameter that the edit added changes nothing while it has its default.
        known = {one.weight for one in original.parameters}
        total -= sum(one.weight * (one.default or 0) for one in operator.parameters if one.weight not in known)
        results = tuple(x * (index + 1) + total for index in range(operator.returns))
        return results[0] if operator.returns == 1 else results

    with torch.library._scoped_library("edited", "FRAGMENT") as library:
        library.define(str(operator).removeprefix("edited::"))
        library.impl(operator.name, kernel, "CompositeExplicitAutograd")
        yield


def random_operator(chance):
    required, optional, keyword_only = chance.randint(0, 2), chance.randint(1, 2), chance.randint(0, 2)
    parameters = []
    for index in range(required + optional + keyword_only):
        kind = chance.choice([int, float])
        default = None if index < required else kind(20 + index)
        parameters.append(Parameter(7**index, f"p{index}", kind.__name__, default, index >= required + optional))
    return Operator(tuple(parameters), returns=chance.choice([1, 1, 2, 3]))


def random_caller(operator, chance):
    """A module that passes the required arguments and some of the others, each with a value of its own."""
    positional, keywords = [], {}
    has_skipped = False
    for index, parameter in enumerate(operator.parameters):
        value = {"int": 2 + index, "float": 2.5 + index}[parameter.type]
        if parameter.default is not None and chance.random() < 0.4:
            has_skipped = True
        elif has_skipped or parameter.keyword_only:
            keywords[parameter.name] = value
        else:
            positional.append(value)

    class Caller(torch.nn.Module):
        def forward(self, x):
            result = torch.ops.edited.f(x, *positional, **keywords)
            return result if operator.returns == 1 else sum(result[1:], result[0])

    return Caller()


def random_edit(operator, chance):
    parameters = list(operator.parameters)
    index, other = chance.randrange(len(parameters)), chance.randrange(len(parameters) + 1)
    chosen = parameters[index]
    added = Parameter(100_003, "added", chosen.type, chance.choice([None, 50]), chance.random() < 0.3)
    match chance.randrange(12):
        case 0:
            return operator._replace(name=chance.choice(["g", "f.overload"]))
        case 1:
            return operator._replace(returns=chance.randint(1, 4))
        case 2 | 3:
            parameters.insert(other, added)
        case 4:
            del parameters[index]
        case 5:
            parameters.insert(other, parameters.pop(index))
        case 6:
            parameters[index] = chosen._replace(name="renamed")
        case 7 | 8:
            parameters[index] = chosen._replace(default=chance.choice([None, 60]))
        case 9:
            parameters[index] = chosen._replace(keyword_only=not chosen.keyword_only)
        case _ if chosen.default is None:
            types = ["int", "float", "SymInt", "Scalar", "bool", "str", "Tensor", "float?", "int[]", "int[2]"]
            parameters[index] = chosen._replace(type=chance.choice(types))
    return operator._replace(parameters=tuple(parameters))


def real_outcome(kind, saved, expected):
    try:
        result = LOAD[kind](io.BytesIO(saved))(INPUT)
        return "works" if result.shape == expected.shape and torch.equal(result, expected) else "differs"
    except Exception:
        return "fails"


def compare_on_edits(kind, seed, edits):
    """Counts the outcomes of some edits to one operator, and asserts that each is the one that we foretold."""
    chance = random.Random(seed)
    original = random_operator(chance)
    model, file = random_caller(original, chance), io.BytesIO()
    with registered(original, original):
        expected = model(INPUT)
        SAVE[kind](model, file)
    seen = Counter()
    while seen.total() < edits:
        edited = random_edit(original, chance)
        if edited == original or not edited.is_valid():
            continue
        with registered(edited, original):
            real = real_outcome(kind, file.getvalue(), expected)
        assert outcome(file.getvalue(), str(edited), str(original)) == real, f"{seed}: {original} to {edited}"
        seen[real] += 1
    return seen


@pytest.mark.parametrize("kind", SAVE)
def test_our_verdict_on_a_random_edit_is_what_loading_and_running_does(kind):
    seen = sum((compare_on_edits(kind, seed, edits=20) for seed in range(12)), Counter())
    assert min(seen[real] for real in ("works", "differs", "fails")) >= 10, seen


ANNOTATIONS = [
    *("Tensor", "int", "float", "bool", "str", "complex", "number", "Device", "NoneType", "Dict[str, int]"),
    *("Optional[Tensor]", "Optional[int]", "Optional[List[int]]", "List[int]", "List[float]", "List[bool]"),
    *("List[Tensor]", "List[Optional[Tensor]]", "List[number]", "Tuple[int, int]", "Tuple[Tensor, int]"),
]
SCHEMA_TYPES = [
    *("Tensor", "Tensor?", "int", "int?", "SymInt", "float", "float?", "bool", "str", "complex", "Scalar"),
    *("Scalar?", "Device", "Device?", "ScalarType", "ScalarType?", "int[]", "int[]?", "int[2]", "int[2]?", "SymInt[2]"),
    *("float[]", "bool[]", "bool[2]", "Scalar[]", "Tensor[]", "Tensor?[]", "(int, int)", "Dict(str, int)"),
]


@pytest.mark.parametrize("wanted", SCHEMA_TYPES)
def test_types_match_as_in_the_compiler(wanted):
    schema = f"f({wanted} a) -> ()"
    with torch.library._scoped_library("typed", "FRAGMENT") as library:
        library.define(schema)
        for annotation, count in itertools.product(ANNOTATIONS, (1, 2)):
            try:
                torch.jit.CompilationUnit(f"def g(a: {annotation}):\n  torch.ops.typed.f({'a, ' * count})\n")
                accepted = True
            except RuntimeError:
                accepted = False
            [declared] = parse_statement(Statement(1, 0, f"a : {annotation}"))
            call = TypedCall((erase(read_type(declared.annotation)),) * count, ())
            assert bool(matches((parse(schema),), call)) == accepted, (annotation, count)


class Branches(torch.nn.Module):
    def forward(self, x):
        with torch.no_grad():
            x = x.relu()
        return torch.cond(x.sum() > 0, lambda y: y.sinh(), lambda y: y.cos(), (x,))


def networks():
    nn = torch.nn
    image, words = torch.rand(2, 3, 8, 8), torch.rand(5, 2, 8)
    yield nn.Sequential(nn.Conv2d(3, 4, 3), nn.BatchNorm2d(4), nn.Upsample(scale_factor=2), nn.MaxPool2d(2)), image
    yield nn.TransformerEncoderLayer(8, 2, 16), words
    yield nn.LSTM(8, 4), words
    yield nn.Sequential(nn.Embedding(9, 4), nn.RMSNorm(4), nn.GELU()), torch.tensor([[1, 2]])


@pytest.mark.parametrize("how", ["export", "decomposed", "trace", "script"])
def test_what_this_release_saves_fits_this_release(how):
    release = side_of("torch:" + ".".join(torch.__version__.split(".")[:2]))
    for network, example in networks():
        file = io.BytesIO()
        network.eval()
        if how == "script":
            torch.jit.save(torch.jit.script(network), file)
        elif how == "trace":
            torch.jit.save(torch.jit.trace(network, example, check_trace=False), file)
        else:
            program = torch.export.export(network, (example,))
            torch.export.save(program.run_decompositions() if how == "decomposed" else program, file)
        found = judgements(file.getvalue(), release)
        assert len(found) > 2
        assert [one for one in found if one.faults or one.unchecked] == []


def test_an_operator_in_a_real_subgraph_is_needed():
    file = io.BytesIO()
    torch.export.save(torch.export.export(Branches(), (torch.rand(3, 3),)), file)
    without_sinh = side_of("torch:2.13").within(lambda name: name != "aten::sinh")
    [fault] = faults(file.getvalue(), without_sinh)
    assert (fault.op, fault.use_text) == ("aten::sinh", "node `sinh` in subgraph `true_graph_0`")
