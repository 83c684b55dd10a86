"""Generates source trees of a given size, for measuring how time and memory grow with the input.

Each function takes a count and returns the files by path. Every tree declares `count` operators.
"""

from collections.abc import Callable
from pathlib import Path

Files = dict[str, str]


def _schema(number: int) -> str:
    return f"op{number}(Tensor x, int k=1) -> Tensor"


def _block(body: str) -> str:
    return f"TORCH_LIBRARY_FRAGMENT(bench, m) {{\n{body}}}\n"


def helper_files(count: int) -> Files:
    """One block calls a helper in each of many files. All of them include the header that declares the helpers."""
    numbers = range(count)
    files = {
        "helpers.h": "#pragma once\n" + "".join(f"void add{n}(torch::Library& m);\n" for n in numbers),
        "library.cpp": '#include "helpers.h"\n' + _block("".join(f"  add{n}(m);\n" for n in numbers)),
    }
    for n in numbers:
        helper = f'void add{n}(torch::Library& m) {{\n  m.def("{_schema(n)}");\n}}\n'
        files[f"ops/op{n}.cpp"] = f'#include "helpers.h"\n{helper}'
    return files


def private_helpers(count: int) -> Files:
    """Many files each have a `static` helper of the same name."""
    helper = 'static void add(torch::Library& m) {{\n  m.def("{}");\n}}\n'
    return {f"ops/op{n}.cpp": helper.format(_schema(n)) + _block("  add(m);\n") for n in range(count)}


def shared_headers(count: int) -> Files:
    """Many files reach as many headers through one that includes them all. Each file uses one header's macro."""
    numbers = range(count)
    files = {"include/all.h": "#pragma once\n" + "".join(f'#include "part{n}.h"\n' for n in numbers)}
    for n in numbers:
        macro = f'#ifndef PART{n}_H\n#define PART{n}_H\n#define SCHEMA{n} "{_schema(n)}"\n#endif\n'
        files[f"include/part{n}.h"] = macro
        files[f"ops/op{n}.cpp"] = '#include "all.h"\n' + _block(f"  m.def(SCHEMA{n});\n")
    return files


def shared_constants(count: int) -> Files:
    """Many files take their schemas from the constants of one header."""
    numbers = range(count)
    constants = "".join(f'constexpr const char* kSchema{n} = "{_schema(n)}";\n' for n in numbers)
    files = {"schemas.h": f"#pragma once\n{constants}"}
    for n in numbers:
        files[f"ops/op{n}.cpp"] = '#include "schemas.h"\n' + _block(f"  m.def(kSchema{n});\n")
    return files


def kernel_files(count: int) -> Files:
    """Many files each declare an operator and register its kernel, and share as many headers."""
    numbers = range(count)
    files = {"include/all.h": "#pragma once\n" + "".join(f'#include "part{n}.h"\n' for n in numbers)}
    for n in numbers:
        files[f"include/part{n}.h"] = f"#pragma once\nat::Tensor op{n}(const at::Tensor& x, int64_t k);\n"
        kernels = f'TORCH_LIBRARY_IMPL(bench, CPU, m) {{\n  m.impl("op{n}", &op{n});\n}}\n'
        files[f"ops/op{n}.cpp"] = '#include "all.h"\n' + _block(f'  m.def("{_schema(n)}");\n') + kernels
    return files


SHAPES: dict[str, Callable[[int], Files]] = {
    "C++ helper files called from one block": helper_files,
    "C++ files with a helper of one name": private_helpers,
    "C++ files that share many headers": shared_headers,
    "C++ files that share a header of constants": shared_constants,
    "C++ kernels that share many headers": kernel_files,
}


def write_tree(folder: Path, files: Files) -> None:
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
