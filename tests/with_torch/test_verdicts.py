"""The parser and the torch profile, against PyTorch itself."""

import os
from contextlib import suppress

import pytest
import torch
from hypothesis import assume, given

import schemacheck
from schemacheck.schema.defaults import as_registered, items
from schemacheck.schema.readable import readable_by_torch
from schemacheck.schema.spelling import Spelling, on_equal_terms
from tests.support.project import cpp
from tests.support.strategies import edits, nested_types, schemas, seeded
from tests.support.verdicts import TYPES_FILE, recorded
from tests.with_torch.record_verdicts import subtypes, verdict

EXAMPLES = int(os.environ.get("EXAMPLES", "1500"))


def parsed_by_torch(text):
    try:
        return torch._C.parse_schema(text)
    except (RuntimeError, ValueError):
        assume(False)


def assert_agrees(old_text, new_text):
    old, new = parsed_by_torch(old_text), parsed_by_torch(new_text)
    # PyTorch holds `Scalar??` as an optional union, which its subtyping will not take apart. To us it is `Scalar?`.
    assume("Union(Scalar)?" not in f"{old} {new}")
    ours = schemacheck.compare(old_text, new_text, profile="torch")
    assert ours.backward_compatible == verdict(new.is_backward_compatible_with, old)
    assert ours.forward_compatible == verdict(new.check_forward_compatible_with, old)


@seeded(EXAMPLES)
@given(edits())
def test_both_verdicts_on_edits(pair):
    assert_agrees(*pair)


@seeded(EXAMPLES)
@given(nested_types, nested_types)
def test_subtyping(one, other):
    assert_agrees(f"m::f({one} x) -> ()", f"m::f({other} x) -> ()")
    assert_agrees(f"m::f({one} x) -> ()", f"m::f(Union({one}, {other}) x) -> ()")
    assert_agrees(f"m::f(Union({one}, {other})? x) -> ()", f"m::f(Union({other}, {one}, None) x) -> ()")


@seeded(EXAMPLES)
@given(schemas())
def test_a_dump_is_no_finding_against_its_own_source(text):
    printed = schemacheck.parse(str(parsed_by_torch(text)))
    pair = on_equal_terms(printed, Spelling.PRINTED, schemacheck.parse(text), Spelling.DECLARED)
    for profile in ("default", "torch"):
        assert schemacheck.compare(*pair, profile=profile).findings == ()
        assert schemacheck.compare(*pair[::-1], profile=profile).findings == ()


@pytest.mark.parametrize("type_name", ["float", "complex", "float?", "Scalar"])
def test_a_named_number_matches_its_dump_and_no_other(project, type_name):
    mean, long = (f"f({type_name} p={name}) -> ()" for name in ("Mean", "long"))
    registered = torch._C.parse_schema(f"m::{mean}")
    assert repr(schemacheck.parse(mean).arguments[0].default.value) == repr(registered.arguments[0].default_value)
    project.write({"dump.txt": f"{registered}\n", "mean.cpp": cpp(mean), "long.cpp": cpp(long)})
    assert project.report("check mean.cpp --against dump.txt")["findings"] == []
    assert project.report("check dump.txt --against mean.cpp")["findings"] == []
    (finding,) = project.report("check long.cpp --against dump.txt")["findings"]
    assert finding["rule"] == "default-changed"


@pytest.mark.parametrize("type_name", ["float", "complex", "float?", "complex?", "float[]?", "float[2]?", "int"])
def test_a_named_number_is_printed_by_name_only_where_torch_reads_the_number_otherwise(type_name):
    named, numbered = (f"m::f({type_name} p={default}) -> ()" for default in ("long", "40"))
    kinds = {type(torch._C.parse_schema(text).arguments[0].default_value) for text in (named, numbered)}
    assert str(schemacheck.parse(named)) == (named if len(kinds) > 1 else named.replace("long", "4"))


@seeded(EXAMPLES // 3)
@given(schemas())
def test_torch_reads_our_plain_spelling(text):
    original = parsed_by_torch(text)
    assert torch._C.parse_schema(readable_by_torch(text, respell=True)).is_backward_compatible_with(original)
    assert torch._C.parse_schema(readable_by_torch(str(original), respell=False)).name == original.name


def test_the_recorded_subtypes_are_this_torchs():
    assert recorded(TYPES_FILE) == subtypes()


NUMBERS = ["0x1F", "-0X1F", "0x1e", "0xFE", "010", "12", "-1.5", "1E-5", "1.5E3", "1e10", "1e3", "2j", "10."]


@pytest.mark.parametrize("argument", ["{} k=N", "{}? k=N", "{}[] k=[N, 2]", "{}[2] k=N"])
@pytest.mark.parametrize("type_", ["int", "SymInt", "float", "complex", "Scalar"])
def test_we_know_what_torch_registers_for_each_spelling_of_a_number(type_, argument):
    for number in NUMBERS:
        text = f"m::f({argument.format(type_).replace('N', number)}) -> ()"
        with suppress(RuntimeError, ValueError):
            theirs = torch._C.parse_schema(text).arguments[0].default_value
            default = as_registered(schemacheck.parse(text).arguments[0].default)
            ours = [element.value for element in items(default)] or default.value
            assert repr(ours) == repr(theirs), text
