import pytest

from tests.support.models import scripted, uses_of


@pytest.mark.parametrize(
    ("body", "operators"),
    [
        ("return ops.m.f(torch.relu(x))", {"m::f", "aten::relu"}),
        ("if False:\n  y = torch.qr(x)\nelse:\n  y = torch.neg(x)\nreturn x", {"aten::qr", "aten::neg"}),
        ("for i in range(torch.len(x)):\n  x = torch.neg(x)\nreturn x", {"aten::len", "aten::neg"}),
        ("return torch.add(x,\n  torch.neg(x))", {"aten::add", "aten::neg"}),
        ("def __forked_function():\n  return torch.neg(x)\nreturn x", {"aten::neg"}),
        # Python's keywords are names here.
        ("return torch.uniform_(self.lambda, from=0.5)", {"aten::uniform_"}),
        # None of these is an operator.
        ("return __torch__.torch.nn.functional.pad(x, )", set()),
        ('y = "torch.qr(x) (("\nreturn x  # torch.qr(x)', set()),
        ("return unchecked_cast(Tensor, annotate(Optional[Tensor], CONSTANTS.c0))", set()),
        ("return (x).tolist()", set()),
    ],
)
def test_the_operators_that_code_calls(body, operators):
    assert {use.op for use in uses_of(scripted(body))[1:]} == operators


def test_a_call_names_its_method():
    [_, use] = uses_of(scripted("return torch.neg(torch.neg(x))"))
    assert str(use.sites) == "a call in `Net.forward` and 1 more"


def test_a_method_of_a_custom_class_is_an_operator():
    model = scripted("return (self.queue).pop()", attributes="queue : __torch__.torch.classes.m.Queue")
    assert [use.op for use in uses_of(model)[1:]] == ["m.Queue::pop"]


def test_pythons_parser_warns_of_nothing(recwarn):
    assert len(uses_of(scripted("return torch.neg(1if x else 2)"))) == 2
    assert not recwarn
