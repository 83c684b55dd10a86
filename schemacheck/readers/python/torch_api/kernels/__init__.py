"""The search for Python functions that are registered as kernels, real or fake."""
