"""`schema-invalid` against what torch refuses to register."""

import itertools

import torch

import schemacheck
from tests.support.strategies import MARKED, PLAIN

TYPES = [
    *PLAIN,
    *MARKED,
    *("SymBool", "QScheme", "Storage", "Stream", "Generator", "DeviceIndex", "MemoryFormat", "NoneType", "Layout?"),
    *("bool[]", "complex[]", "ScalarType[]", "ScalarType[]?", "int[][]", "int?[]", "str[2]", "Device[]", "SymBool?"),
]
SLIPS = [
    *("double", "long", "int64_t", "size_t", "string", "void", "tensor", "Tensr", "Int", "Bool", "Float", "String"),
    *("List", "TensorList", "IntArrayRef", "Dtype", "SymFloat", "t", "t[]", "torch.Tensor", "torch.dtype", "Number"),
    *("Dict(str, double)", "(int, tensor)", "double[]?"),
]
DEFAULTS = [
    *("None", "True", "0", "-1", "1.5", "1e-5", "2j", "'cpu'", "'text'", "[]", "[1, 2]", "[1.5]", "[True]", "[None]"),
    *("['a']", "Mean", "Sum", "long", "float", "float16", "bfloat16", "strided", "contiguous_format", "[float16]"),
    *("preserve_format", "channels_last", "true", "none", "nullptr", "inf", "-inf", "nan", "cpu", "flaot", "0xFF"),
]
ORDERED = ["int a", "int b=0", "int[] c", "int[2] d", "int[]? e", "Tensor[] f", "*", "..."]


def arguments():
    yield from (f"{type_} k" for type_ in TYPES + SLIPS)
    yield from (f"{type_} k={default}" for type_, default in itertools.product(TYPES, DEFAULTS))
    yield from map(", ".join, itertools.permutations(ORDERED, 3))


def parses(schema):
    """Text that does not parse is an error of another kind."""
    try:
        schemacheck.parse(schema)
    except schemacheck.SchemaError:
        return False
    return True


def is_refused(library, schema):
    try:
        library.define(schema)
    except (RuntimeError, ValueError, IndexError):
        return True
    return False


def test_what_torch_refuses_is_an_error(tmp_path):
    schemas = {f"invalid::f{n}": f"f{n}(Tensor x, {text}) -> Tensor" for n, text in enumerate(arguments())}
    schemas = {name: schema for name, schema in schemas.items() if parses(schema)}
    lines = ["import torch", "lib = torch.library.Library('invalid', 'DEF')"]
    (tmp_path / "ops.py").write_text("\n".join(lines + [f"lib.define({schema!r})" for schema in schemas.values()]))
    errors = {problem.op for problem in schemacheck.lint(tmp_path / "ops.py").problems if problem.level == "error"}

    library = torch.library.Library("invalid", "DEF")
    refused = {name for name, schema in schemas.items() if is_refused(library, schema)}
    assert sorted(schemas[name] for name in errors - refused) == []
    # A back end can add a device's name, and torch misreads complex numbers in ways that are not worth copying.
    missed = [schemas[name] for name in refused - errors]
    assert [schema for schema in missed if "Device k=" not in schema and "complex" not in schema] == []
    assert 500 < len(refused) < len(schemas) - 500
