"""Compiles and runs programs in each build, to learn what the reader should find in them."""

import itertools
import re
import shutil
import subprocess

import pytest

from schemacheck.library.conditions import all_of, unknown_test
from tests.readers.cpp.test_forms import read

needs_a_compiler = pytest.mark.skipif(shutil.which("c++") is None, reason="needs a C++ compiler")

# A program may test the macro X, the flags x and y, and the integer k.
BUILDS = [
    {"defined(X)": has_macro, "x": x, "y": y, "k": k != 0, "k == 1": k == 1, "k == 2": k == 2}
    for has_macro, x, y, k in itertools.product((False, True), (False, True), (False, True), range(3))
]
# Torch is a stand-in, since its headers take far longer to compile than all the programs.
STAND_IN = """#include <iostream>
#include <string>
bool x, y;
int k;
struct Library { void def(const std::string& schema) { std::cout << "n::" << schema << ";"; } };
#define TORCH_LIBRARY(name, m) void declare(Library& m)
void run(void (*declare)(Library&)) {
  Library m;
  for (int flags = 0; flags < 4; ++flags) {
    for (int value = 0; value < 3; ++value) {
      x = flags / 2, y = flags % 2, k = value;
      declare(m);
      std::cout << std::endl;
    }
  }
}
"""


def declared_by_running(programs, folder):
    """For each program, the schemas in each of `BUILDS`. A program is its files, of which `ops.cpp` is compiled."""
    text = STAND_IN
    for number, files in enumerate(programs):
        (folder / str(number)).mkdir()
        for name, content in files.items():
            # With `#pragma once`, a compiler takes files with the same content for one.
            (folder / str(number) / name).write_text(f"{content}\n// {number}\n")
        text += f'namespace p{number} {{\n#include "{number}/ops.cpp"\n}}\n'
        text += "".join(f"#undef {name}\n" for name in re.findall(r"#define (\w+)", "".join(files.values())))
    runs = "".join(f"run(p{number}::declare);" for number in range(len(programs)))
    (folder / "main.cpp").write_text(f"{text}int main() {{ {runs} }}\n")

    results = [[] for _ in programs]
    for option in ("-UX", "-DX"):
        subprocess.run(["c++", "-std=c++20", "-w", option, "main.cpp", "-o", "main"], cwd=folder, check=True)
        lines = subprocess.run([folder / "main"], capture_output=True, text=True, check=True).stdout.splitlines()
        for number, line in enumerate(lines):
            results[number // (len(BUILDS) // 2)].append(set(line.split(";")[:-1]))
    return results


def declared_by_reading(files):
    """The schemas that each of `BUILDS` may have, by their conditions."""
    reading = read(files)
    assert reading.gaps == []
    return [
        {found.text for found in reading.schemas if not found.details.condition.excludes(_as_condition(build))}
        for build in BUILDS
    ]


def _as_condition(build):
    return all_of(unknown_test(test) if holds else ~unknown_test(test) for test, holds in build.items())
