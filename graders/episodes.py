"""Scores for whole episodes. A trajectory is an episode's `state` as a dict."""

from collections.abc import Sequence
from statistics import fmean

from code_review_env.graders.review import BEST, WORST
from code_review_env.registry import DEFAULT_ENV, Trajectory, declared

RIGHT = 0.80  # the least that a right verdict earns
_MOST_STEPS = 0.8
_ACCURACY_BONUS = 0.03
_MISSED_BUG_PENALTY = {"easy": 0.18, "medium": 0.15, "hard": 0.12}
_PERFECTION_BONUS = {"easy": 0.02, "medium": 0.03, "hard": 0.04}


def easy_grader(trajectory: Trajectory | None = None) -> float:
    return _grade(trajectory, "easy")


def medium_grader(trajectory: Trajectory | None = None) -> float:
    return _grade(trajectory, "medium")


def hard_grader(trajectory: Trajectory | None = None) -> float:
    return _grade(trajectory, "hard")


def clamp(score: float) -> float:
    return min(0.99, max(0.01, score))


def review_score_parts(rewards: Sequence[float], difficulty: str) -> dict[str, float]:
    """The terms that a review grader adds up."""
    rewards = [round(reward, 6) for reward in rewards]
    mostly_right = fmean(reward >= RIGHT for reward in rewards) >= _MOST_STEPS
    mostly_perfect = fmean(reward >= BEST for reward in rewards) >= _MOST_STEPS
    return {
        "mean reward": fmean(rewards),
        "approved bugs and forfeits": -_MISSED_BUG_PENALTY[difficulty] * rewards.count(WORST),
        "at least 80% right": _ACCURACY_BONUS * mostly_right,
        "at least 80% perfect": _PERFECTION_BONUS[difficulty] * mostly_perfect,
    }


def rewards_by(field: str, trajectory: Trajectory) -> dict[str, list[float]]:
    """The rewards, grouped by the `difficulty` or `stage` of their steps."""
    groups: dict[str, list[float]] = {}
    for step, reward in zip(trajectory.get("history") or (), trajectory["rewards"]):
        groups.setdefault(step[field], []).append(reward)
    return groups


def episode_score(trajectory: Trajectory) -> float:
    return declared(trajectory["env"]).episode_score(trajectory)


def train_payment(trajectory: Trajectory) -> float:
    """The one payment of `reward_mode="train"`, from 0 to 1. An episode passes if it is 1."""
    return declared(trajectory["env"]).payment(trajectory)


def tidy(score: float) -> float:
    """Free of floating-point dust, so that a full score is exactly 1."""
    return round(score, 10) + 0.0


def _grade(trajectory: Trajectory | None, difficulty: str) -> float:
    trajectory = trajectory or {}
    return clamp(declared(trajectory.get("env") or DEFAULT_ENV).grade(trajectory, difficulty))
