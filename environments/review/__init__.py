"""`review`: judge diffs, on the reward ladder."""

import random
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any

from code_review_env.environments.blind.auditing import Row
from code_review_env.environments.episodes.spec import Checked, Facts, Spec
from code_review_env.environments.review import audit
from code_review_env.environments.review.proof import prove_label
from code_review_env.environments.review.report import ReviewReport
from code_review_env.graders.comments import comment_counts, naming_comment
from code_review_env.graders.episodes import clamp, review_score_parts, rewards_by, tidy
from code_review_env.graders.review import BEST, WORST
from code_review_env.registry import Trajectory
from code_review_env.tasks import Entry, Pack, ReviewTask
from code_review_env.tasks.field_types import DIFFICULTIES, DifficultyOrAll, Split

DIFFS_PER_DIFFICULTY = 5


class ReviewSpec(Spec[ReviewTask]):
    name, task_type = "review", ReviewTask
    example_action = {"action_type": "flag_bug", "severity": "medium", "comment": "Off by one."}
    page = f"{__name__}.page:PAGE"
    runs_code = False
    report = ReviewReport()

    def load_environment(self) -> type[Any]:
        from code_review_env.environments.review.episode import ReviewEnvironment

        return ReviewEnvironment

    def episode_score(self, trajectory: Trajectory) -> float:
        groups = rewards_by("difficulty", trajectory)
        return tidy(fmean(_score(rewards, level) for level, rewards in groups.items()))

    def payment(self, trajectory: Trajectory) -> float:
        return tidy((fmean(trajectory["rewards"]) - WORST) / (BEST - WORST))

    def grade(self, trajectory: Trajectory, difficulty: str) -> float:
        return _score(trajectory["rewards"], difficulty) if trajectory.get("rewards") else 0.0

    def describe(self, task: ReviewTask) -> str:
        return task.description

    def facts(self, task: ReviewTask) -> Facts:
        return Facts(task.label, task.weakness)

    def draw(
        self, pack: Pack, difficulty: DifficultyOrAll, split: Split | None, rng: random.Random
    ) -> list[Entry]:
        pools = (pack.select(self.name, level, split) for level in _levels(difficulty))
        return [e for pool in pools for e in rng.sample(pool, min(DIFFS_PER_DIFFICULTY, len(pool)))]

    def baseline_episodes(
        self, pack: Pack, difficulty: DifficultyOrAll
    ) -> dict[str, Mapping[str, Any]]:
        return {level: {"env": self.name, "difficulty": level} for level in _levels(difficulty)}

    def check(self, task: ReviewTask, result: Checked) -> None:
        if task.label == "bug" and not comment_counts(task, naming_comment(task)):
            result.faults.append(
                "no comment that names the bug would count: give terms, or end the explanation "
                "with `wrong code` should be `right code`"
            )
        prove_label(task, result)

    def audit(self, pack: Pack) -> Iterator[Row]:
        return audit.rows(pack)

    def blind_payments(self, entries: Sequence[Entry]) -> dict[str, float]:
        rewards = audit.constant_rewards(entries)
        return {policy: self.payment({"rewards": got}) for policy, got in rewards.items()}


def _levels(difficulty: DifficultyOrAll) -> Sequence[DifficultyOrAll]:
    return DIFFICULTIES if difficulty == "all" else (difficulty,)


def _score(rewards: Sequence[float], difficulty: str) -> float:
    return clamp(tidy(sum(review_score_parts(rewards, difficulty).values())))


SPEC = ReviewSpec()
