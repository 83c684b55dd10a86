"""Holds a Python kernel's signature to its schema.

The dispatcher passes positional arguments by place and keyword-only ones by name. It leaves out trailing and
keyword-only arguments that equal their default. So a kernel that takes the fullest call and the barest takes them all.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from msgspec import Struct

from schemacheck.library.declarations import Declaration
from schemacheck.library.uses.python_kernels import Parameter, Passing, PythonKernel
from schemacheck.rules.problems.faults import FITS, Fault, Judgement
from schemacheck.rules.problems.kernel_signatures import show_kernel, show_wanted_kernel
from schemacheck.rules.problems.kind import UseKind
from schemacheck.rules.problems.subject import Subject
from schemacheck.rules.rule import problem_rule
from schemacheck.schema.printer import show_type
from schemacheck.schema.values import TUPLE, Argument, Signature
from schemacheck.wording import format_count, format_names

KERNEL_MISMATCH = problem_rule(
    id="kernel-mismatch",
    summary="A kernel does not take every call that its schema allows.",
    why="Torch does not compare a Python kernel with its schema, so the kernel fails only when such a call reaches "
    "it. For a fake kernel that is under `torch.compile` or `torch.export`, often long after the schema changed. The "
    "dispatcher leaves out trailing and keyword-only arguments that equal their default, so the kernel needs a "
    "default wherever the schema has one. A C++ kernel that does not match aborts the library as it loads.",
    fix="Give the kernel each of the schema's arguments, with the schema's defaults, and return what the schema does.",
    example='torch.library.define("m::f", "(Tensor x, bool fast=False) -> Tensor")\n\n'
    '@torch.library.register_fake("m::f")\ndef _(x):\n    return x.clone()',
    example_language="python",
)

_BY_PLACE = (Passing.POSITIONAL_ONLY, Passing.POSITIONAL_OR_KEYWORD)
_BY_NAME = (Passing.POSITIONAL_OR_KEYWORD, Passing.KEYWORD_ONLY)
# No tuple converts to one of these.
_SINGLE_VALUES = {"Tensor", "int", "SymInt", "float", "str", "Scalar", "Device", "ScalarType", "NoneType"}
_KEYSET = "keyset"
_RETURNS = "returns"
_EVERY_CALL = "Every call fails"


class _Misfit(Struct, frozen=True):
    kind: str
    names: tuple[str, ...]
    # As in "A call that sets `k` fails", and why, to follow "the kernel".
    failure: str
    reason: str


def check_kernel(kernel: PythonKernel, declarations: Sequence[Declaration], subject: Subject) -> Judgement:
    misfits = {one: list(_misfits(kernel, one.signature)) for one in declarations}
    if not all(misfits.values()):
        return FITS
    nearest = min(declarations, key=lambda one: (len(misfits[one]), one.origin.path != kernel.location.path))
    fault = Fault(
        rule=KERNEL_MISMATCH,
        op=kernel.op,
        message=_message(kernel, misfits[nearest]),
        fix=_fix(kernel, nearest.signature, misfits[nearest]),
        location=kernel.function_at or kernel.location,
        cause=frozenset((kernel.key, misfit.kind, name) for misfit in misfits[nearest] for name in misfit.names),
        declaration=nearest,
    )
    return Judgement((fault,))


def _misfits(kernel: PythonKernel, signature: Signature) -> Iterator[_Misfit]:
    if not signature.more_arguments:
        yield from _Fitting(kernel, signature).misfits()
    if not signature.more_returns and _returns_wrong_tuples(kernel.returned_lengths, signature):
        lengths = " or ".join(map(str, sorted(set(kernel.returned_lengths))))
        reason = f"returns a tuple of {lengths} where the schema returns {_returned(signature)}"
        # Torch does not count the results where there are several, so it is the caller that then goes wrong.
        failure = "Every call gives the wrong number of results" if len(signature.returns) > 1 else _EVERY_CALL
        yield _Misfit(_RETURNS, (str(len(signature.returns)),), failure, reason)


class _Fitting:
    """Lines a kernel's parameters up with what the dispatcher passes."""

    def __init__(self, kernel: PythonKernel, signature: Signature) -> None:
        self._kernel = kernel
        self._passing = {parameter.passing for parameter in kernel.parameters}
        self._places = [parameter for parameter in kernel.parameters if parameter.passing in _BY_PLACE]
        self._keywords = {argument.name: argument for argument in signature.arguments if argument.keyword_only}
        positional = [argument for argument in signature.arguments if not argument.keyword_only]
        keyset = [_KEYSET] if kernel.takes_keyset else []
        # The names of what is passed by place, and how many of them every call passes.
        self._positional = keyset + [argument.name for argument in positional]
        self._always_passed = len(keyset) + _count_always_passed(positional)

    def misfits(self) -> Iterator[_Misfit]:
        if names := self._without_place():
            reason = f"takes {len(self._places)} of the {format_count(len(self._positional), 'positional argument')}"
            left_out = self._left_out() or names
            if left_out != names:
                reason += f" (it lacks {format_names(left_out)})"
            yield _Misfit("place", left_out, self._failure_with(names), reason)
        if names := self._without_keyword():
            reason = f"has no parameter for the keyword {format_names(names)}"
            yield _Misfit("keyword", names, self._failure_with(names), reason)
        if names := self._given_twice():
            reason = f"gets {format_names(names)} both by place and by name"
            yield _Misfit("twice", names, self._failure_with(names), reason)
        if names := self._without_default():
            failure = f"A call that leaves {format_names(names)} at the schema's default fails"
            yield _Misfit("default", names, failure, "has no default there")
        if names := self._never_given():
            yield _Misfit("extra", names, _EVERY_CALL, f"requires {format_names(names)}, which it is never given")

    def _left_out(self) -> tuple[str, ...]:
        """The positional arguments that the kernel lacks, if it names all the others as the schema does."""
        taken = [parameter.name for parameter in self._places]
        if taken != [name for name in self._positional if name in taken]:
            return ()
        return tuple(name for name in self._positional if name not in taken)

    def _failure_with(self, names: tuple[str, ...]) -> str:
        required = [name for name, argument in self._keywords.items() if argument.default is None]
        if set(names) & {*self._positional[: self._always_passed], *required}:
            return _EVERY_CALL
        if len(names) == 1:
            return f"A call that sets `{names[0]}` fails"
        return f"A call that sets any of {format_names(names)} fails"

    def _without_place(self) -> tuple[str, ...]:
        if Passing.EXTRA_POSITIONALS in self._passing:
            return ()
        return tuple(self._positional[len(self._places) :])

    def _without_keyword(self) -> tuple[str, ...]:
        if Passing.EXTRA_KEYWORDS in self._passing:
            return ()
        taken = {parameter.name for parameter in self._kernel.parameters if parameter.passing in _BY_NAME}
        return tuple(name for name in self._keywords if name not in taken)

    def _given_twice(self) -> tuple[str, ...]:
        filled = self._places[: len(self._positional)]
        return tuple(parameter.name for parameter in filled if self._keyword_for(parameter))

    def _without_default(self) -> tuple[str, ...]:
        """The schema's arguments that a call can leave out, and the kernel requires."""
        sometimes_filled = zip(
            self._positional[self._always_passed :], self._places[self._always_passed :], strict=False
        )
        names = [name for name, parameter in sometimes_filled if not parameter.has_default]
        for parameter in self._required_by_name():
            argument = self._keyword_for(parameter)
            if argument is not None and argument.default is not None:
                names.append(argument.name)
        return tuple(names)

    def _never_given(self) -> tuple[str, ...]:
        return tuple(parameter.name for parameter in self._required_by_name() if not self._keyword_for(parameter))

    def _required_by_name(self) -> list[Parameter]:
        """The parameters with no default that no positional argument ever reaches."""
        keyword_only = [one for one in self._kernel.parameters if one.passing is Passing.KEYWORD_ONLY]
        return [one for one in self._places[len(self._positional) :] + keyword_only if not one.has_default]

    def _keyword_for(self, parameter: Parameter) -> Argument | None:
        return self._keywords.get(parameter.name) if parameter.passing in _BY_NAME else None


