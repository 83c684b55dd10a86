"""Writes small model archives as torch would, with no torch, and holds them to schemas."""

import io
import json
import textwrap
import zipfile

from schemacheck.library.places import Location
from schemacheck.library.side import Side
from schemacheck.readers import builtin
from schemacheck.readers.models.reader import read_model
from schemacheck.readers.snapshot import read_snapshot
from schemacheck.rules.problems.judging import judge, reachable
from schemacheck.rules.problems.subject import Subject

POSITIONAL, KEYWORD = 1, 2
_TAGS = {bool: "as_bool", int: "as_int", float: "as_float", str: "as_string"}


def archive(entries, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as file:
        for name, content in entries.items():
            file.writestr(name, content)
    return buffer.getvalue()


def tensor(name="x"):
    return {"as_tensor": {"name": name}}


def argument(name, value, kind=POSITIONAL):
    """`value` is a Python constant, a list of whole numbers, or an argument as the JSON spells it."""
    if value is None:
        value = {"as_none": True}
    elif isinstance(value, list):
        value = {"as_ints": value}
    elif not isinstance(value, dict):
        value = {_TAGS[type(value)]: value}
    return {"name": name, "arg": value, "kind": kind}


def node(target, *, name="y", outputs=None, module="", keywords=None, **positional):
    inputs = [argument(key, value) for key, value in positional.items()]
    inputs += [argument(key, value, KEYWORD) for key, value in (keywords or {}).items()]
    return {
        "target": target if target.startswith(("torch.", "_operator.")) else f"torch.ops.{target}",
        "inputs": inputs,
        "outputs": [tensor(name or "y")] if outputs is None else outputs,
        "metadata": {"nn_module_stack": f"L__self__,,Net;L__self__x,{module},Layer"},
        "name": name,
    }


def graph(*nodes, outputs=None):
    """Every result is an output of the graph, unless `outputs` says otherwise."""
    if outputs is None:
        outputs = [output for one in nodes for output in one["outputs"]]
    return {"nodes": list(nodes), "outputs": outputs}


def subgraph(name, *nodes):
    return {"as_graph": {"name": name, "graph": graph(*nodes)}}


def program(*nodes, outputs=None, version=(8, 20), saved_by="2.13.0+cpu"):
    return {
        "graph_module": {"graph": graph(*nodes, outputs=outputs)},
        "schema_version": {"major": version[0], "minor": version[1]},
        "torch_version": saved_by,
    }


def package(entries):
    return archive({f"any/{name}": content for name, content in ({"archive_format": "pt2"} | entries).items()})


def exported(*nodes, **more):
    """A .pt2 in the newest layout."""
    return exported_json(json.dumps(program(*nodes, **more)))


def exported_json(text):
    return package({"models/model.json": text, "data/weights/model_weights_config.json": "{}"})


def exported_flat(*nodes, **more):
    """A .pt2 in the old layout."""
    return archive({"serialized_exported_program.json": json.dumps(program(*nodes, **more)), "version": "8.7"})


def scripted_code(code, version=3, **entries):
    return archive({"m/code/__torch__.py": code, "m/data.pkl": "", "m/version": f"{version}\n"} | entries)


def scripted(body, parameters="x: Tensor", returns="Tensor", attributes="", version=3):
    """A TorchScript archive whose `Net.forward` has this body."""
    heading = f"def forward(self: __torch__.Net,\n  {parameters}) -> {returns}:"
    members = f"{attributes}\n{heading}\n{textwrap.indent(textwrap.dedent(body), '  ')}\n"
    return scripted_code(f"class Net(Module):\n{textwrap.indent(members, '  ')}", version)


def uses_of(model):
    return read_model(io.BytesIO(model), Location("m.pt"))


def side_of(source):
    """A built-in release, or some schemas."""
    side = Side("schemas")
    if builtin.is_builtin(source):
        builtin.read_builtin(source, side)
    else:
        read_snapshot(source, "schemas.txt", None, side)
    return side


def judgements(model, schemas, saved_with=None):
    """`schemas` is text for `side_of`, or a side."""
    earlier = () if saved_with is None else (side_of(saved_with),)
    given = side_of(schemas) if isinstance(schemas, str) else schemas
    subject = Subject(Side("model"), dependencies=(given,), earlier=earlier)
    return [judge(use, reachable(use, subject.declared), subject) for use in uses_of(model)]


def faults(model, schemas, saved_with=None):
    return [fault for judgement in judgements(model, schemas, saved_with) for fault in judgement.faults]


def outcome(model, schemas, saved_with=None):
    """What loading and running the model would do, in our view: it "works", "differs", "fails" or "may fail"."""
    found = faults(model, schemas, saved_with)
    certain = {fault.rule.id for fault in found if fault.certain}
    if certain - {"model-differs"}:
        return "fails"
    if certain:
        return "differs"
    return "may fail" if found else "works"
