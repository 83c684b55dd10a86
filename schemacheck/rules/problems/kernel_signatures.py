"""Writes a Python kernel's signature: the one that it has, and the one that its schema asks for."""

from __future__ import annotations

import keyword

from schemacheck.library.uses.python_kernels import Passing, PythonKernel
from schemacheck.schema.defaults import items
from schemacheck.schema.printer import show_default
from schemacheck.schema.values import ENUMS, Argument, Default, Signature, Type


def show_kernel(kernel: PythonKernel) -> str:
    if kernel.unchecked is not None:
        return f"the registration of a kernel for {kernel.op}"
    parts = []
    previous = None
    for parameter in kernel.parameters:
        if previous is Passing.POSITIONAL_ONLY and parameter.passing is not previous:
            parts.append("/")
        if parameter.passing is Passing.KEYWORD_ONLY and previous not in (parameter.passing, Passing.EXTRA_POSITIONALS):
            parts.append("*")
        if parameter.passing is Passing.EXTRA_POSITIONALS:
            parts.append(f"*{parameter.name}")
        elif parameter.passing is Passing.EXTRA_KEYWORDS:
            parts.append(f"**{parameter.name}")
        elif parameter.has_default:
            parts.append(f"{parameter.name}=...")
        else:
            parts.append(parameter.name)
        previous = parameter.passing
    if previous is Passing.POSITIONAL_ONLY:
        parts.append("/")
    return _heading(kernel, parts)


def show_wanted_kernel(kernel: PythonKernel, signature: Signature) -> str:
    positional = [argument for argument in signature.arguments if not argument.keyword_only]
    keywords = [argument for argument in signature.arguments if argument.keyword_only]
    parts = ["keyset"] if kernel.takes_keyset else []
    for index, argument in enumerate(positional):
        # Python allows no default before a required parameter, and the dispatcher always passes such an argument.
        is_trailing = all(later.default is not None for later in positional[index:])
        parts.append(_parameter(argument) if is_trailing else _name(argument))
    # A keyword such as `from` can only be taken from `**kwargs`.
    named = [argument for argument in keywords if not keyword.iskeyword(argument.name)]
    if named:
        parts += ["*", *map(_parameter, named)]
    if len(named) < len(keywords):
        parts.append("**kwargs")
    return _heading(kernel, parts)


def _heading(kernel: PythonKernel, parameters: list[str]) -> str:
    if kernel.function_name.isidentifier() and kernel.function_name != "lambda":
        return f"def {kernel.function_name}({', '.join(parameters)})"
    return f"lambda {', '.join(parameters)}".rstrip() + ": ..."


def _name(argument: Argument) -> str:
    return f"{argument.name}_" if keyword.iskeyword(argument.name) else argument.name


def _parameter(argument: Argument) -> str:
    if argument.default is None:
        return _name(argument)
    return f"{_name(argument)}={_python_value(argument.default, argument.type)}"


def _python_value(default: Default, type_: Type) -> str:
    if default.kind == "list":
        return f"[{', '.join(_python_value(item, type_) for item in items(default))}]"
    is_named_constant = default.kind == "int" and default.written.isidentifier()
    if is_named_constant and any(part.name in ENUMS for part in type_.walk()):
        return f"torch.{default.written}"
    return show_default(default)