def _count_always_passed(positional: list[Argument]) -> int:
    """A list with no default may follow an argument that has one, which is then never left out."""
    required = [index for index, argument in enumerate(positional) if argument.default is None]
    return required[-1] + 1 if required else 0


def _returns_wrong_tuples(lengths: tuple[int, ...], signature: Signature) -> bool:
    if not lengths:
        return False
    if not signature.returns:
        return True
    if len(signature.returns) > 1:
        return len(signature.returns) not in lengths
    result = signature.returns[0].type.required
    if result.name == TUPLE:
        return len(result.args) not in lengths
    return result.name in _SINGLE_VALUES


def _returned(signature: Signature) -> str:
    if not signature.returns:
        return "nothing"
    if len(signature.returns) == 1:
        return f"one `{show_type(signature.returns[0].type)}`"
    return f"{len(signature.returns)} values"


def _message(kernel: PythonKernel, misfits: list[_Misfit]) -> str:
    """A sentence for each kind of call that fails. If every call does, there is no more to say."""
    named = f"the {kernel.key} kernel" if kernel.key else "the kernel"
    reasons: dict[str, list[str]] = {}
    for misfit in misfits:
        reasons.setdefault(misfit.failure, []).append(misfit.reason)
    if _EVERY_CALL in reasons:
        reasons = {_EVERY_CALL: reasons[_EVERY_CALL]}
    return " ".join(f"{failure}, as {named} {', and '.join(reasons[failure])}." for failure in reasons)


def _fix(kernel: PythonKernel, signature: Signature, misfits: list[_Misfit]) -> str:
    steps = []
    if any(misfit.kind != _RETURNS for misfit in misfits):
        steps.append(f"Give it the signature `{show_wanted_kernel(kernel, signature)}`.")
    if any(misfit.kind == _RETURNS for misfit in misfits):
        steps.append(f"Return {_returned(signature)}, or correct the schema's returns.")
    return " ".join(steps)


PYTHON_KERNEL = UseKind(noun="Python kernel", check=check_kernel, show=show_kernel)
