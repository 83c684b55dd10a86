"""Turns the lists in PyTorch's own script into entries."""
