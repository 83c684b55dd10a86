"""Mutates saved models, and feeds them to the readers and the rules. Usage: python -m tests.fuzz.models [SECONDS]

A mutant must give uses that can be judged, or one of our errors. Any other exception is a bug.
"""

import copy
import json
import random
import re
import zipfile
from functools import cache

from schemacheck.errors import Error
from schemacheck.readers import builtin
from tests.fuzz.running import fuzz_until_deadline
from tests.support import models
from tests.support.project import ROOT

CODE = """\
class Net(Module):
  __parameters__ = ["weight", ]
  weight : Tensor
  bias : Optional[Tensor]
  lambda : __torch__.Net
  packed : __torch__.torch.classes.quantized.LinearPackedParamsBase
  __annotations__["0"] = __torch__.Net
  size : Final[Tuple[int, int]] = (1, 2)
  def forward(self: __torch__.Net,
    x: Tensor,
    scales: Dict[str, List[float]]={"a": [1., -inf]}) -> Tuple[Tensor, int]:
    _0 = __torch__.helper
    o: Optional[Tensor] = None
    a, b, = torch.size(x)
    for i in range(torch.len(x)):
      o = torch.linear(torch.select(x, 0, i), self.weight, self.bias)
    if torch.__isnot__(o, None):
      y = unchecked_cast(Tensor, o)
    else:
      ops.prim.RaiseException(torch.format("no {} (", a))
      y = uninitialized(Tensor)
    q, r = torch.qr(_0(y, ))
    w, _1 = (self.packed).unpack()
    def __forked_function():
      return torch.linspace(0, 1)
    with self.lambda:
      z = (getattr(self, "0")).forward(torch.zeros(a, b, dtype=6), scales, )[0]
    return (torch.cat([q, torch.mul(z, CONSTANTS.c0)], -1), annotate(int, (scales["a"])[0]))
def helper(x: Tensor) -> Tensor:
  return torch.uniform_(x, from=0.5)
"""
SCRIPT_SPICE = [*"()[]{},.:=*-@#'\"\\\n\t\0\u00e9 ", "\n  ", "**", "lambda ", "def ", "class ", "else:", "1e999", "1j"]
SCRIPT_SPICE += ["None", "()", "[]", "ops.", "torch.", "return ", "9" * 5000, "Optional[", "Tuple[()]", "x: ", "\r"]
JSON_SPICE = [None, True, 0, -1, 10**400, 1.5, float("nan"), "", "Infinity", "torch.ops.aten.add.Tensor", [], {}, [[]]]
JSON_SPICE += [{"as_int": "1"}, {"as_float": 10**400}, {"as_new": 1}, {"as_operator": "torch.ops.aten.qr.default"}]
JSON_SPICE += [{"as_tensors": [{"name": "x"}]}, {"as_optional_tensors": [{"as_none": ""}]}, "\ud800", {"as_ints": []}]


@cache
def program():
    with zipfile.ZipFile(ROOT / "examples/model/whitener.pt2") as file:
        real = json.loads(file.read("whitener/models/model.json"))
    graph = real["graph_module"]["graph"]
    inner = models.node("aten.sum.dim_IntList", self=models.tensor(), dim=[0], keepdim=True, keywords={"dtype": None})
    graph["nodes"].append(models.node("torch.ops.higher_order.cond", branch=models.subgraph("true_graph_0", inner)))
    return {**models.program(), "graph_module": {"graph": {"nodes": graph["nodes"], "outputs": graph["outputs"]}}}


@cache
def release():
    names = [use.op for model in whole_models() for use in models.uses_of(model)]
    return builtin.read_part(builtin.release_named("torch:2.13"), [*names, "aten::add"])


def whole_models():
    return [models.scripted_code(CODE), models.exported_json(json.dumps(program()))]


def mutated_code(chance):
    donor = re.findall(r"\w+|\s+|\W", CODE)
    tokens = list(donor)
    for _ in range(chance.choice([1, 1, 2, 4])):
        place, start = chance.randrange(len(tokens)), chance.randrange(len(donor))
        pieces = [[], [chance.choice(SCRIPT_SPICE)], donor[start : start + chance.randint(1, 8)], [donor[start]]]
        tokens[place : place + chance.choice([0, 1, 1, 3])] = chance.choice(pieces)
    return models.scripted_code("".join(tokens), chance.choice([3, 10]))


def places_in(data):
    """Each container inside some JSON, with each of its keys."""
    for key in data if isinstance(data, dict) else range(len(data)):
        yield data, key
        if isinstance(data[key], dict | list):
            yield from places_in(data[key])


def mutated_graph(chance):
    data = copy.deepcopy(program())
    for _ in range(chance.choice([1, 1, 2, 4])):
        places = list(places_in(data))
        if not places:
            break
        (holder, key), (donor, donor_key) = chance.choice(places), chance.choice(places)
        if chance.random() < 0.2:
            del holder[key]
        else:
            holder[key] = copy.deepcopy(chance.choice([donor[donor_key], chance.choice(JSON_SPICE)]))
    return models.exported_json(json.dumps(data))


def mutated_archive(chance):
    data = bytearray(chance.choice(whole_models()))
    for _ in range(chance.choice([1, 2, 8])):
        # The index is at the end.
        place = chance.choice([chance.randrange(len(data)), max(0, len(data) - chance.randrange(1, 300))])
        data[place : place + chance.choice([1, 1, 4])] = chance.choice([chance.randbytes(1), b"\xff" * 4, b"\0" * 4])
    return bytes(data)


def fuzz(seed, rounds):
    """How many of the mutants could be read."""
    chance, read = random.Random(seed), 0
    for _ in range(rounds):
        model = chance.choice([mutated_code, mutated_graph, mutated_archive])(chance)
        try:
            models.uses_of(model)
        except Error as error:
            assert str(error).startswith("m.pt: "), error
        else:
            read += 1
            assert all(fault.message for fault in models.faults(model, release()))
    return read


if __name__ == "__main__":
    fuzz_until_deadline(fuzz, 2_000)
