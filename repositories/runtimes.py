"""A runtime: a version of Python and pinned packages, as they lie on this machine."""

import subprocess
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from uv import find_uv_bin

from code_review_env.errors import UserError
from code_review_env.repositories import dependencies
from code_review_env.sandbox.common.interpreters import OUR_PYTHON, Interpreter, interpreter_at
from code_review_env.sandbox.common.seal import Seal


class Installed(NamedTuple):
    folder: Path | None  # of the packages
    seal: Seal


@cache
def interpreter(python: str | None) -> Interpreter:
    """Of a version such as `3.9`. None means ours. Raises UserError."""
    if python is None or python == OUR_PYTHON.name:
        return OUR_PYTHON
    command = [find_uv_bin(), "python", "find", "--no-project", "--system", f"cpython{python}"]
    if (found := subprocess.run(command, capture_output=True, text=True)).returncode:
        raise UserError(how_to_get(python))
    return interpreter_at(Path(found.stdout.strip()))


def how_to_get(python: str) -> str:
    return f"Python {python} is missing. Run `uv python install {python}`."


def install(python: str | None, requirements: Sequence[str]) -> Installed:
    """Does nothing if all their files are there. Raises UserError."""
    return Installed(*dependencies.sealed(requirements, interpreter(python)))
