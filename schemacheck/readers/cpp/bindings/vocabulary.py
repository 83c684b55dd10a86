"""The names of torch's registration API, in the form in which the layer that knows only C++ is handed them."""

from __future__ import annotations

from schemacheck.readers.cpp.language.macros import Macro, Predefined
from schemacheck.readers.cpp.language.strings import STANDARD_WRAPPERS, Wrapping

BLOCK, KERNEL_BLOCK = "TORCH_LIBRARY", "TORCH_LIBRARY_IMPL"
# Finds the macros that open a block of declarations, and not EXECUTORCH_LIBRARY.
BLOCK_PATTERN = r"TORCH_LIBRARY(?<![A-Z]TORCH_LIBRARY)(?!_IMPL)"
LIBRARY_TYPES = frozenset({"Library", "StableLibrary"})

# The C functions underneath the stable ABI.
C_API_PREFIX = "aoti_torch_library_"
C_API_DEF = "aoti_torch_library_def"
C_API_OPENERS = ("aoti_torch_library_init_def", "aoti_torch_library_init_fragment")

STRING_WRAPPERS = STANDARD_WRAPPERS | {
    "parseSchema": Wrapping.ONLY_ARGUMENT,
    "schema": Wrapping.FIRST_ARGUMENT,
    "str": Wrapping.ALL_ARGUMENTS,
}

TORCH_MACROS = Predefined(
    # What PyTorch's macros mean to us. These hold even in PyTorch's own tree, where they expand to its internals.
    fixed={
        BLOCK: None,
        KERNEL_BLOCK: None,
        "PYBIND11_MODULE": None,
        "TORCH_FN": None,
        "TORCH_BOX": None,
        "TORCH_LIBRARY_FRAGMENT": Macro(f" {BLOCK}"),
        "STABLE_TORCH_LIBRARY": Macro(f" {BLOCK}"),
        "STABLE_TORCH_LIBRARY_FRAGMENT": Macro(f" {BLOCK}"),
        "STABLE_TORCH_LIBRARY_IMPL": Macro(f" {KERNEL_BLOCK}"),
        "MAKE_TORCH_LIBRARY": Macro("(ns) torch::Library(torch::Library::DEF, C10_STRINGIZE(ns))"),
        "TORCH_SELECTIVE_SCHEMA": Macro("(schema) schema"),
        "TORCH_SELECTIVE_NAME": Macro("(name) name"),
        "TORCH_SELECTIVE_CLASS": Macro("(name) name"),
    },
    # Common macros whose header is often outside the tree.
    usual={
        "TORCH_LIBRARY_EXPAND": Macro(f" {BLOCK}"),
        "TORCH_LIBRARY_FRAGMENT_EXPAND": Macro(f" {BLOCK}"),
        "STABLE_TORCH_LIBRARY_EXPAND": Macro(f" {BLOCK}"),
        "STABLE_TORCH_LIBRARY_FRAGMENT_EXPAND": Macro(f" {BLOCK}"),
        "TORCH_LIBRARY_IMPL_EXPAND": Macro(f" {KERNEL_BLOCK}"),
        "CONCAT": Macro("(a, b) C10_CONCATENATE_IMPL(a, b)"),
        "C10_CONCATENATE": Macro("(a, b) C10_CONCATENATE_IMPL(a, b)"),
        "C10_CONCATENATE_IMPL": Macro("(a, b) a##b"),
        "STRINGIFY": Macro("(a) C10_STRINGIZE_IMPL(a)"),
        "C10_STRINGIZE": Macro("(a) C10_STRINGIZE_IMPL(a)"),
        "C10_STRINGIZE_IMPL": Macro("(a) #a"),
    },
    words_of_interest=frozenset(
        {BLOCK, KERNEL_BLOCK, *LIBRARY_TYPES, "RegisterOperators", "Operator", "OperatorGeneratorArgs", C_API_DEF}
        | {"class_", "selective_class_", "def", "def_static", "def_pickle", "impl", "op"}
    ),
)
