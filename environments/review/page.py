"""`review` in the playground."""

from pathlib import Path
from typing import Any

from code_review_env.environments.episodes.page import Draft, Episode, Page, Step
from code_review_env.environments.review.prompt import review_rules
from code_review_env.graders import episodes
from code_review_env.graders.review import LADDER, Rung
from code_review_env.models import CodeReviewObservation

_SHORT_RUNGS = {
    Rung.EXPLAINED: "Bug flagged, rated and named",
    Rung.SEVERITY_ONLY: "Bug flagged and rated",
    Rung.COMMENT_ONLY: "Bug flagged and named",
    Rung.FLAGGED_ONLY: "Bug only flagged",
    Rung.SAFE_IGNORED: "Safe change ignored",
    Rung.TRIVIAL_APPROVED: "Trivial change approved",
}


class ReviewPage(Page):
    template = Path(__file__).with_suffix(".html")
    tab, title = "Review", "Judge a diff"
    intro = "Flag a bug, approve a sound change, or ignore a trivial one."

    def action(self, episode: Episode, draft: Draft, button: str) -> dict[str, Any]:
        rated = {"severity": draft.get("severity")} if button == "flag_bug" else {}
        return {"action_type": button, "comment": draft.get("comment", ""), **rated}

    def starting_draft(self, episode: Episode) -> Draft:
        return {"severity": "medium", "comment": ""}

    def question(self, episode: Episode, lingering: bool) -> str:
        return str(len(episode.steps) - bool(_judged_step(episode, lingering)))

    def later_task(self, episode: Episode, lingering: bool) -> str | None:
        step = _judged_step(episode, lingering)
        shown: CodeReviewObservation = step.before if step else episode.observation
        return shown.current_diff.id if shown.step and shown.current_diff else None

    def values(self, episode: Episode, lingering: bool) -> dict[str, Any]:
        seen: CodeReviewObservation = episode.observation
        step = _judged_step(episode, lingering)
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


def _judged_step(episode: Episode, lingering: bool) -> Step | None:
    """A judged diff stays on the screen, beside its explanation."""
    return episode.steps[-1] if episode.steps and (lingering or episode.state.done) else None


PAGE = ReviewPage()
