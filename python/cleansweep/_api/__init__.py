"""Drives sweeps from Python, through the `sweep` program."""
