"""The commands. Only this package touches the streams, the clock and the exit status."""
