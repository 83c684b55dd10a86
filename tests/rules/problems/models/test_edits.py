"""What an edit to a schema does to a saved model. tests/with_torch/test_models.py asks real torch the same."""

import pytest

from tests.support.models import exported, faults, node, outcome, scripted, tensor

SAVED = "m::f(Tensor x, int a, int b=1, int c=2, *, int k=3, int j=4) -> Tensor"
# Both are `f(x, 5, 6, k=7)`. With a keyword, TorchScript prints every positional default.
EXPORTED = exported(node("m.f.default", x=tensor(), a=5, b=6, keywords={"k": 7}))
SCRIPTED = scripted("return ops.m.f(x, 5, 6, 2, k=7)")


@pytest.mark.parametrize(
    ("old", "new", "as_exported", "as_scripted"),
    [
        ("m::f", "m::g", "fails", "fails"),
        ("m::f", "m::f.named", "fails", "works"),
        ("int a", "int renamed", "fails", "works"),
        ("int b", "int renamed", "differs", "works"),
        ("int k", "int renamed", "differs", "fails"),
        ("int j", "int renamed", "works", "works"),
        ("int k=3, ", "", "differs", "fails"),
        (", int j=4", "", "works", "works"),
        ("int c=2", "int c=2, int added=0", "works", "works"),
        ("int b", "int added=0, int b", "differs", "differs"),
        ("int b", 'str added="", int b', "fails", "fails"),
        ("int a", "int a, Tensor added", "fails", "fails"),
        ("int j=4", "int j", "fails", "fails"),
        ("int j=4", "int j=9", "differs", "differs"),
        ("int j=4", "float j=4.", "works", "works"),
        ("int c=2", "int c=9", "differs", "works"),
        ("int k=3", "int k=9", "works", "works"),
        ("int a, int b=1", "int b, int a=1", "works", "differs"),
        ("int b=1, int c=2, *", "*, int b=1, int c=2", "fails", "fails"),
        (" *,", "", "works", "works"),
        ("int a", "SymInt a", "works", "works"),
        ("int a", "int[2] a", "works", "works"),
        ("int a", "float a", "works", "fails"),
        ("int a", "bool a", "differs", "fails"),
        ("int a", "str a", "fails", "fails"),
        ("Tensor x", "Tensor(a!) x", "works", "works"),
        ("-> Tensor", "-> (Tensor, Tensor)", "fails", "fails"),
    ],
)
def test_an_edit(old, new, as_exported, as_scripted):
    edited = SAVED.replace(old, new)
    assert (outcome(EXPORTED, edited, SAVED), outcome(SCRIPTED, edited, SAVED)) == (as_exported, as_scripted)


@pytest.mark.parametrize(
    ("returns", "as_exported", "as_scripted"),
    [
        ("(Tensor, Tensor)", "works", "works"),
        ("(Tensor, Tensor, Tensor)", "works", "fails"),
        ("Tensor", "differs", "fails"),
        ("()", "fails", "fails"),
    ],
)
def test_an_edit_to_two_returns(returns, as_exported, as_scripted):
    saved, edited = (f"m::f(Tensor x) -> {one}" for one in ("(Tensor, Tensor)", returns))
    graph = exported(node("m.f.default", x=tensor(), outputs=[tensor("a"), tensor("b")]))
    code = scripted("a, b = ops.m.f(x)\nreturn a")
    assert (outcome(graph, edited, saved), outcome(code, edited, saved)) == (as_exported, as_scripted)


def test_a_changed_default_shows_only_with_the_saving_side():
    edited = SAVED.replace("j=4", "j=9")
    assert outcome(EXPORTED, edited) == outcome(SCRIPTED, edited) == "works"
    [fault] = faults(EXPORTED, edited, SAVED)
    assert fault.message == (
        "Node `y` leaves out `j`, whose default was `4` when it was saved, and here is `9`. "
        "The model runs with no error, and computes something else."
    )


def test_every_fault_is_listed_and_like_ones_are_counted():
    nodes = [node("m.f.default", name=f"f_{n}", x=tensor(), old=n + 2, gone=1) for n in range(3)]
    found = faults(exported(*nodes, node("m.g.default")), "m::f(Tensor x) -> Tensor")
    assert [(fault.rule.id, fault.op) for fault in found] == [
        ("model-differs", "m::f"),
        ("model-differs", "m::f"),
        ("operator-undefined", "m::g"),
    ]
    assert found[0].message.startswith("Node `f_0` passes `old`") and "So do 2 more." in found[0].message
