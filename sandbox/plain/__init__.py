"""Runs the runtime's own `python` and `python -m pytest`, started anew for each run."""
