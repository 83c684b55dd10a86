"""Reads operator declarations from C++, CUDA, HIP and Objective-C++ as text.

`project` finds the files that matter, `unit` picks their statements and has the macros expanded, and `walk` reads the
result. Whatever may declare an operator and cannot be followed becomes a gap.
"""
