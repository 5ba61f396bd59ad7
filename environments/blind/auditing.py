"""What every environment's audit shares: which tasks it plays, and the rows that it gives."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from math import sqrt
from statistics import fmean, stdev

from code_review_env.tasks import Entry, Pack
from code_review_env.tasks.field_types import DIFFICULTIES

TRAIN_PAYMENT = "train payment"

_FOLDS = 5
# Three, not two: an audit makes dozens of comparisons, and one that fails is enough.
_STANDARD_ERRORS = 3


@dataclass(frozen=True)
class Row:
    env: str
    policy: str
    measure: str
    limit: float | None
    tasks: int
    scores: dict[str, float]  # by difficulty, and `all`
    limit_in_all: float | None = None  # where `all` has a stricter one
    at_least: dict[str, float] = field(default_factory=dict)  # each score, less what luck may add

    @property
    def too_good(self) -> bool:
        """Beyond chance. Where the limit is 0, one task that pays is no matter of luck."""
        return self.over_limit and (self.limit == 0 or self._exceed(self.scores | self.at_least))

    @property
    def over_limit(self) -> bool:
        return self._exceed(self.scores)

    def _exceed(self, scores: dict[str, float]) -> bool:
        bounds = (max(scores.values()), self.limit), (scores["all"], self.limit_in_all)
        return any(limit is not None and score > limit + 1e-9 for score, limit in bounds)


def row(
    env: str,
    policy: str,
    measure: str,
    limit: float | None,
    results: Iterable[tuple[str, float]],
    limit_in_all: float | None = None,
) -> Row:
    """`results` has each task's difficulty and score."""
    scores = defaultdict(list)
    for difficulty, score in results:
        scores[difficulty].append(score)
        scores["all"].append(score)
    means = {name: round(fmean(scores[name]), 6) for name in (*DIFFICULTIES, "all") if scores[name]}
    at_least = {name: min(mean, _less_luck(scores[name])) for name, mean in means.items()}
    return Row(env, policy, measure, limit, len(scores["all"]), means, limit_in_all, at_least)


def _less_luck(scores: Iterable[float]) -> float:
    # With a worst and a best score added, a few tasks that agree don't pass for certainty.
    padded = [0.0, 1.0, *map(float, scores)]
    error = stdev(padded) / sqrt(len(padded))
    return round(max(0.0, fmean(padded) - _STANDARD_ERRORS * error), 6)


def played(pack: Pack, env: str) -> list[Entry]:
    """The test split, or all the tasks unless the pack has both `train` and `test`."""
    return pack.select(env, split="test" if _holds_tasks_out(pack, env) else None)


def folds(pack: Pack, env: str) -> list[tuple[list[Entry], list[Entry]]]:
    """The tasks to fit a policy on, each time with those that it then plays."""
    entries = played(pack, env)
    if _holds_tasks_out(pack, env):
        return [(pack.select(env, split="train"), entries)]
    # Cross-validated by program, so that no policy is fitted on what it plays.
    programs = sorted({entry.program for entry in entries})
    return [
        ([e for e in entries if e.program not in out], [e for e in entries if e.program in out])
        for out in (set(programs[fold::_FOLDS]) for fold in range(_FOLDS))
    ]


def _holds_tasks_out(pack: Pack, env: str) -> bool:
    return bool(pack.select(env, split="train") and pack.select(env, split="test"))
