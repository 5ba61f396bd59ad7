"""`refactor` in the playground."""

from pathlib import Path
from typing import Any

from code_review_env.environments.case_table import case_table
from code_review_env.environments.page import Editor, Episode, Page
from code_review_env.graders import StageVerdict, episodes
from code_review_env.graders.lint import lint
from code_review_env.graders.refactor import CLEARING_REWARD
from code_review_env.models import RefactorObservation
from code_review_env.tasks import RefactorTask


class RefactorPage(Page):
    template = Path(__file__).with_suffix(".html")
    title = "Clean up messy code"
    intro = "Half of the reward is for passing the tests, and half for Ruff and the stage's goal."
    controls = Editor("code")
    first_difficulty = "all"
    label_of_all = "3 stages"

    def draft(self, episode: Episode) -> str:
        return self.visitors_code(episode.observation)

    def needs_new_draft(self, episode: Episode) -> bool:
        return _stage_is_untried(episode)

    def visitors_code(self, seen: RefactorObservation) -> str:
        return seen.messy_code

    def values(self, episode: Episode, after_a_step: bool) -> dict[str, Any]:
        seen: RefactorObservation = episode.observation
        state = episode.state
        task = episode.pack[seen.metadata["task_id"]].task_as(RefactorTask)
        stage = next(stage for stage in task.stages if stage.stage == seen.stage)
        last: StageVerdict | None = episode.steps[-1].verdict if episode.steps else None
        verdict = None if _stage_is_untried(episode) else last
        findings = verdict.findings if verdict else lint(seen.messy_code)
        return {
            "stages": [s.stage for s in task.stages if state.difficulty in ("all", s.stage)],
            "stage_rewards": episodes.rewards_by("stage", vars(state)),
            "cleared": {step["stage"] for step in state.history if step["cleared"]},
            "description": stage.description,
            "goal": str(stage.goal),
            "last": last,
            "verdict": verdict,
            "findings": findings,
            "CLEARING": CLEARING_REWARD,
            "tests": case_table(stage.cases, verdict.tests if verdict else None),
        }


def _stage_is_untried(episode: Episode) -> bool:
    return not episode.steps or episode.steps[-1].before.stage != episode.observation.stage


PAGE = RefactorPage()
