"""The `#if` and `if` that a declaration stands under, and what else is known of it."""

import pytest

from tests.readers.cpp.test_forms import block, read

DEF_A, DEF_B = 'm.def("a()");', 'm.def("b()");'


def conditions(source, defines=None):
    reading = read(source, defines)
    assert reading.gaps == []
    return sorted((found.text.removeprefix("n::"), str(found.details.condition)) for found in reading.schemas)


def arms(first, second, test="ifdef X"):
    return f"#{test}\n{first}\n#else\n{second}\n#endif\n"


X, NOT_X = "defined(X)", "not defined(X)"
EACH_ARM = [("a()", X), ("b()", NOT_X)]

CONDITIONS = {
    "arms": (block(arms(DEF_A, DEF_B)), EACH_ARM),
    "around the block": (f"#ifdef X{block(DEF_A)}#endif", [("a()", X)]),
    "elif": (block(f"#if P\n{DEF_A}\n#elif Q > 1\n{DEF_B}\n#endif"), [("a()", "P"), ("b()", "not P and Q > 1")]),
    "include guard": (f"#ifndef OPS_H\n#define OPS_H{block(DEF_A)}#endif", [("a()", "always")]),
    "flag that is on": (block(f"#if ON\n{DEF_A}\n#endif", "#define ON 1"), [("a()", "always")]),
    "flag that is off": (block(f"#if ON\n{DEF_A}\n#endif", "#define ON 0"), []),
    "flag from a header": (
        {"ops.cpp": block(f"#if ON\n{DEF_A}\n#endif", '#include "on.h"'), "on.h": arms("#define ON 1", "#define ON 0")},
        [("a()", X)],
    ),
    "if and else": (block(f"if (x) {DEF_A} else {{ {DEF_B} }}"), [("a()", "x"), ("b()", "not x")]),
    "after an if": (block(f"if (x) {{ {DEF_A} }} {DEF_B}"), [("a()", "x"), ("b()", "always")]),
    "else if": (block(f"if (x) f(); else if (y) {DEF_A} {DEF_B}"), [("a()", "not x and y"), ("b()", "always")]),
    "dangling else": (block(f"if (x) if (y) f(); else {DEF_A}"), [("a()", "x and not y")]),
    "loop under an if": (block(f"if (x) for (;;) {{ {DEF_A} }} {DEF_B}"), [("a()", "x"), ("b()", "always")]),
    "if false": (block(f"if constexpr (false) {{ {DEF_A} }} else {DEF_B}"), [("b()", "always")]),
    "do while": (block(f"do {{ {DEF_A} }} while (0); {DEF_B}"), [("a()", "always"), ("b()", "always")]),
    "early return": (block(f"{DEF_A} if (!x) return; {DEF_B}"), [("a()", "always"), ("b()", "x")]),
    "return in an arm": (block(f"#ifdef X\nreturn;\n#endif\n{DEF_A}"), [("a()", NOT_X)]),
    "return from a lambda": (block(f"auto f = [] {{ return 1; }}; {DEF_A}"), [("a()", "always")]),
    "if in an arm": (block(f"#ifdef X\nif (x)\n#endif\n{DEF_A}"), [("a()", "not defined(X) or x")]),
    "switch": (
        block(f"switch (k) {{ case 1: {DEF_A} break; case 2: {DEF_B} }}"),
        [("a()", "k == 1"), ("b()", "k == 2")],
    ),
    "constant flag": (
        block(f"if (p::kOn) {DEF_A} else {DEF_B}", "namespace p { constexpr bool kOn = false; }"),
        [("b()", "always")],
    ),
    "constant flag in each arm": (
        block(f"if (kOn) {DEF_A} else {DEF_B}", arms("const bool kOn = true;", "const bool kOn = false;")),
        EACH_ARM,
    ),
    "macro flag in each arm": (block(f"if (ON) {DEF_A} else {DEF_B}", arms("#define ON 1", "#define ON 0")), EACH_ARM),
    "local flag": (block(f"bool on = false; if (on) {DEF_A} if (on) {DEF_B}"), []),
    "local flag that changes": (block(f"bool on = false; on |= probe(); if (on) {DEF_A}"), [("a()", "on")]),
    "flag as an argument": (
        block("add(m, false);", f"void add(Library& m, bool all) {{ {DEF_A} if (all) {DEF_B} }}"),
        [("a()", "always")],
    ),
    "call under an if": (
        block("if (x) add(m);", f"void add(Library& m) {{\n#if Y\n{DEF_A}\n#endif\n}}"),
        [("a()", "x and Y")],
    ),
    "call that never runs": (block("if (0) add(m);", f"void add(Library& m) {{ {DEF_A} }}"), []),
    "library variable under an if": (
        f'void f() {{ if (x) {{ static Library m(Library::DEF, "n"); {DEF_A} }} }}',
        [("a()", "x")],
    ),
    "macro in each arm": (block("m.def(S);", arms('#define S "a()"', '#define S "b()"')), EACH_ARM),
    "statement in one arm": (block("D;", arms('#define D m.def("a()")', "#define D")), [("a()", X)]),
    "tag in one arm": (block('m.def("a()" T);', arms("#define T , {at::Tag::core}", "#define T")), [("a()", "always")]),
    "constant in each arm": (block("m.def(k);", arms('const auto k = "a()";', 'const auto k = "b()";')), EACH_ARM),
    "local in each arm": (block(arms('auto s = "a()";', 'auto s = "b()";') + "m.def(s);"), EACH_ARM),
    "namespace in each arm": (
        arms("#define NS n", "#define NS o") + f"TORCH_LIBRARY_EXPAND(NS, m) {{ {DEF_A} }}",
        [("a()", X), ("o::a()", NOT_X)],
    ),
    "entry of a list": (
        'RegisterOperators r({\n#ifdef X\nOperator("n::a()", f),\n#endif\nOperator("n::b()", g)});',
        [("a()", X), ("b()", "always")],
    ),
}


