"""Walks the syntax tree. These six modules import each other, because Python's grammar is recursive."""
