"""Finds the C++ function behind a binding, and gives the schema that torch infers from its signature."""
