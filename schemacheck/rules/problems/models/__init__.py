"""Holds saved models to schemas. Each format binds a call in its own way, so each has its own check."""
