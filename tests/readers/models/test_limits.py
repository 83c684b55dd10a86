"""Each limit on a model is passed in a process whose memory is capped, and the answer must name the limit."""

import json
import resource
import subprocess

import pytest

from schemacheck import limits
from tests.support import models
from tests.support.models import archive, exported, node, scripted, subgraph
from tests.support.project import COMMAND

MEMORY_CAP = 1024 * limits.MIB


def nested_subgraphs():
    inner = node("m.f.default")
    for _ in range(limits.MODEL_NESTING + 1):
        inner = node("torch.ops.higher_order.cond", branch=subgraph("g", inner))
    return exported(inner)


def code_of_lines(count, line):
    return models.scripted_code("def f(x: Tensor):\n" + f"  {line}\n" * count)


# What makes the model, the limit that it passes, and what that limit is on.
PAST = {
    "entries": (lambda: archive({f"m/{n}": "" for n in range(limits.MODEL_ENTRIES + 1)}, 0), "ENTRIES", "entries"),
    "index": (lambda: archive({f"m/{n:060000}": "" for n in range(300)}), "INDEX_BYTES", "bytes in its list"),
    "graph": (lambda: models.exported_json(bytes(limits.MODEL_GRAPH_BYTES + 1)), "GRAPH_BYTES", "bytes of graphs"),
    "values": (lambda: models.exported_json("[" + "{}," * 10_000_000 + "0]"), "GRAPH_VALUES", "values"),
    "JSON": (lambda: models.exported_json("[" * 100_000), "NESTING", "levels"),
    "subgraphs": (nested_subgraphs, "NESTING", "levels"),
    "operators": (lambda: exported(*(node(f"m.f{n}.default") for n in range(10_001))), "OPERATORS", "distinct"),
    "code": (lambda: models.scripted_code(bytes(limits.MODEL_CODE_BYTES + 1)), "CODE_BYTES", "bytes of code"),
    "statement": (lambda: scripted(f"return [{'x,' * 300_000}]"), "STATEMENT_CHARACTERS", "characters"),
    "lines": (lambda: code_of_lines(limits.MODEL_CODE_VALUES, "x"), "CODE_VALUES", "lines"),
    "brackets": (lambda: scripted(f"return {'(' * 5000}x{')' * 5000}"), "NESTING", "levels"),
    "attributes": (lambda: scripted(f"return x{'.a' * 100_000}"), "NESTING", "levels"),
    "signs": (lambda: scripted(f"return {'-' * 100_000}x"), "NESTING", "levels"),
}


def supports_under_a_cap(project, model):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))

    project.write({"m.pt": model})
    return subprocess.run([*COMMAND, "supports", "m.pt"], capture_output=True, text=True, preexec_fn=cap)


@pytest.mark.parametrize(("make", "name", "what"), PAST.values(), ids=PAST)
def test_past_a_limit_the_answer_names_it(project, make, name, what):
    run = supports_under_a_cap(project, make())
    assert (run.returncode, run.stdout) == (2, "")
    assert f"m.pt: the model passes the limit of {getattr(limits, f'MODEL_{name}'):,} {what}" in run.stderr


def test_the_costliest_json_within_the_limits_stays_under_the_cap(project):
    # An empty object is the fewest bytes that cost the most memory.
    filler = "{}," * (limits.MODEL_GRAPH_VALUES // 2 - 100)
    text = json.dumps(models.program(node("aten.relu.default", self=models.tensor())))
    run = supports_under_a_cap(project, models.exported_json(f'{{"filler": [{filler}0], {text[1:]}'))
    assert run.stdout.startswith("m.pt fits PyTorch 2.9 to "), run.stderr
