"""Random programs whose operators depend on branches, loops and the jumps out of them."""

import itertools
import random

from tests.readers.python.builds import FLAGS

START = """class Options:
  name = 'class'
def make(options, given):
  name, inner, table = 'start', ['first'], {'key': 'start'}
"""
END = """  return name
options, outer = Options(), ['first']
one('result_' + make(options, outer))
one('attribute_' + options.name)
for each in outer:
  one('member_' + each)
"""
# Each `NEW` becomes a word that the program has nowhere else.
SIMPLE_STATEMENTS = (
    "name = 'NEW'",
    "name += 'NEW'",
    "options.name = 'NEW'",
    "table['key'] = 'NEW'",
    "inner.append('NEW')",
    "given.append('NEW')",
    "inner = ['NEW']",
    "one('NEW')",
    "one('NEW_' + name)",
    "one('NEW_' + options.name)",
    "one('NEW_' + table['key'])",
)
STATEMENTS = (*SIMPLE_STATEMENTS, "for each in inner: one('NEW_' + each)")
IN_A_LOOP = ("name = turn", "given.append('NEW' + turn)", "one('NEW' + turn)")
DEEPEST = 3


def program(seed):
    lines = _block(random.Random(seed), depth=1, is_in_loop=False)
    numbers = itertools.count()
    return START + "".join(f"{line.replace('NEW', f'v{next(numbers)}')}\n" for line in lines) + END


def _block(chance, depth, is_in_loop):
    indent = "  " * depth
    lines = []
    for _ in range(chance.randint(1, DEEPEST + 2 - depth)):
        kind = chance.choice(["simple", "simple", "jump", "if", "for", "try"]) if depth < DEEPEST else "simple"
        test = chance.choice(["", "not "]) + chance.choice(FLAGS)
        if kind == "simple":
            lines.append(indent + chance.choice(STATEMENTS + IN_A_LOOP * is_in_loop))
        elif kind == "jump":
            lines.append(f"{indent}if {test}: {_jump(chance, is_in_loop)}")
        elif kind == "try":
            lines += [f"{indent}try:", *_block(chance, depth + 1, is_in_loop)]
            lines.append(f"{indent}finally: {chance.choice(SIMPLE_STATEMENTS)}")
        else:
            heading = f"if {test}:" if kind == "if" else "for turn in ['a', 'b']:"
            lines += [indent + heading, *_block(chance, depth + 1, is_in_loop or kind == "for")]
            if chance.random() < 0.3:
                lines += [f"{indent}else:", *_block(chance, depth + 1, is_in_loop)]
    if depth > 1 and chance.random() < 0.3:
        lines.append(indent + _jump(chance, is_in_loop))
    return lines


def _jump(chance, is_in_loop):
    return chance.choice(["return name", *["continue", "break"] * is_in_loop])
