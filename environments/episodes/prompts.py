"""The parts that prompts are made of."""

import re
from collections.abc import Sequence

from code_review_env.graders.feedback import expected_text
from code_review_env.tasks import Case

EPISODE_OVER = "The episode is over."

_MOST_EXAMPLES = 6
CODE_FORMAT = "Answer with the whole file in one ```python code block."
_LONG_FENCE = re.compile("`{3,}")


def examples(cases: Sequence[Case]) -> str:
    public = [case for case in cases if not case.hidden][:_MOST_EXAMPLES]
    lines = (f">>> {case.run.strip()}\n{expected_text(case)}" for case in public)
    return "\n".join(["Some of the tests:", *lines]) if public else ""


def fenced(text: str, language: str) -> str:
    """The fence is longer than any in the text, which so can't end it."""
    longest = max(map(len, _LONG_FENCE.findall(text))) if "```" in text else 2
    fence = "`" * (longest + 1)
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"
