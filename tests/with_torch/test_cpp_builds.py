"""Builds the C++ in `cpp/` against real torch, once, and compares what torch does with what we read."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import torch

SOURCES = Path(__file__).parent / "cpp"
TORCH = Path(torch.__file__).parent

ARGUMENTS = [
    *("Tensor", "Tensor(a)", "Tensor(a!)", "Tensor?", "Tensor(a!)?", "Tensor[]", "Tensor(a!)[]", "Tensor?[]"),
    *("Tensor[]?", "int", "int?", "int[]", "int[2]", "int[3]", "int[]?", "int[2]?", "int[][]", "DeviceIndex"),
    *("SymInt", "SymInt?", "SymInt[]", "SymInt[2]", "SymInt[]?", "SymInt[][]", "float", "float?", "complex"),
    *("bool", "SymBool", "Scalar", "Scalar?", "str", "ScalarType", "ScalarType?", "Layout", "MemoryFormat"),
    *("Device", "Generator", "Generator?", "Any", "(int, Tensor)", "(Tensor, int)", "Dict(str, int)"),
    *("Dict(str, float)", "__torch__.torch.classes.audio.Recording", "__torch__.torch.classes.audio.Ring"),
]
PARAMETER_LISTS = [
    *(f"{type_} a" for type_ in ARGUMENTS),
    *("", "*, Tensor a", "int a=1", "Tensor a, int b=1", "int a, int b", "SymInt a, int b", "int a, SymInt b"),
    *("SymInt a, SymInt b", "SymInt a, int[] b", "SymInt a, SymInt[] b"),
]
RETURNS = [
    *("()", "Tensor", "Tensor named", "Tensor(a!)", "Tensor?", "Tensor[]", "(Tensor, Tensor)", "((Tensor, Tensor))"),
    *("(Tensor, Tensor, Tensor)", "(Tensor, Tensor?)", "int", "SymInt", "ScalarType", "bool"),
]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    compiler = shutil.which("c++")
    assert compiler, "these tests need a C++ compiler"
    library = tmp_path_factory.mktemp("build") / "library.so"
    options = ["-std=c++20", "-w", "-shared", "-fPIC", f"-I{TORCH}/include", f"-L{TORCH}/lib"]
    subprocess.run([compiler, *options, SOURCES / "library.cpp", "-ltorch_cpu", "-lc10", "-o", library], check=True)
    torch.ops.load_library(str(library))
    return library


def schema_lines(snapshot):
    return sorted(line for line in snapshot.splitlines() if not line.startswith("#"))


def test_every_inferred_schema_is_the_one_that_torch_registers(project, built):
    registry = project.run(["snapshot", "torch:", "--load-library", str(built)]).out
    registered = [line for line in schema_lines(registry) if "audio" in line or line.startswith("usual_rate(")]
    read = project.run(["snapshot", str(SOURCES)]).out
    assert "# unresolved" not in read and len(registered) > 40
    # Torch prints a static method with no class.
    assert schema_lines(read.replace("audio.Recording::", "")) == registered


def test_the_signature_that_torch_declares_for_each_aten_operator_fits(project):
    """Torch ships these for the authors of back ends, each with its schema in a comment."""
    header = (TORCH / "include/ATen/RegistrationDeclarations.h").read_text()
    functions, bindings = [], []
    for number, (signature, comment) in enumerate(re.findall(r"(?m)^(.*;) // (\{.*)", header)):
        functions.append(re.sub(r"\w+\(", f"kernel{number}(", signature, count=1))
        bindings.append(f'm.impl("{json.loads(comment)["schema"].partition("(")[0]}", &kernel{number});')
    lines = ["using namespace at;", *functions, "TORCH_LIBRARY_IMPL(aten, PrivateUse1, m) {", *bindings, "}"]
    report = project.write({"backend.cpp": "\n".join(lines)}).report("lint backend.cpp --with torch:2.13")
    assert report["problems"] == [] and report["summary"]["uses"]["checked"] == len(bindings) > 3000


def kernel_names(namespace):
    names = torch._C._dispatch_get_all_op_names()
    return sorted(name.partition("::")[2] for name in names if name.startswith(f"{namespace}::"))


def loads(namespace, schema):
    """Torch compares a kernel with its schema as soon as it has both, whichever came first."""
    library = torch.library.Library(namespace, "FRAGMENT")
    try:
        library.define(schema)
    except RuntimeError as error:
        assert "Inferred operator schema for a C++ kernel function doesn't match" in str(error)
        return False
    finally:
        library._destroy()
    return True


def mismatches(project, namespace, schemas):
    """The kernels that `lint` refuses."""
    project.write({"schemas.txt": "".join(f"{namespace}::{schema}\n" for schema in schemas)})
    report = project.report(f"lint {SOURCES} --with schemas.txt")
    assert report["summary"]["uses"]["checked"] == len(schemas)
    assert {problem["rule"] for problem in report["problems"]} <= {"kernel-mismatch", "write-mark-missing"}
    return {problem["op"].partition("::")[2] for problem in report["problems"] if problem["level"] == "error"}


@pytest.mark.parametrize(
    ("namespace", "signature"),
    [("takes", f"({each}) -> ()") for each in PARAMETER_LISTS] + [("gives", f"() -> {each}") for each in RETURNS],
)
def test_a_kernel_is_refused_exactly_where_torch_refuses_it(project, built, namespace, signature):
    names = kernel_names(namespace)
    refused = {name for name in names if not loads(namespace, name + signature)}
    assert refused and mismatches(project, namespace, [name + signature for name in names]) == refused


@pytest.mark.parametrize(
    ("signature", "arguments", "works"),
    [
        ("(Tensor x, int n) -> int", [1], True),
        ("(Tensor(a!) x, SymInt n) -> int", [1], True),
        ("(Tensor x) -> int", [], False),
        ("(Tensor x, int n, int more=0) -> int", [1], False),
        ("(Tensor x, int n) -> ()", [1], False),
    ],
)
def test_a_stable_kernel_loads_with_any_schema_and_counts_on_each_call(project, built, signature, arguments, works):
    with torch.library._scoped_library("stable", "FRAGMENT") as library:
        library.define(f"f{signature}")
        if works:
            assert torch.ops.stable.f(torch.ones(1), *arguments) == 1
        else:
            with pytest.raises(RuntimeError, match="Registered schema has"):
                torch.ops.stable.f(torch.ones(1), *arguments)
    assert mismatches(project, "stable", [f"f{signature}"]) == (set() if works else {"f"})
