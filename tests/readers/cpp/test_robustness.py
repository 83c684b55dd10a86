"""The C++ reader on damaged, huge and runaway input: it answers, or names a limit."""

import contextlib
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from schemacheck import limits
from schemacheck.errors import LimitError
from tests.readers.cpp.test_conditions import CONDITIONS
from tests.readers.cpp.test_forms import NAME_ONLY, RESOLVED, block, read
from tests.readers.cpp.test_gaps import GAPS
from tests.readers.cpp.test_helpers import FOLLOWED
from tests.readers.cpp.test_kernels import KERNELS


def lines(template, count):
    return "\n".join(template.replace("@+", str(i + 1)).replace("@", str(i)) for i in range(count)) + "\n"


def helpers(body, count):
    return block("f0(m);", lines(f"void f@(Library& m) {{ {body} }}", count))


def fragments(text, count):
    files = {f"{i}.inc": text.replace("@", str(i + 1)) for i in range(count)}
    return {"ops.cpp": block('#include "0.inc"'), **files}


RUNAWAY = {
    "doubling macros": (block("A0", lines("#define A@ A@+ A@+", 40)), "MACRO_TOKENS"),
    "doubling arguments": (block("D(" * 40 + "x" + ")" * 40, "#define D(x) x x"), "MACRO_TOKENS"),
    "doubling helpers": (helpers("f@+(m); f@+(m);", 40), "MACRO_TOKENS"),
    "doubling includes": (fragments('#include "@.inc"\n#include "@.inc"', 40), "MACRO_TOKENS"),
    "one long literal, often": (block("m.def(" + "S " * 500 + ");", f'#define S "{"x" * 9000}"'), "MACRO_TOKENS"),
    "doubling constants": (
        block("m.def(k40);", 'const auto k0 = "x";' + lines("const auto k@+ = k@ + k@;", 40)),
        "SCHEMA_CHARACTERS",
    ),
    "doubling quotes": (block("STRINGIFY(" * 40 + "x" + ")" * 40), "SCHEMA_CHARACTERS"),
    "chained macros": (block("A0", lines("#define A@ A@+", 200)), "MACRO_DEPTH"),
    "nested arguments": (block("F(" * 120 + ")" * 120, "#define F(x) x"), "MACRO_DEPTH"),
    "nested brackets": (block("m.def(" + "(" * 2000 + '"a()"' + ")" * 2000 + ");"), "MACRO_DEPTH"),
    "chained constants": (block("m.def(k0);", lines("const auto k@ = f(k@+);", 2000)), "MACRO_DEPTH"),
    "chained helpers": (helpers("f@+(m);", 200), "MACRO_DEPTH"),
    "chained includes": (fragments('#include "@.inc"', 200), "MACRO_DEPTH"),
}


@pytest.mark.parametrize(("source", "limit"), RUNAWAY.values(), ids=RUNAWAY)
def test_a_limit_is_named(source, limit, monkeypatch):
    monkeypatch.setattr(limits, "MACRO_TOKENS", 100_000)
    with pytest.raises(LimitError, match=rf"^[\w.]+:\d+: .* {limit} is {getattr(limits, limit)}$"):
        read(source)


LARGE = {
    "operators": block(lines('m.def(TORCH_SELECTIVE_SCHEMA("a@()"));', 2000)),
    "blocks": lines('TORCH_LIBRARY(n, m) { m.def("a@()"); }', 2000),
    "chain": block("m" + lines('.def("a@()")', 2000) + ";"),
    "arms": block("#if X\n" + lines('#elif X@\nm.def("a@()");', 2000) + "#endif"),
    "nested arms": block(lines('#if X@\nm.def("a@()");', 2000) + "#endif\n" * 2000),
    "nested braces": block(lines('{ m.def("a@()");', 2000) + "}" * 2000),
    "constants": block(lines("m.def(k@);", 2000), lines('const auto k@ = "a@()";', 2000)),
    "helpers": block(lines("f@(m);", 2000), lines('void f@(Library& m) { m.def("a@()"); }', 2000)),
    "generic helpers": block(lines("f@(m);", 2000), lines('void f@(auto& m) { m.def("a@()"); }', 2000)),
    "chained headers": {
        "ops.cpp": block(lines("m.def(S@);", 2000), '#include "0.h"'),
        **{f"{i}.h": f'#include "{i + 1}.h"\n#define S{i} "a{i}()"' for i in range(2000)},
    },
}


@pytest.mark.parametrize("source", LARGE.values(), ids=LARGE)
def test_size_alone_passes_no_limit(source, monkeypatch):
    monkeypatch.setattr(limits, "MACRO_TOKENS", 1000)
    reading = read(source)
    assert ({found.text for found in reading.schemas}, reading.gaps) == ({f"n::a{i}()" for i in range(2000)}, [])


def pieces(text):
    return re.findall(r'"[^"\n]*"|\n?#\w+ ?|\w+|::|->|.', text, re.DOTALL)


SOURCES = [
    source for table in (RESOLVED, NAME_ONLY, GAPS, FOLLOWED, CONDITIONS, KERNELS) for source, _ in table.values()
]
SAMPLES = [each if isinstance(each, dict) else {"ops.cpp": each} for each in SOURCES if not isinstance(each, bytes)]
PIECES = sorted({piece for sample in SAMPLES for text in sample.values() for piece in pieces(text)})
EDITS = st.tuples(st.integers(0, 999), st.integers(0, 3), st.lists(st.sampled_from(PIECES), max_size=3))


def mutated(sample, edits):
    files = {path: pieces(text) for path, text in sample.items()}
    for place, removed, added in edits:
        parts = list(files.values())[place % len(files)]
        start = place // len(files) % (len(parts) + 1)
        parts[start : start + removed] = added
    return {path: "".join(parts) for path, parts in files.items()}


def check_answer(files):
    with contextlib.suppress(LimitError):
        reading = read(files)
        for found in [*reading.schemas, *reading.names, *reading.gaps, *reading.stand_ins]:
            assert 1 <= found.line <= files[found.path].count("\n") + 1


@settings(max_examples=400, derandomize=True, database=None, deadline=None)
@given(st.sampled_from(SAMPLES), st.lists(EDITS, max_size=4))
def test_damaged_source_gets_an_answer_with_real_places(sample, edits):
    check_answer(mutated(sample, edits))


STATEMENTS = [
    'm.def("@() -> ()");',
    'm.def("@(" /* } */ ") -> ()", [](T t) { return \'}\'; });',
    'm.impl("x", &x).def(R"(@() -> ())");',
    "DECLARE(@);",
    'add(m, "@");',
    '\n#define S_@ "@() -> ()"\nm.def(S_@);',
]
WRAPPERS = ["%s", "{ %s }", "\n#ifdef X\n%s\n#endif\n", "\n#if 0\n}\n#elif Y\nif (y) {\n#else\n{\n#endif\n%s }"]


@settings(max_examples=100, derandomize=True, database=None, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(STATEMENTS), st.sampled_from(WRAPPERS)), max_size=8))
def test_no_mix_of_forms_loses_a_declaration(steps):
    body = ""
    for number, (statement, wrapper) in enumerate(steps):
        body = wrapper % (body + statement.replace("@", f"a{number}"))
    before = '#define DECLARE(x) m.def(#x "() -> ()")\nvoid add(Library& l, std::string s) { l.def(s + "() -> ()"); }'
    reading = read(block(body, before))
    assert sorted(found.text for found in reading.schemas) == [f"n::a{i}() -> ()" for i in range(len(steps))]
    assert len(reading.gaps) == ("add(m" not in body)
