"""What is done to an object that unknown code made, such as a `StringIO` or a `defaultdict`.

Nothing is known of such an object before or after. The changes only go into its thorough spelling.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from schemacheck.readers.python.interpreter.machine import Machine
from schemacheck.readers.python.interpreter.named_code import tests_in
from schemacheck.readers.python.interpreter.values import Arguments, Unknown, Value, name_of, options, put_off

# How many attributes, subscripts and calls may stand between the object and the part of it that is changed.
_DEEPEST_PART = 32
# The result of each may be a part of its first operand. `of` is any operation that was put off.
_MAY_GIVE_A_PART = frozenset({"call", "[]", "of"})


def note_call(machine: Machine, callee: Value, arguments: Arguments) -> None:
    """A method whose result is thrown away is called to change its object. One registration is no part of the next."""
    for method in options(callee):
        if type(method) is Unknown and method.is_attribute and not machine.host.is_registering_method(name_of(method)):
            note_change(machine, method, [method, *arguments.values_and_keywords()])


def note_change(machine: Machine, target: Value, change: Sequence[Value]) -> None:
    """`target` is the object or a part of it, as `table["f"]` is in `table["f"].append(x)`."""
    if type(target) is not Unknown or machine.reads_as_earlier:
        return
    when = put_off("if", [], partial(tests_in, machine.guard))
    for _ in range(_DEEPEST_PART):
        if type(target) is not Unknown or not target.parts:
            return
        if not target.is_attribute:
            target.worked_out.add_change((*change, when))
            if target.operation not in _MAY_GIVE_A_PART:
                return
        target = target.parts[0]