@pytest.mark.parametrize(("source", "expected"), CONDITIONS.values(), ids=CONDITIONS)
def test_condition(source, expected):
    assert conditions(source) == expected


# Taking any of these for false, or the `return` for certain, would drop the operator in silence.
MAY_RUN = {
    "by reference": block(f"bool on = false; int status = probe(on); if (on) {DEF_A}"),
    "by address": block(f"int count = 0; auto status = probe(&count); if (count > 0) {DEF_A}"),
    "through a reference": block(f"bool on = false; bool& other = on; other = true; if (on) {DEF_A}"),
    "through a copy": block(f"bool on = false; auto s = probe(on); bool copy = on; if (copy) {DEF_A}"),
    "later in a loop": block(f"bool again = false; while (more()) {{ if (again) {DEF_A} again = true; }}"),
    "counter": block(f"for (int i = 0; i < 3; ++i) if (i == 2) {DEF_A}"),
    "argument": block("add(m, false);", f"void add(Library& m, bool on) {{ auto s = probe(on); if (on) {DEF_A} }}"),
    "template parameter": block(
        "add<true>(m);", f"const bool B = false; template <bool B> void add(Library& m) {{ if (B) {DEF_A} }}"
    ),
    "member": block("c.add(m);", f"struct C {{ const bool on = false; void add(Library& m) {{ if (on) {DEF_A} }} }};"),
    "another namespace": block(f"if (on) {DEF_A}", "namespace other { constexpr bool on = false; }"),
    "return in a loop": block(f"for (auto each : all) return; {DEF_A}"),
    "return in a try": block(f"try {{ f(); return; }} catch (...) {{}} {DEF_A}"),
    "return after a macro": block(f"unless(x) return; {DEF_A}"),
    "return in a template": block(f"{{% if x %}} f(); return; {{% endif %}} {DEF_A}"),
}


@pytest.mark.parametrize("source", MAY_RUN.values(), ids=MAY_RUN)
def test_what_may_run_is_declared(source):
    assert [found.text for found in read(source).schemas] == ["n::a()"]


def test_a_macro_from_the_build_decides_a_test():
    assert conditions(block(arms(DEF_A, DEF_B)), {"X": "1"}) == [("a()", "always")]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("ifndef X", "if !defined( X ) // why"),
        ("if defined X && !Y", "if not (Y or !defined(X))"),
        ("if V >= 12", "if !(12 > V)"),
        ("if V", "if (V != 0)"),
    ],
)
def test_respelt_conditions_are_equal(first, second):
    one, other = (read(block(f"#{test}\n{DEF_A}\n#endif")).schemas[0].details.condition for test in (first, second))
    assert one.implies(other)
    assert other.implies(one)


def test_what_can_never_run_is_no_gap():
    assert read(block("if (false) m.def(make());")).gaps == []


def test_each_block_has_its_own_name():
    source = f"#define B TORCH_LIBRARY(n, m) {{ {DEF_A} }}\nB B\n{block(DEF_B + DEF_B)}"
    blocks = [found.details.block for found in read(source).schemas]
    assert [blocks.count(name) for name in blocks] == [1, 1, 2, 2]


def test_helpers_for_different_builds_are_not_one_block():
    helper = f"void add(Library& m) {{ {DEF_A} }}"
    reading = read({"ops.cpp": block("add(m);"), "cpu.cpp": helper, "gpu.cpp": helper})
    assert [found.details.block for found in reading.schemas] == ["", ""]


@pytest.mark.parametrize(
    ("before", "arguments", "tags", "are_known"),
    [
        ("", "", set(), True),
        ("", ", &f, {at::Tag::core}", {"core"}, True),
        ("", ", kernel", set(), True),
        ("", ", [](T t) { return Tag::core; }", set(), True),
        ("static const std::vector<at::Tag> kAll = {at::Tag::core};", ", kAll", {"core"}, True),
        ("const std::vector<at::Tag> kAll{at::Tag::core};", ", f, kAll", {"core"}, True),
        ("", ", usual_tags()", set(), False),
        ("", ", {at::Tag::core, other}", {"core"}, False),
    ],
)
def test_tags(before, arguments, tags, are_known):
    [found] = read(block(f'm.def("a()"{arguments});', before)).schemas
    assert (found.tags, found.details.tags_known) == (tags, are_known)


def test_only_the_jit_has_tables():
    source = 'RegisterOperators r({Operator("n::a()", f)});\nauto s = RegisterOperators().op("n::b()", f);'
    assert [found.details.in_jit_table for found in read(source).schemas] == [True, False]


@pytest.mark.parametrize("defines", [{}, {"EXT": "n"}])
def test_the_macro_behind_a_namespace_is_named(defines):
    [found] = read(f"TORCH_LIBRARY_EXPAND(CONCAT(EXT, _x), m) {{ {DEF_A} }}", defines).schemas
    assert found.details.name_macros == ("EXT",)
