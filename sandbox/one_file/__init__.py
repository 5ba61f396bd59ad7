"""Runs one file's code, with no files, threads or packages, and gives back plain values."""
