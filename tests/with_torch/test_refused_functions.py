"""A function is said to be refused only if `infer_schema` raises for it, and any other gets its schema."""

import pytest

from tests.readers.python.reading import read_files

torch = pytest.importorskip("torch")

HEAD = "import collections.abc, types, torch\nfrom typing import *\nfrom torch import Tensor\n"
MEMBERS = ["Tensor", "int", "float", "bool", "str", "torch.dtype", "torch.device", "torch.types.Number"]
SHAPES = ["{}", "Optional[{}]", "List[{}]", "Sequence[{}]", "list[{} | None]", "Optional[list[{}]]", "Tuple[{0}, {0}]"]
TYPES = [
    *(shape.format(member) for shape in SHAPES for member in MEMBERS),
    *("torch.types.Tensor", "torch._C.dtype", "torch._C.device", "torch.nn.functional.Tensor", "torch.Generator"),
    *("torch._prims_common.TensorLike", "Union[int, type(None)]", "Union[int, types.NoneType]", "None"),
    *("dict", "Dict[str, int]", "Any", "list", "tuple", "Sequence", "Callable", "Literal[1]", "complex", "bytes"),
    *("torch.Size", "torch.layout", "torch.memory_format", "torch.SymInt", "torch.LongTensor", "List[List[int]]"),
]
FUNCTIONS = [
    *((f"(x: {kind}) -> None", "()") for kind in TYPES),
    *((f"() -> {kind}", "()") for kind in TYPES),
    *((signature, "()") for signature in ("(x) -> None", "(x: int)", "(*x: int) -> None", "(x: int, /) -> None")),
    ("(x: List[int] = [1]) -> None", "()"),
    ("(x: torch.device = torch.device(index=1, type='cuda')) -> None", "()"),
    *(("(x: Tensor, k: int) -> None", names) for names in ("['x']", "['k']", "['y']", "'unknown'")),
]


def inferred(code, mutates):
    names = {}
    exec(code, names)
    try:
        return torch.library.infer_schema(names["f"], mutates_args=eval(mutates), op_name="m::f")
    except ValueError:
        return None


@pytest.mark.parametrize(("signature", "mutates"), FUNCTIONS)
def test_against_torch(signature, mutates):
    code = f"{HEAD}def f{signature}: ...\n"
    head = code.replace("import *", "import Any, Callable, Dict, List, Literal, Optional, Sequence, Tuple, Union")
    reading = read_files({"ops.py": f"{head}torch.library.custom_op('m::f', f, mutates_args={mutates})"})
    (found,) = reading.schemas + reading.names
    schema = inferred(code, mutates)
    if schema is not None:
        assert (found.text, found.details.refusal) == (schema, None)
    elif "Generator" not in signature:
        assert found.details.refusal


OP = "@torch.library.custom_op('NS::f', mutates_args=%s)\ndef f(x: Tensor, %s) -> Tensor: ..."
DECLARATIONS = [
    "torch.library.Library('NS', 'IMPL').define('f() -> ()')",
    "torch.library.Library('NS', 'DEF').define('other::f() -> ()')",
    "torch.library.Library('NS', 'DEF').define('f() -> ()')",
    "torch.library.define('NS::f', '() -> ()')",
    OP % ("()", "*, y: Tensor"),
    OP % ("()", "*, k: int, y: list[Tensor]"),
    OP % ("()", "*, y: Tensor | None = None"),
    OP % ("()", "y: Tensor, *, k: int = 1"),
    OP % ("['y'], tags=torch.Tag.out", "*, y: Tensor"),
]


@pytest.mark.parametrize("index", range(len(DECLARATIONS)), ids=DECLARATIONS)
def test_whole_declarations_against_torch(index):
    code = "import torch\nfrom torch import Tensor\n" + DECLARATIONS[index].replace("NS", f"refused{index}")
    (found,) = read_files({"ops.py": code}).schemas
    try:
        exec(code, {})
    except (RuntimeError, NotImplementedError):
        assert found.details.refusal
    else:
        assert found.details.refusal is None
