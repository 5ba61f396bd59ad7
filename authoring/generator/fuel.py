"""Runs inside the sandbox, and counts the lines that a case runs.

Lines, unlike seconds, are the same on every machine, and so is what gets generated.
"""

import os
import sys
from typing import Any


class OutOfFuel(BaseException):
    pass


def refuel(lines: int, give_up: bool) -> None:
    """With `give_up`, running out ends the whole job, which spares trying the other cases."""

    def count(frame: Any, event: str, argument: object) -> Any:
        nonlocal lines
        lines -= 1
        if lines < 0:
            raise os._exit(0) if give_up else OutOfFuel
        return count

    sys.settrace(
        lambda frame, *_: count if frame.f_code.co_filename in ("submission.py", "<case>") else None
    )
