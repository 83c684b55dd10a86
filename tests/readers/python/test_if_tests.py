"""The test of an `if`, spelt as a condition."""

import ast

import pytest

from schemacheck.readers.python.if_tests import ERRORS_OF_A_CALL, IfTests, catches_missing_operator

MODULE = """
import torch as t
from typing import TYPE_CHECKING
from torch.version import hip
from .flags import FAST as QUICK
HAS_CUDA = t.cuda.is_available()
NEW = t.__version__ >= "2.4"
space = t.ops.m
ON = True
twice = f()
twice = g()
"""
TESTS = IfTests(ast.parse(MODULE))


def expression(text):
    return ast.parse(text, mode="eval").body


@pytest.mark.parametrize(
    ("test", "condition"),
    [
        ("HAS_CUDA", "torch.cuda.is_available()"),
        ("not (hip or QUICK)", "not torch.version.hip and not FAST"),
        ("hip is not None", "not (torch.version.hip is None)"),
        ("3 < x", "x > 3"),
        ("ON", "ON"),
        ("twice", "twice"),
        ("f('hip', hip=x.hip)", "f('hip', hip=x.hip)"),
        ("TYPE_CHECKING", "never"),
        ("not TYPE_CHECKING and x", "x"),
        ("0", "never"),
    ],
)
def test_spelling(test, condition):
    assert str(TESTS.condition(expression(test))) == condition


def test_a_local_name_hides_the_modules():
    assert str(TESTS.condition(expression("HAS_CUDA"), lambda name: True)) == "HAS_CUDA"


@pytest.mark.parametrize(
    ("test", "is_version"), [("NEW", True), ("torch_version_at_least('2.5')", True), ("hip", False), ("ON", False)]
)
def test_versions(test, is_version):
    assert TESTS.tests_torch_version(expression(test)) is is_version


@pytest.mark.parametrize(("test", "looks"), [("hasattr(space, 'f')", True), ("hasattr(t, 'f')", False)])
def test_looking_for_an_operator(test, looks):
    assert TESTS.looks_for_operator(expression(test)) is looks


@pytest.mark.parametrize(("caught", "catches"), [("", True), ("(OSError, AttributeError)", True), ("OSError", False)])
def test_handlers(caught, catches):
    assert catches_missing_operator(ast.parse(f"try: f()\nexcept {caught}: pass").body[0], ERRORS_OF_A_CALL) is catches


@pytest.mark.parametrize(
    ("handler", "catches"),
    [
        ("except Exception: raise", False),
        ("except Exception: raise unittest.SkipTest", True),
        ("except Exception: raise unittest.SkipTest('not built')", True),
        ("except Exception:\n  if optional: return\n  raise", True),
        ("except AttributeError: raise NotImplementedError('only on ROCm')", True),
    ],
)
def test_handlers_that_raise(handler, catches):
    assert catches_missing_operator(ast.parse(f"try: f()\n{handler}").body[0], ERRORS_OF_A_CALL) is catches
