"""Models against the built-in releases of PyTorch."""

import pytest

from schemacheck.library.side import Side
from schemacheck.readers import builtin
from tests.support.models import exported, exported_flat, faults, judgements, node, outcome, scripted, side_of, tensor

RELU = node("aten.relu.default", self=tensor())
TRIED = [release for release in builtin.releases() if (release.major, release.minor) <= (2, 14)]


def fitting(model, *operators):
    return builtin.format_ranges([one for one in TRIED if not faults(model, builtin.read_part(one, operators))])


@pytest.mark.parametrize(
    ("model", "releases"),
    [
        (exported(RELU), "2.9 to 2.14"),
        (exported_flat(RELU, version=(8, 7)), "2.7 to 2.14"),
        (exported_flat(RELU, version=(8, 2)), "2.6 to 2.14"),
        (exported_flat(RELU, version=(7, 3)), "2.5"),
        (exported_flat(RELU, version=(5, 3)), "2.3 to 2.4"),
        (exported(RELU, version=(9, 0)), ""),
        (scripted("return torch.relu(x)", version=3), "1.10 to 2.14"),
        (scripted("return torch.relu(x)", version=8), "1.11 to 2.14"),
        (scripted("return torch.relu(x)", version=10), "1.12 to 2.14"),
        (scripted("return torch.relu(x)", version=11), ""),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_releases_that_open_an_archive(model, releases):
    assert fitting(model, "aten::relu") == releases


def test_the_archive_is_unchecked_where_the_release_is_not_known():
    later = Side("later", credits=["the registry of PyTorch 9.0.0"])
    assert "PyTorch 9.0 opens are not known" in judgements(exported(RELU), later)[0].unchecked
    assert "is not known" in judgements(exported(RELU), "aten::relu(Tensor self) -> Tensor")[0].unchecked


def test_a_keyword_that_an_older_release_lacks():
    model = scripted("return torch.scaled_dot_product_attention(x, x, x, None, 0., False, scale=0.5)")
    assert fitting(model, "aten::scaled_dot_product_attention") == "2.1 to 2.14"


def test_a_missing_overload_is_no_fault_where_the_compiler_converts():
    assert fitting(scripted("return torch.linspace(x, x, 3)", version=8), "aten::linspace") == "1.11 to 2.14"


def test_an_old_file_is_held_to_the_upgraders_schema():
    old, new = (scripted("return torch.linspace(0, 1)", version=version) for version in (3, 8))
    assert (outcome(old, "torch:2.13"), outcome(new, "torch:2.13")) == ("works", "fails")


def test_types_flow_from_one_call_to_the_next():
    assert outcome(scripted("return torch.relu(torch.size(x))"), "torch:2.13") == "fails"
    assert outcome(scripted("return torch.relu(CONSTANTS.c0)"), "torch:2.13") == "works"


def test_the_release_that_saved_a_graph_shows_a_changed_default():
    saved = builtin.schema_in(builtin.release_named("torch:2.13"), "aten::leaky_relu")
    edited = side_of(saved.replace("0.01", "0.2"))
    leaky = node("aten.leaky_relu.default", self=tensor())
    assert outcome(exported(leaky, saved_by="2.13.0+cpu"), edited) == "differs"
    assert outcome(exported(leaky, saved_by="2.13.0.dev20260101"), edited) == "works"
