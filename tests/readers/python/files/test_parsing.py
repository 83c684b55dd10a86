"""Source in other encodings, in newer syntax, with huge tables, and too large for memory."""

import ast
import subprocess
import sys

import pytest

from schemacheck.readers.python.files import parsing
from tests.readers.python.reading import read_code, texts

ROWS = "".join(f"  ({n}, 'define', float('nan'), {{'a': [{n}]}}),  # )\n" for n in range(8000))


def string_in(data):
    return parsing.parse(data).body[-1].value.value


def test_stray_bytes_stay_distinct():
    assert [string_in(b"'%c'" % byte) for byte in (0xE8, 0xE9)] == ["è", "é"]


def test_a_coding_line_is_honoured():
    assert string_in("#!/bin/python\n# coding: cp1251\n'я'".encode("cp1251")) == "я"
    assert string_in(b"# coding: nonsense\n'\xe9'") == "é"


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="this Python parses them")
@pytest.mark.parametrize("line", ["type Rows = list[int]", "def first[T](x: T): ...", 'x = f"{d["k"]}"'])
def test_newer_syntax_is_named(line):
    (gap,) = read_code(f"{line}\nlib.define('a() -> ()')").gaps
    assert "Python 3.12" in gap.reason


def test_a_plain_mistake_is_not_called_newer_syntax():
    (gap,) = read_code("def (\nlib.define('a() -> ()')").gaps
    assert "looks like" not in gap.reason


def test_a_huge_table_is_not_parsed_and_lines_keep_their_numbers():
    tree = parsing.parse(f"T = [\n{ROWS}]\nafter = 1".encode())
    assert len(list(ast.walk(tree))) < 20
    assert tree.body[-1].lineno == 8003


def test_a_change_to_a_huge_table_still_shows():
    before, after = (read_code(f"T = [{n},\n{ROWS}]\nlib.define(str(T[0]))").gaps for n in (1, 2))
    assert before[0].spelling != after[0].spelling


@pytest.mark.parametrize(
    "code",
    [
        "T = [lib.define('a(Tensor x)->()'),\n%s]",
        "T = ['a(Tensor x) -> ()',\n%s]\nlib.define(T[0].replace(' -> ', '->'))",
    ],
)
def test_a_huge_table_that_may_declare_is_read(code):
    assert texts(read_code(code % ("  '%s',\n" % ("x" * 1000) * 300))) == ["m::a(Tensor x)->()"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on memory")
def test_running_out_of_memory_is_no_syntax_error():
    program = (
        "import resource\nfrom schemacheck.readers.python.files.parsing import parse\n"
        "resource.setrlimit(resource.RLIMIT_AS, (150 << 20, 150 << 20))\nparse(b'x = f(1)\\n' * 200_000)"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert result.stderr.splitlines()[-1] == "MemoryError"
