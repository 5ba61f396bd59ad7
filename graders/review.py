"""The reward ladder."""

import re
from enum import StrEnum
from typing import NamedTuple

from code_review_env.graders.comments import judge_comment
from code_review_env.tasks import ReviewTask
from code_review_env.tasks.field_types import ActionType, Severity
from code_review_env.tasks.weaknesses import weaknesses

BEST, WORST = 0.90, 0.10
_REPAIR = re.compile(r"\AIt mends a (bug|weakness)\. ")


class Rung(StrEnum):
    EXPLAINED = "Bug flagged, with the right severity and a comment that names it"
    SEVERITY_ONLY = "Bug flagged with the right severity, but the comment doesn't name it"
    COMMENT_ONLY = "Bug flagged and named, but not with the right severity"
    FLAGGED_ONLY = "Bug flagged, with neither the right severity nor a comment that names it"
    BUG_IGNORED = "Bug ignored"
    BUG_APPROVED = "Bug approved"
    SAFE_APPROVED = "Safe change approved"
    SAFE_IGNORED = "Safe change ignored, though it deserved approval"
    TRIVIAL_IGNORED = "Trivial change ignored"
    TRIVIAL_APPROVED = "Trivial change approved, though it needed no review"
    FALSE_ALARM = "False alarm"
    FORFEIT = "No readable answer"


# The reward on an easy or medium diff, and on a hard one.
LADDER: dict[Rung, tuple[float, float]] = {
    Rung.EXPLAINED: (BEST, BEST),
    Rung.SEVERITY_ONLY: (BEST, 0.85),
    Rung.COMMENT_ONLY: (0.83, 0.87),
    Rung.FLAGGED_ONLY: (0.83, 0.80),
    Rung.BUG_IGNORED: (0.30, 0.30),
    Rung.BUG_APPROVED: (WORST, WORST),
    Rung.SAFE_APPROVED: (BEST, BEST),
    Rung.SAFE_IGNORED: (0.50, 0.50),
    Rung.TRIVIAL_IGNORED: (BEST, BEST),
    Rung.TRIVIAL_APPROVED: (0.50, 0.50),
    Rung.FALSE_ALARM: (0.15, 0.15),
    Rung.FORFEIT: (WORST, WORST),
}
_UNFLAGGED = {
    ("bug", "ignore"): Rung.BUG_IGNORED,
    ("bug", "approve"): Rung.BUG_APPROVED,
    ("safe", "approve"): Rung.SAFE_APPROVED,
    ("safe", "ignore"): Rung.SAFE_IGNORED,
    ("trivial", "ignore"): Rung.TRIVIAL_IGNORED,
    ("trivial", "approve"): Rung.TRIVIAL_APPROVED,
}


class ReviewVerdict(NamedTuple):
    rung: Rung
    reward: float
    feedback: str


def grade_review(
    task: ReviewTask, action_type: ActionType, severity: Severity | None = None, comment: str = ""
) -> ReviewVerdict:
    found = action_type == "flag_bug" and task.label == "bug"
    finding = judge_comment(task, comment) if found else None
    rung = _rung(task, action_type, severity, explained=bool(finding and finding.counts))
    reward = LADDER[rung][task.difficulty == "hard"]
    told = (f"{rung}.", _truth(task), _explanation(task), finding)
    return ReviewVerdict(rung, reward, " ".join(filter(None, told)))


def _rung(
    task: ReviewTask, action_type: ActionType, severity: Severity | None, explained: bool
) -> Rung:
    if action_type == "forfeit":
        return Rung.FORFEIT
    if action_type != "flag_bug":
        return _UNFLAGGED[task.label, action_type]
    if task.label != "bug":
        return Rung.FALSE_ALARM
    if explained:
        return Rung.EXPLAINED if severity == task.severity else Rung.COMMENT_ONLY
    return Rung.SEVERITY_ONLY if severity == task.severity else Rung.FLAGGED_ONLY


def _explanation(task: ReviewTask) -> str:
    """A generated repair goes on to describe the old fault in the present tense."""
    return _REPAIR.sub(r"\g<0>In the old code: ", task.explanation.strip())


def _truth(task: ReviewTask) -> str:
    if task.label != "bug":
        return f"Diff {task.id} is {task.label}."
    weakness = weaknesses().get(task.weakness or "")
    named = f": {weakness.name} (CWE-{weakness.cwe})" if weakness else ""
    return f"Diff {task.id} has a {task.severity} bug{named}."
