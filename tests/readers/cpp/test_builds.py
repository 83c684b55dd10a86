"""What a block declares in each build, as a compiler has it."""

import pytest

from tests.readers.cpp.builds import declared_by_reading, declared_by_running, needs_a_compiler
from tests.readers.cpp.generated_blocks import program
from tests.readers.cpp.test_conditions import DEF_A, DEF_B, arms, conditions
from tests.readers.cpp.test_forms import block, files_of, read

DEF_C = 'm.def("c()");'
DEF_IN_ARMS = arms('#define DEF(name) m.def(#name "(int a)");', '#define DEF(name) m.def(#name "()");')
IF_ON = f"#if ON\n{DEF_A}\n#else\n{DEF_B}\n#endif"
SWITCHES_ON = "#undef ON\n#define ON 1\n"

EXACT = {
    "a macro's last use before its #undef": block(f"{DEF_IN_ARMS}DEF(a)\nDEF(b)\n#undef DEF"),
    "a list that is used with two macros": block(
        f'{DEF_IN_ARMS}ALL(DEF)\n#undef DEF\n#define DEF(name) m.def(#name "_out()");\nALL(DEF)',
        "#define ALL(f) f(a) f(b)",
    ),
    "a macro's use at the end of an arm": block(
        f"#if !NOWHERE\n#ifdef X\n#undef USE\n#define USE {DEF_B}\n#endif\nUSE\n#else\n#endif",
        f"#define NOWHERE 0\n#define USE {DEF_A}",
    ),
    "a header redefines the file's macro": {
        "ops.cpp": block(IF_ON, '#define ON 0\n#include "on.h"'),
        "on.h": f"#ifdef X\n{SWITCHES_ON}#endif",
    },
    "a header defines what the file has undefined": {
        "ops.cpp": block(IF_ON, '#undef ON\n#include "on.h"'),
        "on.h": "#define ON 1",
    },
    "a header is read once": {
        "ops.cpp": block(IF_ON, '#include "on.h"\n#undef ON\n#define ON 0\n#include "on.h"'),
        "on.h": f"#pragma once\n{SWITCHES_ON}",
    },
    "a header puts the file's macro back": {
        "ops.cpp": block(IF_ON, '#define ON 0\n#include "on.h"'),
        "on.h": f'#pragma push_macro("ON")\n{SWITCHES_ON}#pragma pop_macro("ON")',
    },
    "a header leaves the last word to another": {
        "ops.cpp": block(IF_ON, '#define ON 1\n#include "off.h"'),
        "off.h": '#undef ON\n#define ON 0\n#include "on.h"',
        "on.h": SWITCHES_ON,
    },
    "braces that macros open and close in one build": block(
        f"if (x) {{ BEGIN {DEF_A} END }} if (!x) {DEF_B}",
        arms("#define BEGIN try {\n#define END } catch (...) {}", "#define BEGIN\n#define END"),
    ),
    "a return that a build always takes": block(f"{DEF_A}\n#ifdef X\nreturn;\nif (x) {DEF_B}\n#endif\n{DEF_C}"),
    "a header whose guard the file has set": {
        "ops.cpp": block(IF_ON, '#define ON_H\n#define ON 0\n#include "on.h"'),
        "on.h": f"#ifndef ON_H\n#define ON_H\n{SWITCHES_ON}#endif",
    },
    "returns around a label": block(f"if (k == 1) return; if (x) goto end; end: {DEF_A} if (y) return; {DEF_B}"),
    "the device's macro, from the project": block(
        f"#if __CUDA_ARCH__ >= 800\n{DEF_A}\n#endif", arms("#define __CUDA_ARCH__ 1300", "")
    ),
    "break before a return": block(f"do {{ if (x) break; return; }} while (0); {DEF_A}"),
    "continue": block(f"for (int i : {{1, 2}}) {{ if (x) continue; {DEF_A} }} {DEF_B}"),
    "falling through": block(f"switch (k) {{ case 2: {DEF_A} if (x) break; case 1: {DEF_B} break; case 0: {DEF_C} }}"),
    "a label in an arm": block(f"switch (k) {{\n#ifdef X\ncase 1: {DEF_A} break;\n#endif\ncase 2: {DEF_B} }}"),
    "do under an if": block(f"if (x) do {DEF_A} while (0); else {DEF_B} {DEF_C}"),
    "a lambda in a return": block(f"if (x) return [&] {{ {DEF_A} {DEF_B} }}(); {DEF_C}"),
    "attribute": block(f"if (x) [[likely]] {{ {DEF_A} }} else [[unlikely]] {{ {DEF_B} }} {DEF_C}"),
    "an if in each arm": block(arms("if (x) {", "if (y) {") + f"{DEF_A} }} else {{ {DEF_B} }}"),
    "an if in the first arm only": block(arms("if (x)", "") + f"return; {DEF_A}"),
    "an else if in an arm": block(f"if (x) {DEF_A}\n#ifdef X\nelse if (y) {DEF_B}\n#endif\nelse {DEF_C}"),
}

