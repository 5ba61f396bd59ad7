"""`fix` in the playground."""

from pathlib import Path
from typing import Any

from code_review_env.environments.case_table import case_table
from code_review_env.environments.code import TRIES
from code_review_env.environments.page import Editor, Episode, Page
from code_review_env.graders import Verdict
from code_review_env.models import CodeFixObservation
from code_review_env.tasks import FixTask


class FixPage(Page):
    template = Path(__file__).with_suffix(".html")
    title = "Repair a program"
    intro = f"Make every test pass, hidden ones too, in {TRIES} tries. Your code runs in a sandbox."
    controls = Editor("fixed_code")

    def draft(self, episode: Episode) -> str:
        seen: CodeFixObservation = episode.observation
        return episode.steps[-1].action["fixed_code"] if episode.steps else seen.broken_code

    def difficulty(self, episode: Episode) -> str:
        seen: CodeFixObservation = episode.observation
        return seen.difficulty

    def values(self, episode: Episode, after_a_step: bool) -> dict[str, Any]:
        task = episode.pack[episode.observation.task_id].task_as(FixTask)
        verdict: Verdict | None = episode.steps[-1].verdict if episode.steps else None
        return {
            "tests": case_table(task.cases, verdict),
            "verdict": verdict,
            "code": self.draft(episode),
            "TRIES": TRIES,
        }


PAGE = FixPage()
