"""The complete text that a language model is given for one step."""

import re
from collections.abc import Sequence
from functools import cache

from code_review_env.graders.feedback import expected_text
from code_review_env.models import Diff
from code_review_env.tasks import Case, FixTask, Stage
from code_review_env.tasks.weaknesses import weaknesses
from code_review_env.tasks.words import SEVERITIES

EPISODE_OVER = "The episode is over."

_MOST_EXAMPLES = 6
_CODE_FORMAT = "Answer with the whole file in one ```python code block."
_LONG_FENCE = re.compile("`{3,}")


def review_prompt(diff: Diff) -> str:
    return (
        f"Review this change. What the code is meant to do:\n{diff.description.strip()}\n\n"
        f"{_fenced(diff.diff_text, 'diff')}\n\n"
        f"Pattern scan, which safe code trips too: {', '.join(diff.risk_hints) or 'nothing'}\n\n"
        f"{review_rules()}\n\n"
        "Answer with one JSON object and nothing else:\n"
        '{"action_type": "flag_bug" | "approve" | "ignore", '
        '"severity": "critical" | "medium" | "low" | null, '
        '"comment": "the weakness or its effect, in a sentence"}'
    )


@cache
def review_rules() -> str:
    security = [weakness for weakness in weaknesses().values() if weakness.security]
    names = {s: ", ".join(w.name for w in security if w.severity == s) for s in SEVERITIES}
    return (
        "Judge the code as it stands after the change:\n"
        "- flag_bug if it has a bug or a security weakness.\n"
        "- ignore if the change is trivial: it touches only imports, comments or whitespace, "
        "and no behaviour.\n"
        "- approve otherwise.\n"
        "The severity of a bug:\n"
        "- critical if it hands an attacker code execution, credentials or other people's data "
        f"({names['critical']}).\n"
        "- medium for wrong results, crashes, and attacks that need luck, load or a victim's help "
        f"({names['medium']}).\n"
        f"- low if it only misleads ({names['low']})."
    )


def fix_prompt(task: FixTask, last_try: str | None, feedback: str) -> str:
    parts = [
        f"Repair this Python program. What it is meant to do:\n{task.description.strip()}",
        _fenced(task.broken_code, "python"),
        _examples(task.cases),
    ]
    if last_try is not None:
        parts += [f"Your last try:\n{_fenced(last_try, 'python')}", feedback]
    return "\n\n".join([*filter(None, parts), _CODE_FORMAT])


def stage_description(stage: Stage) -> str:
    return f"{stage.description.strip()}\n\nGoal: {stage.goal}"


def refactor_prompt(stage: Stage, code: str, feedback: str) -> str:
    parts = [
        "Refactor this Python file so that it works, meets the goal, and is clean under Ruff "
        f"(PEP 8, lines of 88 characters). What it does:\n{stage_description(stage)}",
        _fenced(code, "python"),
        _examples(stage.cases),
        feedback and f"That file is your last try.\n{feedback}",
    ]
    return "\n\n".join([*filter(None, parts), _CODE_FORMAT])


def _examples(cases: Sequence[Case]) -> str:
    public = [case for case in cases if not case.hidden][:_MOST_EXAMPLES]
    lines = (f">>> {case.run.strip()}\n{expected_text(case)}" for case in public)
    return "\n".join(["Some of the tests:", *lines]) if public else ""


def _fenced(text: str, language: str) -> str:
    """The fence is longer than any in the text, which so can't end it."""
    longest = max(map(len, _LONG_FENCE.findall(text))) if "```" in text else 2
    fence = "`" * (longest + 1)
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"
