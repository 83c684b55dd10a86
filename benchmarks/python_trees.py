"""Generates Python trees of a given size, as `trees.py` does for C++."""

from collections.abc import Callable

Files = dict[str, str]
_ROWS_FOR_EACH = 100


def operator_files(count: int) -> Files:
    """Each file declares an operator in a shared library, registers its fake, and calls the operator before it."""
    files = {"pkg/__init__.py": "", "pkg/library.py": 'import torch\nlib = torch.library.Library("bench", "DEF")\n'}
    for n in range(count):
        files[f"pkg/op{n}.py"] = (
            "import torch\nfrom pkg.library import lib\n"
            f'lib.define("op{n}(Tensor x, int k=1) -> Tensor")\n'
            f'@torch.library.register_fake("bench::op{n}")\n'
            f"def fake(x, k=1):\n    return torch.ops.bench.op{max(n - 1, 0)}(x, k)\n"
        )
    return files


def large_table(count: int) -> Files:
    """One declaration stands beside a table of numbers, which takes 5 MB at a count of 2,000."""
    rows = "".join(f"    ({n}, {n % 97}, {n % 13}.5),\n" for n in range(count * _ROWS_FOR_EACH))
    declaration = 'torch.library.define("bench::op", "(Tensor x) -> Tensor")\n'
    return {"ops.py": f"import torch\nTABLE = [\n{rows}]\n{declaration}"}


def imported_aliases(count: int) -> Files:
    """Many modules of one package each give an operator a name, and one file imports and calls them all."""
    numbers = range(count)
    files = {f"pkg/part{n}.py": f"import torch\nscale{n} = torch.ops.bench.scale\n" for n in numbers}
    files["pkg/__init__.py"] = 'import torch\ntorch.library.define("bench::scale", "(Tensor x) -> Tensor")\n'
    imports = "".join(f"import pkg.part{n}\n" for n in numbers)
    files["use.py"] = imports + "".join(f"pkg.part{n}.scale{n}(x)\n" for n in numbers)
    return files


SHAPES: dict[str, Callable[[int], Files]] = {
    "Python files that each declare, implement and call an operator": operator_files,
    "Python modules that one file imports and calls": imported_aliases,
    "A Python table beside a declaration, up to 5 MB": large_table,
}
