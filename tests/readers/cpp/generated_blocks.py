"""Random library blocks whose operators depend on branches, loops, jumps and macros."""

import itertools
import random
import re

from tests.readers.cpp.test_forms import block

DECLARATION = 'm.def("NEW()");'
TESTS = ("x", "!x", "y", "x && y", "k == 1", "on", "!on")
# Each `NEW` becomes a word that the block has nowhere else. `BODY` is more statements, and `TEST` one of `TESTS`.
# `JUMP` is a jump that is allowed there, `LABEL` a new label, and `CHANGE` may set the flag `on`. `USE` is a macro.
SIMPLE = (
    DECLARATION,
    DECLARATION,
    "CHANGE",
    "if (TEST) JUMP",
    "USE",
    "\n#undef USE\n#define USE " + DECLARATION + "\n",
)
BRANCHES = (
    "if (TEST) { BODY }",
    "if (TEST) [[likely]] { BODY } else { BODY }",
    "if (TEST) { BODY JUMP }",
    "\n#ifdef X\nBODY\n#else\nBODY\n#endif\n",
    "\n#ifdef X\nif (TEST) {\n#else\nif (TEST) {\n#endif\nBODY } else { BODY }",
    "try { if (TEST) throw 1; BODY } catch (...) { BODY }",
    "if (TEST) goto LABEL; { BODY } LABEL: ;",
)
LOOPS = ("for (int i = 0; i < 2; ++i) { BODY }", "do { BODY } while (0);")
SWITCH = "switch (k) { case 1: BODY case 2: BODY break; default: BODY break; }"
DEEPEST = 2


def program(seed, *, changes_flag):
    body = _statements(random.Random(seed), depth=0, jumps={"return;"})
    body = body.replace("CHANGE", "on = y;" if changes_flag else "")
    numbers = itertools.count()
    text = block(f"bool on = x;\n{body}\n{DECLARATION}", "#define USE")
    return {"ops.cpp": re.sub("NEW", lambda _: f"v{next(numbers)}", text)}


def _statements(chance, depth, jumps):
    forms = SIMPLE if depth == DEEPEST else (*SIMPLE, *BRANCHES, *LOOPS, SWITCH)
    return " ".join(_filled(form, chance, depth, jumps) for form in chance.choices(forms, k=chance.randint(1, 3)))


def _filled(form, chance, depth, jumps):
    if form in LOOPS:
        jumps = jumps | {"break;", "continue;"}
    elif form == SWITCH:
        jumps = jumps | {"break;"}
    label = f"label{chance.getrandbits(40)}"
    fillers = {
        "BODY": lambda: _statements(chance, depth + 1, jumps),
        "TEST": lambda: chance.choice(TESTS),
        "JUMP": lambda: chance.choice(sorted(jumps)),
        "LABEL": lambda: label,
    }
    return re.sub("|".join(fillers), lambda word: fillers[word[0]](), form)
