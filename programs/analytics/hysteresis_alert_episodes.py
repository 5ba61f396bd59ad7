"""Find when a threshold alert would have fired.

`episodes(samples, trigger, clear, hold=0)` reads `(time, value)` samples in time order,
skipping None values, and lists `(fired, resolved)` times. The alert fires at a sample
once values have been above `trigger` without a break for at least `hold` seconds,
counted from the first such sample. It resolves at the first value at or below `clear`;
an episode still open has None there. A `clear` above `trigger`, a negative `hold`, or
times that do not strictly increase raise ValueError.

`summary(spans, now)` gives the total seconds firing, open episodes running until `now`,
and the number of flaps: episodes that fired less than 30 seconds after the previous one
resolved.

>>> episodes([(0, 50), (10, 95), (20, 85), (30, 60)], 90, 70)
>>> episodes([(0, 95), (10, 96), (20, 97)], 90, 70, 20)
>>> summary([(0, 10), (25, 40), (100, None)], 130)
>>> episodes([(0, 90), (1, 91), (2, 71), (3, 70), (4, 99)], 90, 70)
>>> episodes([(0, 95), (5, 80), (10, 95), (15, None), (20, 95)], 90, 70, 10)
>>> episodes([(0, 9), (5, 9), (6, 5), (7, 9), (8, 9)], 5, 5, 5)
>>> summary([(0, 10), (40, 50), (79, 80)], 99), summary([], 5)
>>> episodes([], 5, 6)
>>> episodes([], 5, 4, -1)
>>> episodes([(1, 2), (1, 3)], 5, 4)
"""

from itertools import pairwise

FLAP_SECONDS = 30


def episodes(samples, trigger, clear, hold=0):
    if clear > trigger:
        raise ValueError("clear must not exceed trigger")
    if hold < 0:
        raise ValueError("hold must not be negative")
    if any(later[0] <= earlier[0] for earlier, later in pairwise(samples)):
        raise ValueError("samples are out of order")
    spans = []
    breached = fired = None
    for time, value in samples:
        if value is None:
            continue
        if fired is not None:
            if value <= clear:
                spans.append((fired, time))
                breached = fired = None
        elif value > trigger:
            if breached is None:
                breached = time
            if time - breached >= hold:
                fired = time
        else:
            breached = None
    if fired is not None:
        spans.append((fired, None))
    return spans


def summary(spans, now):
    total = sum((now if end is None else end) - start for start, end in spans)
    flaps = sum(start - end < FLAP_SECONDS for (_, end), (start, _) in pairwise(spans))
    return total, flaps
