"""Each kind of input, read into declarations."""
