"""`fix` in the playground."""

from pathlib import Path
from typing import Any

from code_review_env.environments.episodes.case_table import case_table
from code_review_env.environments.episodes.code import TRIES
from code_review_env.environments.episodes.page import EditorPage, Episode
from code_review_env.graders import Verdict
from code_review_env.models import CodeFixObservation
from code_review_env.tasks import FixTask


class FixPage(EditorPage):
    template = Path(__file__).with_suffix(".html")
    tab, title = "Fix", "Repair a program"
    intro = f"Make every test pass, hidden ones too, in {TRIES} tries. Your code runs in a sandbox."
    field = "fixed_code"

    def starting_code(self, episode: Episode) -> str:
        seen: CodeFixObservation = episode.observation
        return seen.broken_code

    def values(self, episode: Episode, lingering: bool) -> dict[str, Any]:
        task = episode.pack[episode.observation.task_id].task_as(FixTask)
        verdict: Verdict | None = episode.steps[-1].verdict if episode.steps else None
        return {
            "tests": case_table(task.cases, verdict),
            "verdict": verdict,
            "code": episode.steps[-1].action[self.field] if episode.steps else "",
            "TRIES": TRIES,
        }


PAGE = FixPage()
