"""Mutates real schemas, and feeds them to the parser and the rules. Usage: fuzz_schemas.py [SECONDS]"""

import random
import re
from functools import cache

from schemacheck import SchemaError, compare, parse
from schemacheck.reports.schema_layout import lay_out_change
from schemacheck.schema.names import outline
from schemacheck.schema.parser import parse_by_pieces, parse_whole
from schemacheck.schema.values import operator_name
from tests.fuzz.running import fuzz_until_deadline
from tests.support.project import ROOT

SPICE = [
    *"()[],.!?*=|#:'\"\\\n\0\u00e9-+ ",
    *(", ", ") -> ", "->", "...", "$1", "(a!)", "[]", "[2]", "Union(", "Dict(", "Future(", "None", "Any", "Scalar"),
    *("1e999", "0x", "2j", "-0.", "nan", '"""', "=[1, 1]", "=1", "=None", "(!)", "Union(int, Tensor!, None)", "()"),
    *("  ", "\t", " = ", "Tensor (", "(int, int)", "Dict(str, Tensor)", "((", "))"),
]


@cache
def corpus():
    lines = (ROOT / "schemas/torch-2.13.0.txt").read_text().splitlines()
    return [line for line in lines if line[0] != "#" and len(line) < 200]


def check_text(text):
    """Whether the text parses. If it does, every way of reading and printing it must agree."""
    try:
        whole = parse_whole(text)
    except SchemaError as error:
        assert str(error) and parse_by_pieces(text) is None, text
        return False
    assert parse_by_pieces(text) in (None, whole), text
    assert outline(text) in (None, operator_name(whole)), text
    assert parse(str(whole)) == whole, text
    return True


def mutated(text, chance):
    tokens = re.findall(r"\w+|\W", text)
    for _ in range(chance.choice([1, 1, 2, 4])):
        place = chance.randrange(len(tokens) + 1)
        donor = re.findall(r"\w+|\W", chance.choice(corpus()))
        start = chance.randrange(len(donor))
        tokens[place : place + chance.choice([0, 1, 1, 3])] = chance.choice(
            [[], [chance.choice(SPICE)], donor[start : start + chance.randint(1, 6)]]
        )
    return "".join(tokens)


def fuzz(seed, rounds):
    """How many of the mutants parsed."""
    chance, parsed, pool = random.Random(seed), 0, []
    for _ in range(rounds):
        old = chance.choice(pool if pool and chance.random() < 0.6 else corpus())
        new = mutated(old, chance)
        if check_text(new):
            parsed += 1
            pool.append(new)
            for pair in ((old, new), (new, old)):
                for profile in ("default", "torch"):
                    result = compare(*pair, profile=profile)
                    assert result.backward_compatible == all(f.level != "error" for f in result.findings), pair
                    assert all(compile(f.example, "example", "eval") for f in result.findings if f.example)
                assert lay_out_change(*pair, width=60, fold=True).rows
    return parsed


if __name__ == "__main__":
    fuzz_until_deadline(fuzz, 20_000)
