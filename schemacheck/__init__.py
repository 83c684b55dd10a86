"""A backward-compatibility checker for operator schemas."""
