"""How much work the interpreter may do, so that no input keeps it busy for long."""

from __future__ import annotations

from collections.abc import Callable

from msgspec import Struct

from schemacheck import limits
from schemacheck.errors import LimitError
from schemacheck.readers.python.interpreter.values import MISSING, Value

# What a loop or a call gets while the host finds nothing in it. Past this its result is unknown, which is no error.
IDLE_STEPS = 20_000


class _IdleTooLong(Exception):
    pass


class Pause(Struct, frozen=True):
    finds: int
    steps_left: int


class Budget:
    """Counts the steps spent on one file. Passing `limits.PYTHON_STEPS` is an error."""

    def __init__(self, limit_error: Callable[[str], LimitError]) -> None:
        self.steps = 0
        self._deadline = limits.PYTHON_STEPS
        self._finds = 0
        self._limit_error = limit_error

    def spend(self, steps: int = 1) -> None:
        self.steps += steps
        if self.steps > self._deadline:
            if self.steps > limits.PYTHON_STEPS:
                raise self._limit_error(f"PYTHON_STEPS ({limits.PYTHON_STEPS})")
            raise _IdleTooLong

    def note_find(self) -> None:
        """The host has found something, so the work in hand is not idle and may run to its end."""
        self._finds += 1
        self.lift_deadline()

    def lift_deadline(self) -> None:
        self._deadline = limits.PYTHON_STEPS

    def attempt(self, work: Callable[[], Value], steps: int = IDLE_STEPS) -> Value:
        """The result of `work`, or MISSING if it spends `steps` before the host finds anything."""
        outer_deadline = self._deadline
        finds_before = self._finds
        self._deadline = min(outer_deadline, self.steps + steps)
        try:
            return work()
        except _IdleTooLong:
            if self.steps > outer_deadline and self._finds == finds_before:
                raise
            return MISSING
        finally:
            self._deadline = outer_deadline if self._finds == finds_before else limits.PYTHON_STEPS

    def pause(self) -> Pause:
        """Work until `resume` is not charged to the attempt in hand, and what it finds does not count for it."""
        steps_left = limits.PYTHON_STEPS
        if self._deadline < limits.PYTHON_STEPS:
            steps_left = self._deadline - self.steps
        self.lift_deadline()
        return Pause(self._finds, steps_left)

    def resume(self, pause: Pause) -> None:
        self._finds = pause.finds
        self._deadline = min(self.steps + pause.steps_left, limits.PYTHON_STEPS)
