import marshal
from array import array
from collections import defaultdict
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import defstruct

from schemacheck.library.conditions import ALWAYS
from schemacheck.library.places import Location
from schemacheck.library.uses.python_kernels import Passing, PythonKernel
from schemacheck.readers.cpp.signatures.declarations.syntax import Literal
from schemacheck.readers.python.call_sites.summary import Candidate, Guard, Reference
from schemacheck.readers.reading import Found, Gap, Reading
from schemacheck.schema.call_values import NONE
from schemacheck.trees.plain_data import Memo, decode, encode

SIMPLE = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text() | st.binary()
PLAIN = st.recursive(
    SIMPLE,
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(SIMPLE, inner),
    max_leaves=12,
)


@given(PLAIN)
def test_a_value_comes_back_with_its_types(value):
    assert repr(decode(encode(value))) == repr(value)


@pytest.mark.parametrize("size", range(2**15 - 3, 2**15 + 3))
def test_a_value_comes_back_on_both_sides_of_the_size_that_short_numbers_hold(size):
    for value in ([str(number) for number in range(size)], [[] for _ in range(size)]):
        assert decode(encode(value)) == value


def test_a_memo_gives_one_value_for_the_same_bytes():
    memo, value = Memo(), ["a"]
    assert memo.decode(memo.encode(value)) is value
    assert memo.decode(encode(["b"])) == ["b"]


def test_records_come_back_equal():
    reading = Reading([Found("m::f() -> ()", "\udcff.py", 3, frozenset({"core"}))], gaps=[Gap("a.py", 1, "why", "x")])
    value = (reading, ALWAYS, NONE, list(Passing), {1, 2})
    assert decode(encode(value)) == value
    assert type(decode(encode(NONE))) is type(NONE)


def test_a_struct_whose_fields_must_be_named_comes_back():
    kernel = PythonKernel(op="m::f", location=Location("a.py", 2), key="CPU", returned_lengths=(2,))
    assert decode(encode(kernel)) == kernel


def test_structs_come_back_as_their_own_classes():
    value = [Candidate(Reference("torch", ("ops", "m")), Guard(found_names=frozenset({"f"}))), Literal("1"), ("1",)]
    assert decode(encode(value)) == value
    assert list(map(type, decode(encode(value)))) == [Candidate, Literal, tuple]


@pytest.mark.parametrize("value", [defstruct("Foreign", ["x"])(1), Path(), print, defaultdict(list), [object()]])
def test_what_is_not_plain_is_refused(value):
    with pytest.raises(TypeError, match="not plain data"):
        encode(value)


@pytest.mark.parametrize("name", ["os:system", "schemacheck.files:Path", "schemacheck.trees.git:Repository"])
def test_stored_bytes_can_build_only_our_records(name):
    with pytest.raises(TypeError, match="not plain data"):
        decode(marshal.dumps((["x"], [name], "h", [array("h", [number]).tobytes() for number in (0, 1, -1)])))
