"""The check for each kind of use that source code has."""

from __future__ import annotations

from schemacheck.library.uses.calls import CallSite, OperatorReference
from schemacheck.library.uses.cpp_kernels import CppKernel
from schemacheck.library.uses.python_kernels import PythonKernel
from schemacheck.library.uses.use import Use
from schemacheck.rules.problems.calls import CALL, REFERENCE
from schemacheck.rules.problems.cpp_kernels import CPP_KERNEL
from schemacheck.rules.problems.kernels import PYTHON_KERNEL
from schemacheck.rules.problems.kind import UseKind

SOURCE_KINDS: dict[type[Use], UseKind] = {
    CallSite: CALL,
    OperatorReference: REFERENCE,
    PythonKernel: PYTHON_KERNEL,
    CppKernel: CPP_KERNEL,
}
