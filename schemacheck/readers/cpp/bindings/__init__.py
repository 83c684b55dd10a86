"""Follows torch's C++ registration API: `TORCH_LIBRARY` blocks, library variables, classes, and the calls on them."""