# No condition is exact for these. Each has a declaration that could be taken for dead code.
REACHED = {
    "goto past a return": block(f"if (x) goto end; return; end: {DEF_A}"),
    "continue before a label": block(f"do {{ if (x) goto end; continue; end: return; }} while (0); {DEF_A}"),
    "break in a catch": block(f"do {{ try {{ throw 1; }} catch (...) {{ break; }} return; }} while (0); {DEF_A}"),
    "a flag that is set again": block(f"bool ok = x; if (!ok) return; ok = y; if (!ok) {DEF_A}"),
    "a counter in the test of its loop": block(f"int i = 0; while (i < 2) {{ ++i; if (i >= 2) {DEF_A} }}"),
    "a flag that a later turn sets": block(
        f"bool ok = x; if (!ok) for (int i : {{1, 2}}) {{ if (ok) {DEF_A} ok = true; }}"
    ),
    "a helper's flag of the same name": block(
        "bool ok; ok = x; if (ok) add(m);", f"void add(Library& m) {{ bool ok; ok = y; if (!ok) {DEF_A} }}"
    ),
    "two defaults": block(
        f"switch (k) {{ case 1: break; default: return; }} switch (k) {{ case 2: break; default: {DEF_A} }}"
    ),
    "a test after a continue": block(
        f"int n = k; for (int i : {{1}}) {{ if (n > 0) continue; fill(n); if (n > 0) {DEF_A} }}",
        "void fill(int& n) { n = 1; }",
    ),
    "a return under an if that one arm opens": block(arms("if (x) {", "") + "return;\n" + arms("}", "") + DEF_A),
}

GENERATED = {f"seed {seed}": program(seed, changes_flag=False) for seed in range(200)}
# Tests of a flag that changes are compared by their text, so some builds may be missed.
WITH_A_CHANGING_FLAG = {f"changing seed {seed}": program(seed, changes_flag=True) for seed in range(200)}


@pytest.fixture(scope="module")
def declared(tmp_path_factory):
    sources = EXACT | REACHED | GENERATED | WITH_A_CHANGING_FLAG
    results = declared_by_running([files_of(source) for source in sources.values()], tmp_path_factory.mktemp("builds"))
    return dict(zip(sources, results, strict=True))


@needs_a_compiler
@pytest.mark.parametrize("name", EXACT)
def test_each_build_gets_its_own_operators(name, declared):
    assert any(declared[name])
    assert declared_by_reading(files_of(EXACT[name])) == declared[name]


@needs_a_compiler
@pytest.mark.parametrize("name", [*REACHED, *GENERATED])
def test_no_build_loses_an_operator(name, declared):
    found = declared_by_reading(files_of((REACHED | GENERATED)[name]))
    assert [real - ours for real, ours in zip(declared[name], found, strict=True) if real - ours] == []


@needs_a_compiler
@pytest.mark.parametrize("name", WITH_A_CHANGING_FLAG)
def test_no_operator_is_taken_for_dead(name, declared):
    assert set().union(*declared[name]) <= {found.text for found in read(WITH_A_CHANGING_FLAG[name]).schemas}


def test_of_tests_that_contradict_each_other_the_later_ones_count():
    source = block(f"bool ok; ok = f(); if (ok) return; ok = g(); if (ok) {{ if (x) {DEF_A} else {DEF_B} }}")
    assert conditions(source) == [
        ("a()", "ok and x and a tested value changes"),
        ("b()", "ok and not x and a tested value changes"),
    ]


