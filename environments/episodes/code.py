"""What the environments share whose answer is one Python file."""

import math
from collections.abc import Mapping
from typing import Any

from pydantic import Field

from code_review_env.environments.episodes.tools import Tool
from code_review_env.parsing import parse_untrusted

TRIES = 5
_MOST_MENDS = 50  # that are tried, since each parses the whole file
TOOL_INSTRUCTION = (
    "Don't write that block out: pass the file to the tool `submit_code`, with no fence. "
    "It answers with test results, and you may try again."
)


class SubmitCode(Tool):
    """Submit the whole Python file, and get its test results."""

    name = "submit_code"

    code: str = Field(description="The whole file, as plain Python source.")

    @classmethod
    def action(cls, arguments: Mapping[str, Any]) -> dict[str, Any]:
        return dict(arguments)


def mend_syntax(code: str) -> str:
    """The rule-based agent's first move: missing colons and brackets.

    A line is changed only if Python then reads further, since many look unfinished and are not.
    """
    lines, reached = code.split("\n"), _first_faulty_line(code)
    mends_left = _MOST_MENDS
    for number, line in enumerate(lines):
        closed = line.rstrip() + ")" * (line.count("(") - line.count(")"))
        mends = [closed] * (closed != line.rstrip()) + [f"{closed}:"] * (number + 1 == reached)
        for mended in mends[:mends_left] if number < reached < math.inf else ():
            mends_left -= 1
            tried = _first_faulty_line("\n".join([*lines[:number], mended, *lines[number + 1 :]]))
            # Of two open brackets, Python names the later.
            if tried > reached or number + 1 < tried == reached:
                lines[number], reached = mended, tried
    return "\n".join(lines)


def _first_faulty_line(code: str) -> float:
    try:
        parse_untrusted(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return getattr(error, "lineno", None) or 0
    return math.inf
