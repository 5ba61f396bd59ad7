"""Turns working code into proven tasks. The code itself runs only in the sandbox."""
