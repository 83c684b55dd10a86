"""Turns results into text, for people and for CI systems."""
