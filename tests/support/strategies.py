"""Generated schemas and edits. They are built as text, so that they owe nothing to the code under test."""

import re

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st


def seeded(examples):
    return settings(
        max_examples=examples, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
    )


# Each type, with defaults that PyTorch accepts on it.
PLAIN = {
    "Tensor": [],
    "Tensor?": ["None"],
    "Tensor[]": [],
    "Tensor?[]": [],
    "Tensor[]?": ["None"],
    "int": ["0", "1", "-1", "Mean"],
    "int?": ["None", "1"],
    "SymInt": ["1"],
    "SymInt?": ["None"],
    "int[]": ["[]", "[1, 2]", "[1, 1]"],
    "SymInt[]": ["[]", "[1, 2]"],
    "int[2]": ["1", "[1, 1]", "[1, 2]"],
    "int[3]": ["1"],
    "SymInt[2]": ["1", "[1, 2]"],
    "int[2]?": ["None", "1"],
    "SymInt[2]?": ["None"],
    "float": ["1", "1.0", "1e-5", "0.5"],
    "float?": ["None", "1.0", "1"],
    "float[]": ["[1.0, 2]"],
    "float[2]": ["1.0"],
    "complex": ["2j"],
    "bool": ["True", "False"],
    "bool?": ["None", "False"],
    "bool[2]": ["[True, False]"],
    "Scalar": ["1", "1.0", "True"],
    "Scalar?": ["None", "1"],
    "Scalar[]": [],
    "str": ['"a"', "'b, c) -> d'"],
    "str?": ["None", '"a"'],
    "str[]": [],
    "ScalarType": ["float", "6", "long"],
    "ScalarType?": ["None", "half"],
    "Layout": ["strided"],
    "MemoryFormat?": ["None", "contiguous_format"],
    "Device": ['"cpu"'],
    "Device?": ["None", '"cpu"'],
    "Generator?": ["None"],
    "Any": [],
    "(int, float)": [],
    "(SymInt, Scalar)": [],
    "(int?, float)": [],
    "Dict(str, int)": [],
    "Dict(str, Tensor)": [],
    "Union(int, str)": [],
    "Union(float, str, None)": [],
}
MARKED = [
    *("Tensor(a)", "Tensor(b)", "Tensor(a!)", "Tensor(b!)", "Tensor!", "Tensor(a!)?", "Tensor!?", "Tensor(a!)[]"),
    *("Tensor[](a!)", "Tensor(a)[]", "Tensor(a -> *)", "Tensor(a|b)", "Tensor(a!)?[]", "Dict(str, Tensor(a!))"),
]
NAMES = ["x", "y", "k", "n", "out", "self", "from"]

_atoms = st.sampled_from(
    [
        *("int", "SymInt", "float", "complex", "bool", "str", "Scalar", "Tensor", "Tensor(a!)", "Tensor!", "Any"),
        *("NoneType", "ScalarType", "Device", "t", "u", "AnyClassType", "__torch__.torch.classes.c10d.Work"),
    ]
)
nested_types = st.recursive(
    _atoms,
    lambda inner: st.one_of(
        inner.map("{}[]".format),
        inner.filter(lambda text: text != "NoneType" and not text.endswith("?")).map("{}?".format),
        st.lists(inner, min_size=1, max_size=3).map(lambda parts: f"({', '.join(parts)})"),
        st.lists(inner, min_size=2, max_size=4).map(lambda parts: f"Union({', '.join(parts)})"),
        inner.map("Dict(str, {})".format),
        st.builds("{}({})".format, st.sampled_from(["Future", "RRef", "Await"]), inner),
    ),
    max_leaves=5,
)
callable_types = st.one_of(st.sampled_from(list(PLAIN)), st.sampled_from(list(PLAIN)), st.sampled_from(MARKED))
any_types = st.one_of(callable_types, callable_types, nested_types)


def _default(draw, type_):
    choices = PLAIN.get(type_, ["None"] if type_.endswith("?") else [])
    return draw(st.sampled_from([None, *choices, *choices]))


def _argument(draw, types, taken):
    type_ = draw(types)
    name = draw(st.sampled_from([name for name in NAMES if name not in taken] or ["z"]))
    return {"type": type_, "name": name, "default": _default(draw, type_)}


def _result(draw, types):
    return {"type": draw(types), "name": draw(st.sampled_from(["", "", "lo", "hi"])), "default": None}


def _draft(draw, types):
    arguments = []
    for _ in range(draw(st.integers(0, 4))):
        arguments.append(_argument(draw, types, {argument["name"] for argument in arguments}))
    arguments.sort(key=lambda argument: argument["default"] is not None)
    star = draw(st.integers(0, 2 * len(arguments)).map(lambda place: min(place, len(arguments))))
    outs = [{"type": f"Tensor({c}!)", "name": f"out_{c}", "default": None} for c in "ab"[: draw(st.integers(0, 2))]]
    returns = [_result(draw, types) for _ in range(draw(st.integers(0, 2)))]
    return {"arguments": [*arguments[:star], "*", *arguments[star:], *outs], "returns": returns}


def _text(draft):
    def piece(item):
        if item == "*":
            return item
        return f"{item['type']} {item['name']}".strip() + (f"={item['default']}" if item["default"] else "")

    return f"m::f({', '.join(map(piece, draft['arguments']))}) -> ({', '.join(map(piece, draft['returns']))})"


def _related(type_):
    """Types that an author might plausibly change this one to."""
    swaps = [("SymInt", "int"), (r"\bint", "SymInt"), (r"\bint", "Scalar"), ("float", "Scalar"), (r"\(a", "(b")]
    swaps += [
        (r"\(a!\)", "!"),
        (r"Tensor!", "Tensor(a!)"),
        (r"\?", ""),
        ("$", "?"),
        ("ScalarType", "Layout"),
        ("!", ""),
    ]
    return [re.sub(pattern, new, type_, count=1) for pattern, new in swaps if re.search(pattern, type_)] + ["Any"]


def _edit(draw, draft, types):
    part = draw(st.sampled_from(["arguments"] * 4 + ["returns"]))
    items = draft[part]
    action = draw(st.sampled_from(["add", "append", "drop", "move", "rename", "retype", "retype", "new", "default"]))
    if action in ("add", "append") or not items:
        taken = {item["name"] for item in items if item != "*"} if draw(st.integers(0, 9)) < 9 else set()
        added = _argument(draw, types, taken) if part == "arguments" else _result(draw, types)
        items.insert(draw(st.integers(0, len(items))) if action == "add" else len(items), added)
        return
    index = draw(st.integers(0, len(items) - 1))
    item = items[index]
    if action == "drop":
        del items[index]
    elif action == "move" or item == "*":
        items.insert(draw(st.integers(0, len(items) - 1)), items.pop(index))
    elif action == "rename":
        items[index] = item | {"name": draw(st.sampled_from(NAMES))}
    elif action == "retype":
        items[index] = item | {"type": draw(st.sampled_from(_related(item["type"])))}
    elif action == "new":
        items[index] = item | {"type": draw(types), "default": None}
    elif part == "arguments":
        items[index] = item | {"default": _default(draw, item["type"])}


@st.composite
def schemas(draw, types=any_types):
    return _text(_draft(draw, types))


@st.composite
def edits(draw, types=any_types):
    """A schema, and the same after one to three edits."""
    draft = _draft(draw, types)
    old = _text(draft)
    for _ in range(draw(st.sampled_from([1, 1, 2, 3]))):
        _edit(draw, draft, types)
    return old, _text(draft)
