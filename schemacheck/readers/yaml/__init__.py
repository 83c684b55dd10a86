"""Reads `native_functions.yaml` and files of its shape."""
