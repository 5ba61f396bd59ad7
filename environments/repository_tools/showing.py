"""What the tools on a repository answer, as a visitor to the page sees it."""

import re
from typing import Any, Literal

_MATCH = re.compile(r"(.+?):(\d+): (.*)")
_CUT = re.compile(r"\[Cut\. [^][]*\]$")  # with advice about tools, which a visitor doesn't have
_RULER = re.compile(r"(?m)^([=_-])\1{3,}( .* )\1{4,}$")  # pytest's, which is wider than a phone


def ending_of(output: str) -> Literal["passes", "fails", "skips"]:
    last_line = output.rpartition("\n")[2]
    if last_line.startswith(("[It neither passed", "[No test ran")):
        return "skips"
    return "passes" if last_line == "[It passed.]" else "fails"


def run_shown(output: str) -> tuple[str, str]:
    return _RULER.sub(r"\1\1\2\1\1", output), ending_of(output)


def matches_in(output: str) -> dict[str, Any]:
    lines = output.split("\n")
    matches = (_MATCH.fullmatch(_CUT.sub("…", line)) for line in lines)
    found = [match.groups() for match in matches if match]
    return {"found": found, "has_more": bool(_CUT.match(lines[-1]))}
