"""`refactor` in the playground."""

from pathlib import Path
from typing import Any

from code_review_env.environments.episodes.case_table import case_table
from code_review_env.environments.episodes.page import EditorPage, Episode
from code_review_env.graders import StageVerdict, episodes
from code_review_env.graders.lint import lint
from code_review_env.graders.refactor import CLEARING_REWARD
from code_review_env.models import RefactorObservation
from code_review_env.tasks import RefactorTask


class RefactorPage(EditorPage):
    template = Path(__file__).with_suffix(".html")
    tab, title = "Refactor", "Clean up messy code"
    intro = "Half of the reward is for passing the tests, and half for Ruff and the stage's goal."
    field = "code"
    first_difficulty = "all"
    label_of_all = "3 stages"

    def describe_part(self, task: RefactorTask, difficulty: str) -> str | None:
        return next((s.description for s in task.stages if s.stage == difficulty), None)

    def starting_code(self, episode: Episode) -> str:
        """The stage's own file. After a try, an observation has that try in its place."""
        seen = [*(step.before for step in episode.steps), episode.observation]
        return str(next(s.messy_code for s in seen if s.stage == episode.observation.stage))

    def question(self, episode: Episode, lingering: bool) -> str:
        return str(episode.observation.stage)

    def visitors_code(self, seen: RefactorObservation) -> str:
        return seen.messy_code

    def values(self, episode: Episode, lingering: bool) -> dict[str, Any]:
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
            "last_code": episode.steps[-1].action[self.field] if episode.steps else "",
            "verdict": verdict,
            "findings": findings,
            "CLEARING": CLEARING_REWARD,
            "tests": case_table(stage.cases, verdict.tests if verdict else None),
        }


def _stage_is_untried(episode: Episode) -> bool:
    return not episode.steps or episode.steps[-1].before.stage != episode.observation.stage


PAGE = RefactorPage()
