"""Writes a C++ kernel's signature: the one that it has, and the parts of the one that its schema asks for."""

from __future__ import annotations

from collections.abc import Sequence

from schemacheck.library.uses.cpp_kernels import CppKernel
from schemacheck.schema.values import CLASS_PREFIX, LIST, OPTIONAL, TUPLE, Argument, Type

_VALUE_TYPES = {
    "int": "int64_t",
    "DeviceIndex": "c10::DeviceIndex",
    "float": "double",
    "bool": "bool",
    "complex": "c10::complex<double>",
    "str": "std::string",
    "Any": "c10::IValue",
    "SymInt": "c10::SymInt",
    "SymBool": "c10::SymBool",
}
# What torch's own kernels take. A second kernel of one operator must have the very same C++ types.
_PARAMETER_TYPES = {
    "at::Tensor": "const at::Tensor&",
    "at::Scalar": "const at::Scalar&",
    "std::string": "std::string_view",
    "std::optional<at::Tensor>": "const std::optional<at::Tensor>&",
    "std::optional<at::Scalar>": "const std::optional<at::Scalar>&",
    "std::optional<std::string>": "std::optional<std::string_view>",
    "std::vector<int64_t>": "at::IntArrayRef",
    "std::vector<c10::SymInt>": "c10::SymIntArrayRef",
    "std::vector<double>": "at::ArrayRef<double>",
    "std::vector<at::Scalar>": "at::ArrayRef<at::Scalar>",
    "std::vector<at::Tensor>": "at::TensorList",
    "std::vector<std::optional<at::Tensor>>": "const c10::List<std::optional<at::Tensor>>&",
    "std::optional<std::vector<int64_t>>": "at::OptionalIntArrayRef",
    "std::optional<std::vector<c10::SymInt>>": "at::OptionalSymIntArrayRef",
    "std::optional<std::vector<double>>": "std::optional<at::ArrayRef<double>>",
}
_TEMPLATES = {OPTIONAL: "std::optional", LIST: "std::vector", TUPLE: "std::tuple", "Dict": "c10::Dict"}
_STABLE_TYPES = {
    "at::Tensor": "torch::stable::Tensor",
    "at::Device": "torch::stable::Device",
    "c10::SymInt": "int64_t",
    "at::": "torch::headeronly::",
}


def show_cpp_kernel(kernel: CppKernel) -> str:
    signature = kernel.signature
    if signature is None:
        return kernel.function_name
    return show_signature(kernel, signature.result_text, [parameter.text for parameter in signature.parameters])


def show_signature(kernel: CppKernel, result: str, parameters: Sequence[str]) -> str:
    if kernel.signature is not None and kernel.signature.takes_keyset:
        parameters = ["c10::DispatchKeySet keys", *parameters]
    if kernel.function_name == "lambda":
        return f"[]({', '.join(parameters)}) -> {result}"
    return f"{result} {kernel.function_name}({', '.join(parameters)})"


def show_parameter(argument: Argument, *, is_symbolic: bool, is_stable: bool) -> str:
    text = _value_type(argument.type)
    if not is_symbolic:
        text = text.replace("c10::SymInt", "int64_t")
    if is_stable:
        text = _for_stable_abi(text)
    elif _is_written_tensor(argument.type):
        text += "&"
    else:
        text = _PARAMETER_TYPES.get(text, text)
    return f"{text} {argument.name}"


def show_result(returns: Sequence[Argument], *, is_stable: bool) -> str:
    items = []
    for result in returns:
        if _is_written_tensor(result.type) and not is_stable:
            items.append("at::Tensor&")
        else:
            items.append(_value_type(result.type))
    if not items:
        return "void"
    text = items[0]
    # An outer tuple is flattened, so one return that is a tuple needs another around it.
    if len(items) > 1 or returns[0].type.name == TUPLE:
        text = f"std::tuple<{', '.join(items)}>"
    if is_stable:
        return _for_stable_abi(text)
    return text


def _is_written_tensor(type_: Type) -> bool:
    return type_.name == "Tensor" and type_.alias is not None and type_.alias.write


def _value_type(type_: Type) -> str:
    if type_.name == LIST and type_.args[0].name == "bool":
        # Torch refuses `std::vector<bool>`.
        return "c10::List<bool>" if type_.size is None else f"std::array<bool, {type_.size}>"
    if type_.name in _TEMPLATES:
        return f"{_TEMPLATES[type_.name]}<{', '.join(map(_value_type, type_.args))}>"
    if type_.name.startswith(CLASS_PREFIX):
        return f"c10::intrusive_ptr<{type_.name.rpartition('.')[2]}>"
    return _VALUE_TYPES.get(type_.name, f"at::{type_.name}")


def _for_stable_abi(text: str) -> str:
    for usual, stable in _STABLE_TYPES.items():
        text = text.replace(usual, stable)
    return text
