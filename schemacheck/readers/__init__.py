"""Turns files into a library."""
