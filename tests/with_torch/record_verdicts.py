"""Stores torch's verdicts on generated types and pairs of schemas, for the tests that run without torch.

python -m tests.with_torch.record_verdicts
"""

import json

import torch
from hypothesis import given

from tests.support.strategies import edits, seeded
from tests.support.verdicts import EDITS_FILE, TYPES_FILE, taking

EDITS = 700
NUMBERS = ["int", "SymInt", "float", "complex", "Scalar"]
ATOMS = [*NUMBERS, "bool", "SymBool", "str", "Tensor", "ScalarType", "QScheme", "Any", "NoneType", "t", "u"]
CLASSES = ["AnyClassType", "__torch__.torch.classes.c10d.Work", "__torch__.torch.classes.c10d.ReduceOp"]
CONTAINERS = ["{}?", "{}[]", "({})", "({}, str)", "Dict(str, {})", "Future({})", "Await({})", "RRef({})"]
# Torch merges and reorders the members of a union as it reads them, and these take each way through that.
UNIONS = [
    *("int, str", "str, int", "SymInt, str", "float, str", "Scalar, str", "int, float", "int, str, bool", "int, None"),
    *("int, float, complex", "int, float, complex, str", "int, float, complex, None", "int, str, None", "int?, str"),
    *("int, Scalar, str", "Scalar, int, str", "Union(int, str), bool", "int[], str", "Tensor(a!), str", "int[], str[]"),
    *("(int), (Scalar), str", "(int), (str)", "(int), (None), str", "(None), (int), str", "(int?), (Scalar), str"),
    *("(int, None), (None, int), str", "(int, int), (None, str)", "(int), (int, str)", "(int?), (str)"),
    *("Future(int), Future(None), str", "Await(int), Await(None)", "(int), Future(None)", "int, str, Scalar, None"),
    *("Await(int?), Await(Scalar), str", "(int), None, (None), str", "int, None, Scalar, str", "int?[], Scalar[], str"),
    *("(Scalar), (int?), str", "(int), (float), (Scalar), str", "(int), str, (None), bool, (float?)"),
]
OTHERS = [
    *("Union(int, str)?", "Union(int, str, None)?", "Union(int, str)[]", "Union(str, int)[]", "Union(int, str, bool)?"),
    *("Union((int?), str)", "Union((Scalar?), str)", "Union((int?, int?), str)", "Union(Future(int?), str)"),
    *("Union(int[], str[])[]", "Union(str[], int[])[]", "Union(int, Scalar, str)[]", "Union(Scalar, str)[]"),
    *("(int, None, str)?", "(int, None, str)", "Union(Tensor(a!), None)?", "Union(Await(Scalar?), str)"),
    *("int[]?", "int?[]", "()", "(None)", "Dict(int, int)", "Tensor[]", "str?", "Any?"),
]


def verdict(method, old):
    """Where torch raises IndexError, the pair counts as incompatible."""
    try:
        answer = method(old)
    except IndexError:
        return False
    return answer[0] if isinstance(answer, tuple) else answer


def subtypes():
    """For each type, a row that has an `x` for each type that can take its place, and a dot for each that cannot."""
    types = [*ATOMS, *CLASSES, *(f"Union({members})" for members in UNIONS), *OTHERS]
    types += [container.format(element) for container in CONTAINERS for element in ("int", "Scalar", "Scalar?")]
    schemas = {type_: torch._C.parse_schema(taking(type_)) for type_ in types if not type_.endswith("??")}
    return {
        type_: "".join("x" if new.is_backward_compatible_with(old) else "." for new in schemas.values())
        for type_, old in schemas.items()
    }


def judged_edits():
    rows = {}

    @seeded(EDITS)
    @given(edits())
    def judge(pair):
        try:
            old, new = map(torch._C.parse_schema, pair)
        except (RuntimeError, ValueError):
            return
        # Torch holds `Scalar??` as an optional union, which its subtyping will not take apart. To us it is `Scalar?`.
        if pair[0] != pair[1] and "Union(Scalar)?" not in f"{old} {new}":
            backward, forward = new.is_backward_compatible_with, new.check_forward_compatible_with
            rows[pair] = [*pair, verdict(backward, old), verdict(forward, old)]

    judge()
    return sorted(rows.values())


if __name__ == "__main__":
    TYPES_FILE.write_text(json.dumps({"torch": torch.__version__, "rows": subtypes()}, indent=0) + "\n")
    lines = ",\n".join(map(json.dumps, judged_edits()))
    EDITS_FILE.write_text(f'{{\n"torch": "{torch.__version__}",\n"rows": [\n{lines}\n]\n}}\n')
