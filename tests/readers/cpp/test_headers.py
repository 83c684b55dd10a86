"""The value of a macro that comes through several headers, as a real preprocessor works it out."""

import subprocess

import pytest

from tests.readers.cpp.builds import needs_a_compiler
from tests.readers.cpp.test_conditions import DEF_A, NOT_X, X, arms, conditions
from tests.readers.cpp.test_forms import block

ALWAYS, NEVER = "always", None


def includes(*names):
    return "".join(f'#include "{name}"\n' for name in names)


HEADERS = {
    "on.h": "#undef ON\n#define ON 1\n",
    "off.h": "#undef ON\n#define ON 0\n",
    "default.h": "#ifndef ON\n#define ON 0\n#endif\n",
    "unset.h": "#undef ON\n",
    "either.h": arms(includes("on.h"), includes("off.h")),
    "perhaps_off.h": arms(includes("off.h"), ""),
    "fast.h": arms("#define FAST 0", "#define FAST 1"),
    "if_fast.h": arms("#define ON 1", "#define ON 0", "if FAST"),
    "circle.h": "#pragma once\n" + includes("all.h", "either.h"),
}

# What `all.h` holds, and the builds in which `ON` is true after it.
CASES = {
    "one in each arm": (arms(includes("on.h"), includes("off.h")), X),
    "arms further down": (includes("either.h"), X),
    "the later one is off": (includes("on.h", "off.h"), NEVER),
    "the later one is on": (includes("off.h", "on.h"), ALWAYS),
    "a default comes too late": (includes("on.h", "default.h"), ALWAYS),
    "switched off in some builds": (includes("on.h", "perhaps_off.h"), NOT_X),
    "undefined again": (includes("on.h", "unset.h"), NEVER),
    "a test of an earlier header's macro": (includes("fast.h", "if_fast.h"), NOT_X),
    "a circle of includes": ("#pragma once\n" + includes("circle.h"), X),
}


def files_with(all_h):
    return {"ops.cpp": block(f"#if ON\n{DEF_A}\n#endif", includes("all.h")), "all.h": all_h, **HEADERS}


@pytest.mark.parametrize(("all_h", "builds"), CASES.values(), ids=CASES)
def test_a_flag_from_nested_headers_gives_the_condition(all_h, builds):
    assert conditions(files_with(all_h)) == ([] if builds is NEVER else [("a()", builds)])


def test_a_default_leaves_the_flag_to_the_build():
    assert conditions(files_with(includes("default.h"))) == [("a()", "defined(ON) and ON")]


@needs_a_compiler
@pytest.mark.parametrize(("all_h", "builds"), CASES.values(), ids=CASES)
def test_a_compiler_agrees(all_h, builds, tmp_path):
    for name, text in files_with(all_h).items():
        (tmp_path / name).write_text(text)
    for flag, condition in (("-DX", X), ("-UX", NOT_X)):
        done = subprocess.run(["c++", "-E", flag, "ops.cpp"], cwd=tmp_path, capture_output=True, text=True, check=True)
        assert (DEF_A in done.stdout) == (builds in (ALWAYS, condition))