@pytest.mark.parametrize(
    "source",
    [
        block(f"if (x) {{ if (false) {DEF_A} }}"),
        block(f"if (x) {{ return; {DEF_A} }}"),
        block(f"switch (k) {{ case 1: return; {DEF_A} }}"),
        block(f"if (x) {{ f(); return; }} else if (y) return; else {{ return; }} {DEF_A}"),
        block(f"if (x) goto end; return; {DEF_A} end: ;"),
        block(f"if (x) f(); return; if (y) {DEF_A}"),
        block(f"#ifdef X\nreturn;\nif (x) {DEF_A}\n#endif"),
        block(f"#ifdef X\nif (x && kOff) {DEF_A}\n#endif", arms("const bool kOff = false;", "const bool kOff = true;")),
        block("if (false) add(m);", f"void add(Library& m) {{ if (x) {DEF_A} }}"),
    ],
)
def test_what_the_build_rules_out_is_dead(source):
    assert conditions(source) == []


@pytest.mark.parametrize("macro", ["__CUDA_ARCH__", "__HIP_DEVICE_COMPILE__", "__SYCL_DEVICE_ONLY__"])
def test_code_for_a_device_declares_nothing(macro):
    assert conditions(block(arms(DEF_A, DEF_B, f"if defined({macro}) && {macro} < 800"))) == [("b()", "always")]


S = 'std::string s = "a()";'
CHANGED_STRINGS = {
    "later in a loop": block(f'{S} while (more()) {{ m.def(s); s = "b()"; }}'),
    "by a method in a loop": block(f'{S} do {{ m.def(s); s.insert(0, "x"); }} while (more());'),
    "after a lambda has captured it": block(f'{S} auto f = [&] {{ m.def(s); }}; s = "b()"; f();'),
    "between the calls of a lambda": block(f'{S} auto f = [&](int) {{ m.def(s); }}; for (;;) {{ f(1); s = "b()"; }}'),
    "by a lambda": block(f'{S} auto f = [&](int) {{ s = "b()"; }}; f(1); m.def(s);'),
    "through a reference": block(f'{S} std::string& other = s; other = "b()"; m.def(s);'),
    "through its address, between braces": block(f"{S} if (x) {{ fill(&s); }} m.def(s);"),
    "after do": block(f'{S} {{ do s = "b()"; while (0); }} m.def(s);'),
    "by a step": block('const char* s = "xa()"; s++; m.def(s);'),
    "a global pointer": block('if (x) s = "b()"; m.def(s);', 'const char* s = "a()";'),
}


@pytest.mark.parametrize("source", CHANGED_STRINGS.values(), ids=CHANGED_STRINGS)
def test_a_schema_whose_variable_changes_is_unresolved(source):
    assert len(read(source).gaps) == 1


def test_the_gap_of_a_loop_changes_with_the_later_value():
    source = CHANGED_STRINGS["later in a loop"]
    assert read(source).gaps[0].spelling != read(source.replace("b()", "c()")).gaps[0].spelling


STEADY_STRINGS = {
    "logged in a loop": f"{S} for (;;) {{ m.def(s); log(s); }}",
    "bound to a const reference": f"{S} {{ const std::string& other = s; }} m.def(s);",
    "a lambda's own": f'{S} auto f = [&](int) {{ std::string s; s = "b()"; }}; m.def(s);',
    "a lambda's copy": f'{S} auto f = [=](int) mutable {{ s = "b()"; }}; m.def(s);',
    "captured by name": f"{S} auto f = [&m, &s](int) {{ m.def(s); }}; f(1);",
    "searched in a lambda": f"{S} auto f = [&](char c) {{ return s.find(c); }}; m.def(s);",
    "changed once the loop is over": f'{S} for (;;) {{ m.def(s); }} s = "b()";',
    "only logged": f'{DEF_A} std::string sep = ""; for (auto each : all) {{ if (sep.empty()) log(); sep = ","; }}',
    "another of the same name": f'for (;;) {{ {S} m.def(s); }} std::string s = "log"; s += "ged";',
}


@pytest.mark.parametrize("body", STEADY_STRINGS.values(), ids=STEADY_STRINGS)
def test_a_schema_whose_variable_stays_is_read(body):
    assert conditions(block(body)) == [("a()", "always")]


def test_a_constexpr_pointer_stays_whatever_else_has_its_name():
    before = 'namespace s { constexpr const char* a = "a()"; } enum Kind { a = 1 };'
    assert conditions(block("m.def(s::a);", before)) == [("a()", "always")]
