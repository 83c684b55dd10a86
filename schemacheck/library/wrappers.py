"""A library's own function for declaring operators, as its configuration describes it."""

from __future__ import annotations

from msgspec import Struct


class Wrapper(Struct, frozen=True):
    """A function that declares an operator as `custom_op` does, and the names of its parameters."""

    function: str
    namespace: str | None = None
    name: str = "op_name"
    func: str = "op_func"
    mutates: str = "mutates_args"
    # The parameter that takes the fake kernel, if there is one.
    fake: str | None = None

    @property
    def last_name(self) -> str:
        """The function's name without its module."""
        return self.function.rpartition(".")[2]
