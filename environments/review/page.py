"""`review` in the playground."""

from pathlib import Path
from typing import Any

from code_review_env.environments.page import Episode, Form, Page
from code_review_env.environments.review.prompt import review_rules
from code_review_env.graders import episodes
from code_review_env.graders.review import LADDER, Rung
from code_review_env.models import CodeReviewObservation
from code_review_env.tasks.field_types import SEVERITIES

_SHORT_RUNGS = {
    Rung.EXPLAINED: "Bug flagged, rated and named",
    Rung.SEVERITY_ONLY: "Bug flagged and rated",
    Rung.COMMENT_ONLY: "Bug flagged and named",
    Rung.FLAGGED_ONLY: "Bug only flagged",
    Rung.SAFE_IGNORED: "Safe change ignored",
    Rung.TRIVIAL_APPROVED: "Trivial change approved",
}


def _action(verdict: str, severity: str, comment: str) -> dict[str, str]:
    rated = {"severity": severity} if verdict == "flag_bug" else {}
    return {"action_type": verdict, "comment": comment, **rated}


class ReviewPage(Page):
    template = Path(__file__).with_suffix(".html")
    title = "Judge a diff"
    intro = "Flag a bug, approve a sound change, or ignore a trivial one."
    controls = Form(
        title="Your verdict",
        choice_label="Severity, if you flag a bug",
        choices=SEVERITIES,
        first_choice="medium",
        text_label="Comment",
        placeholder="What is wrong, and where",
        buttons={"flag_bug": "Flag a bug", "approve": "Approve", "ignore": "Ignore"},
        action=_action,
    )

    def needs_new_draft(self, episode: Episode) -> bool:
        return True

    def values(self, episode: Episode, after_a_step: bool) -> dict[str, Any]:
        """A judged diff stays on the screen, beside its explanation."""
        seen: CodeReviewObservation = episode.observation
        step = episode.steps[-1] if episode.steps and (after_a_step or seen.done) else None
        shown: CodeReviewObservation = step.before if step else seen
        rung = step.verdict.rung if step else None
        ladder = [
            (_SHORT_RUNGS.get(r, r), rewards[shown.task_difficulty == "hard"], r is rung)
            for r, rewards in LADDER.items()
            if r is not Rung.FORFEIT
        ]
        groups = episodes.rewards_by("difficulty", vars(episode.state)) if seen.done else {}
        return {
            "shown": shown,
            "answer": step and step.action,
            "rung": rung,
            "explanation": seen.feedback.removeprefix(f"{rung}. "),
            "ladder": sorted(ladder, key=lambda row: -row[1]),
            "rules": review_rules(),
            "score_parts": {
                name: episodes.review_score_parts(got, name) for name, got in groups.items()
            },
            "clamp": episodes.clamp,
            "RIGHT": episodes.RIGHT,
        }


PAGE = ReviewPage()
