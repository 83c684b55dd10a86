"""Operator declarations in Python, found by interpreting its syntax tree. The code is never run or imported."""
