"""Finds the calls to operators in Python source. It runs no code and needs no interpreter.

`clues` searches a file's bytes for the names that may stand for an operator, and `leads` carries those names to the
files that import them. If one of them is called, `summarising` parses the file and says what each such call refers
to, in terms of the file's imports. `linking` follows those imports across files. `reader` ties the four together.
"""
