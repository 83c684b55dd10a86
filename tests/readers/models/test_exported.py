import json

from tests.support.models import exported, node, package, program, subgraph, tensor, uses_of


def sites(model):
    return {use.op: str(use.sites) for use in uses_of(model)[1:]}


def test_like_nodes_are_one_use_that_names_the_first():
    nodes = [node("aten.add.Tensor", name=f"add_{n}", module=f"layers.{n}", self=tensor()) for n in range(3)]
    assert sites(exported(*nodes)) == {"aten::add.Tensor": "node `add_0` in module `layers.0` and 2 more"}


def test_subgraphs_are_read_at_any_depth():
    inner = node("torch.ops.higher_order.cond", branch=subgraph("inner", node("m.f.default", name="f")))
    outer = node("torch.ops.higher_order.wrap_with_set_grad_enabled", body=subgraph("outer", inner))
    assert sites(exported(outer))["m::f"] == "node `f` in subgraph `inner`"


def test_an_operator_that_is_handed_to_a_node_is_needed():
    wrapper = node("torch.ops.higher_order.auto_functionalized", op={"as_operator": "torch.ops.m.f_.default"})
    assert "m::f_" in sites(exported(wrapper))


def test_a_target_with_no_schema_is_unchecked():
    uses = uses_of(exported(node("_operator.mul", a=1, b=2), node("torch.ops.higher_order.cond")))[1:]
    assert [(use.op, use.unchecked) for use in uses] == [
        ("_operator.mul", "it is a Python function, which has no schema"),
        ("torch.ops.higher_order.cond", "it is a higher-order operator, which has no schema"),
    ]


def test_every_program_of_an_archive_is_read():
    entries = {f"models/{name}.json": json.dumps(program(node(f"m.{name}.default"))) for name in ("decode", "encode")}
    assert sites(package(entries)) == {
        "m::decode": "node `y` of program `decode`",
        "m::encode": "node `y` of program `encode`",
    }
