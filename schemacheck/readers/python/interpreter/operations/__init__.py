"""Python's operators, methods and standard functions, on values that may be unknown. None builds a huge value."""
