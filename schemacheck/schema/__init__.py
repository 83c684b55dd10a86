"""Signatures and types: their values, parser, printer and subtyping."""
