"""A backward-compatibility checker for operator schemas. `__all__` is all that the package promises."""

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
    "lint",
    "parse",
]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from schemacheck.api import Comparison, Error, Finding, Result, SchemaError, Signature, check, compare, lint, parse
else:
    # Loaded on first use, so that the command can set the process up before anything slow is imported.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'schemacheck' has no attribute '{name}'")
        from schemacheck import api

        return getattr(api, name)

    def __dir__() -> list[str]:
        return __all__
