"""Limits on input. Each is far above real use, and passing one is an error that names it."""

MIB = 1024 * 1024

FILE_BYTES = 64 * MIB
UNPACKED_BYTES = 64 * MIB
SCHEMA_CHARACTERS = 256 * 1024
TYPE_NESTING = 32
UNION_MEMBERS = 64
REPEATED_DEFAULT = 4096
DATA_NESTING = 64
MACRO_TOKENS = 1_000_000
MACRO_DEPTH = 100
PYTHON_STEPS = 2_000_000
PATTERN_SECONDS = 10

# Not an error: how many bad lines one run shows.
PROBLEMS_SHOWN = 20
