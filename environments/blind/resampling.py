"""The interval of every figure in a report."""

from collections.abc import Iterable, Sequence

_BATCHES, _RESAMPLES_PER_BATCH = 50, 200


def ratio_interval(parts: Iterable[tuple[str, float, float]]) -> tuple[float, float] | None:
    """A 95% percentile bootstrap interval for a sum of counts over a sum of totals.

    Each part is a program, a count and a total. Tasks of one program rise and fall together, so
    whole programs are resampled: those that have a total. One alone says nothing about the
    spread, and gives None.
    """
    import numpy as np  # every command imports this module, and few need numpy

    by_program: dict[str, list[tuple[float, float]]] = {}
    for program, count, total in sorted(parts):
        if total:
            by_program.setdefault(program, []).append((count, total))
    if len(by_program) < 2:
        return None
    counts, totals = np.array([[*map(sum, zip(*group))] for group in by_program.values()]).T
    random = np.random.default_rng(0)
    shape = (_RESAMPLES_PER_BATCH, len(counts))
    draws = (random.integers(len(counts), size=shape) for _ in range(_BATCHES))
    ratios = np.concatenate([counts[d].sum(axis=1) / totals[d].sum(axis=1) for d in draws])
    low, high = np.quantile(ratios, [0.025, 0.975])
    return float(low), float(high)


def share_interval(parts: Sequence[tuple[str, float, float]]) -> tuple[float, float] | None:
    """The same for counts that are part of their totals.

    At 0 or 1 every resample agrees, however few the programs. The interval is then Clopper and
    Pearson's, with each program as one trial.
    """
    interval = ratio_interval(parts)
    if interval not in ((0, 0), (1, 1)):
        return interval
    least = 0.025 ** (1 / len({program for program, _, total in parts if total}))
    return (least, 1.0) if interval == (1, 1) else (0.0, 1 - least)
