"""Saves a function, with all that it uses, for trials to load. `_trial/function.py` is the other end."""
