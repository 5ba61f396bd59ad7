"""The two estimators of a report."""

from collections.abc import Iterable
from math import comb

from code_review_env.environments.blind.resampling import ratio_interval

# Were two runs equal, five programs would still all favour the same one once in 16 times.
FEWEST_PROGRAMS = 6


def pass_at_k(samples: int, passes: int, k: int) -> float:
    """The chance that k of the samples, drawn without replacement, hold a pass. It is unbiased."""
    return 1 - comb(samples - passes, k) / comb(samples, k)


def interval(scores: Iterable[tuple[str, float]]) -> tuple[float, float] | None:
    """A 95% interval for the mean of scores, each given with its program."""
    return ratio_interval((program, score, 1) for program, score in scores)
