"""The complete text that a language model is given for one diff."""

from functools import cache

from code_review_env.environments.episodes.prompts import fenced
from code_review_env.models import Diff
from code_review_env.tasks.field_types import SEVERITIES
from code_review_env.tasks.weaknesses import weaknesses

COMMENT_RULE = (
    "For a security weakness, name it or its effect. For a logic bug, point at the faulty code by "
    "its names, its expression or its correction. A class of logic bug alone, a list of guesses "
    "or a copy of the diff doesn't count."
)


def review_prompt(diff: Diff) -> str:
    return (
        f"Review this change. What the code is meant to do:\n{diff.description.strip()}\n\n"
        f"{fenced(diff.diff_text, 'diff')}\n\n"
        f"Pattern scan, which safe code trips too: {', '.join(diff.risk_hints) or 'nothing'}\n\n"
        f"{review_rules()}\n\n"
        "Answer with one JSON object and nothing else:\n"
        '{"action_type": "flag_bug" | "approve" | "ignore", '
        '"severity": "critical" | "medium" | "low" | null, '
        '"comment": "what is wrong and where, in a sentence or two"}'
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
        f"- low if it only misleads ({names['low']}).\n"
        f"The comment: {COMMENT_RULE}"
    )
