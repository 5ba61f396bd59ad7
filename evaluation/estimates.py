"""The two estimators of a report."""

from collections.abc import Iterable
from math import comb

import numpy as np

_BATCHES, _RESAMPLES_PER_BATCH = 50, 200


def pass_at_k(samples: int, passes: int, k: int) -> float:
    """The chance that k of the samples, drawn without replacement, hold a pass. It is unbiased."""
    return 1 - comb(samples - passes, k) / comb(samples, k)


def interval(scores: Iterable[tuple[str, float]]) -> tuple[float, float] | None:
    """A 95% percentile bootstrap interval for the mean of scores, each given with its program.

    Tasks of one program rise and fall together, so whole programs are resampled. One program
    alone says nothing about the spread, and gives None.
    """
    by_program: dict[str, list[float]] = {}
    for program, score in sorted(scores):
        by_program.setdefault(program, []).append(score)
    if len(by_program) < 2:
        return None
    totals = np.array([sum(group) for group in by_program.values()])
    counts = np.array([len(group) for group in by_program.values()])
    random = np.random.default_rng(0)
    shape = (_RESAMPLES_PER_BATCH, len(totals))
    draws = (random.integers(len(totals), size=shape) for _ in range(_BATCHES))
    means = np.concatenate([totals[d].sum(axis=1) / counts[d].sum(axis=1) for d in draws])
    low, high = np.quantile(means, [0.025, 0.975])
    return float(low), float(high)
