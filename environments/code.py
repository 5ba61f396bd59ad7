"""What the environments share whose answer is one Python file."""

import re
from collections.abc import Mapping
from typing import Any

from pydantic import Field

from code_review_env.environments.tools import Tool
from code_review_env.graders.syntax import parse_or_none

TRIES = 5
TOOL_INSTRUCTION = (
    "Don't write that block out: pass the file to the tool `submit_code`, with no fence. "
    "It answers with test results, and you may try again."
)

_MISSING_COLON = re.compile(
    r"^(\s*(?:def|class|if|elif|else|for|while|try|except|with)\b[^:#\n]*[^:,(\[{\s\\])$"
)


class SubmitCode(Tool):
    """Submit the whole Python file, and get its test results."""

    name = "submit_code"

    code: str = Field(description="The whole file, as plain Python source.")

    @classmethod
    def action(cls, arguments: Mapping[str, Any]) -> dict[str, Any]:
        return dict(arguments)


def mend_syntax(code: str) -> str:
    """The rule-based agent's first move: missing colons and brackets."""
    if parse_or_none(code):
        return code
    lines = code.split("\n")
    for number, line in enumerate(lines):
        if line[-1:] not in "(,[{":
            line += ")" * (line.count("(") - line.count(")"))
        lines[number] = _MISSING_COLON.sub(r"\1:", line)
    return "\n".join(lines)
