"""Runs trials on a Ray cluster. docs/architecture.md says how the parts fit."""
