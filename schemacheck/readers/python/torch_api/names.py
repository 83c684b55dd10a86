"""The functions of PyTorch that the reader models, under all the names that they have had."""

from __future__ import annotations

from msgspec.structs import replace

from schemacheck.readers.python.interpreter.values import Function, Imported, Unknown, Value, unknown

LIBRARY_CLASSES = ("torch.library.Library", "torch.library._scoped_library")
LIBRARY_INIT = Imported("torch.library", ("Library", "__init__"))
LIBRARY_DEFINE = Imported("torch.library", ("Library", "define"))
DEFINE = "torch.library.define"
# A library of this kind only takes kernels.
IMPL_KIND = "IMPL"
CUSTOM_OPS = (
    "torch.library.custom_op",
    "torch.library.triton_op",
    "torch._library.custom_op",
    "torch._library.triton_op",
    "torch._library.custom_ops.custom_op",
    "torch._library.triton.triton_op",
)
OLD_CUSTOM_OPS = ("torch._custom_ops.custom_op", "torch._custom_op.impl.custom_op")
DECLARING = frozenset({LIBRARY_DEFINE.dotted, DEFINE, *CUSTOM_OPS, *OLD_CUSTOM_OPS})
INFER_SCHEMA = (
    "torch.library.infer_schema",
    "torch._library.infer_schema.infer_schema",
    "torch._custom_op.impl.infer_schema",
)
LIBRARY_IMPL = Imported("torch.library", ("Library", "impl"))
LIBRARY_REGISTER_FAKE = Imported("torch.library", ("Library", "_register_fake"))
CUSTOM_OP_REGISTER_FAKE = Imported("torch.library", ("CustomOpDef", "register_fake"))
CUSTOM_OP_REGISTER_KERNEL = Imported("torch.library", ("CustomOpDef", "register_kernel"))
IMPL = "torch.library.impl"
REGISTER_KERNEL = "torch.library.register_kernel"
REGISTER_FAKES = ("torch.library.register_fake", "torch.library.impl_abstract", "torch._custom_ops.impl_abstract")
OLD_IMPL = "torch._custom_ops.impl"
_KERNEL_METHODS = (LIBRARY_IMPL, LIBRARY_REGISTER_FAKE, CUSTOM_OP_REGISTER_FAKE, CUSTOM_OP_REGISTER_KERNEL)
REGISTERING = frozenset({IMPL, REGISTER_KERNEL, OLD_IMPL, *REGISTER_FAKES, *(one.dotted for one in _KERNEL_METHODS)})
FALLTHROUGH = "torch.library.fallthrough_kernel"
DEVICE = "torch.device"

# Where PyTorch itself is the tree, these files are the functions that are modelled here, and declare nothing.
OWN_FILES = (
    "torch/library.py",
    "torch/_library/custom_ops.py",
    "torch/_library/triton.py",
    "torch/_custom_ops.py",
    "torch/_custom_op/impl.py",
)
_NEVER_IN_THE_TREE = ("torch.library.", "torch.types.", "torch.Tag.", "torch._C.", "torch.ops.")
_GENERICS = ("Optional", "Union", "List", "Sequence", "Tuple")


def dotted_name(value: Value) -> str:
    """The full name of something imported, and empty for any other value."""
    return value.dotted if isinstance(value, Imported) else ""


def is_declaring(value: Value) -> bool:
    """Whether it is one of torch's functions that declare, or the `define` of an object that is not known."""
    if isinstance(value, Unknown):
        return value.operation == ".define"
    return dotted_name(value) in DECLARING


def as_custom_op(function: Value, name: Value) -> Value:
    """What `custom_op` returns is held as a copy of its function that knows the operator's name."""
    if not isinstance(function, Function):
        return function
    attributes = {**function.attributes, "_qualname": name, "_opoverload": name, "_init_fn": function}
    return replace(function, attributes=attributes, decorated_as=list(function.decorated_as))


def operator_of(value: Value) -> Value | None:
    """The name of the operator, for what `custom_op` has returned."""
    return value.attributes.get("_qualname") if isinstance(value, Function) else None


def name_in_schema(schema: Value) -> Value:
    """What `Library.define` returns."""
    return schema.partition("(")[0] if isinstance(schema, str) else unknown("name", schema)


def is_modelled(value: Value) -> bool:
    """Whether a name keeps the meaning that it has here, even where PyTorch's own source is the tree."""
    if not isinstance(value, Imported):
        return False
    if value.module == "typing":
        return len(value.names) == 1 and value.names[0] in _GENERICS
    if not value.module.startswith("torch"):
        return False
    dotted = value.dotted
    if dotted in DECLARING or dotted in REGISTERING or dotted in INFER_SCHEMA or dotted.startswith(_NEVER_IN_THE_TREE):
        return True
    return dotted.startswith("torch.") and dotted.count(".") == 1
