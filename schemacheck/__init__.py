"""A backward-compatibility checker for operator schemas. `__all__` is all that the package promises."""

from schemacheck.api import Comparison, check, compare
from schemacheck.errors import Error, SchemaError
from schemacheck.policy.gate import Result
from schemacheck.rules.findings import Finding
from schemacheck.schema.parser import parse
from schemacheck.schema.values import Signature
from schemacheck.version import __version__

__all__ = [
    "Comparison",
    "Error",
    "Finding",
    "Result",
    "SchemaError",
    "Signature",
    "__version__",
    "check",
    "compare",
    "parse",
]
