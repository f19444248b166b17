"""Reads a user's script without running it: warnings for `sweep plan` and `sweep run`, drafts for `sweep init`."""
