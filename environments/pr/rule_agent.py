"""The rule-based agent as a reviewer of pull requests. It proves nothing."""

import re
from typing import Any

from code_review_env.environments.pr.prompt import MOST_STEPS
from code_review_env.environments.pr.tools import Submit
from code_review_env.environments.repository_tools.tools import RunTests
from code_review_env.models import PullRequestObservation
from code_review_env.repositories.edits import added_lines

# What a grep-minded reviewer distrusts in new code.
_SUSPECTS = {
    r"def .*=\s*(\[\]|\{\})": "This default is shared between calls.",
    r"(range\(|\[)[^)\]]*[+-] 1[)\]:]": "Is this bound off by one?",
    r"^\s*(pass|return None)$": "Is an error swallowed here?",
}


def next_call(seen: PullRequestObservation) -> dict[str, Any]:
    if seen.steps_left == MOST_STEPS:
        return RunTests.action({})
    findings = [
        {"path": path, "line": number, "comment": comment}
        for path, number, text in added_lines(seen.diff)
        for pattern, comment in _SUSPECTS.items()
        if path.endswith(".py") and "test" not in path and re.search(pattern, text[:300])
    ]
    verdict = "request_changes" if findings else "approve"
    return Submit.action({"verdict": verdict, "findings": findings[:1]})
