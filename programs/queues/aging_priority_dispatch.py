"""Run jobs by priority without starving the minor ones.

`effective(priority, waited, step=10)` adds one point per full `step` seconds waited, up
to a result of 9. A priority outside 0 to 9, a negative wait or a step below 1 raises
ValueError.

`dispatch(jobs, step=10)` runs `(name, arrival, priority, duration)` jobs one at a time
from time 0 and lists `(name, start)`. Whenever the worker is free it takes the job with
the highest effective priority among those that have arrived by then; ties go to the
earlier arrival, then the earlier in the list. If none has arrived it idles until one
does. The list is left unchanged. `longest_wait(jobs)` gives the longest time from
arrival to start with the default step, or 0 without jobs. Names are unique.

>>> dispatch([("a", 0, 1, 5), ("b", 0, 4, 5), ("c", 2, 7, 5)])
>>> effective(3, 9), effective(3, 10), effective(8, 50)
>>> longest_wait([("a", 0, 1, 5), ("b", 1, 4, 7), ("c", 2, 2, 5)])
>>> dispatch([("big", 0, 5, 20), ("new", 20, 3, 1), ("old", 0, 1, 1)])
>>> dispatch([("big", 0, 5, 20), ("new", 20, 3, 1), ("old", 0, 1, 1)], 11)
>>> j = [("z", 7, 2, 1), ("y", 7, 2, 1), ("x", 30, 9, 1)]; dispatch(j), len(j)
>>> dispatch([]), longest_wait([]), effective(0, 0, 1)
>>> effective(10, 0)
>>> effective(-1, 0)
>>> effective(1, -1)
>>> effective(1, 5, 0)
"""

from collections import namedtuple

Job = namedtuple("Job", "name arrival priority duration")
TOP = 9


def effective(priority, waited, step=10):
    if not 0 <= priority <= TOP:
        raise ValueError("priority is out of range")
    if waited < 0:
        raise ValueError("negative wait")
    if step < 1:
        raise ValueError("step must be positive")
    return min(TOP, priority + waited // step)


def _best(pending, clock, step):
    arrived = [job for job in pending if job.arrival <= clock]
    return max(arrived, key=lambda j: effective(j.priority, clock - j.arrival, step))


def dispatch(jobs, step=10):
    pending = sorted((Job(*job) for job in jobs), key=lambda job: job.arrival)
    clock = 0
    started = []
    while pending:
        clock = max(clock, pending[0].arrival)
        job = _best(pending, clock, step)
        pending.remove(job)
        started.append((job.name, clock))
        clock += job.duration
    return started


def longest_wait(jobs):
    starts = dict(dispatch(jobs))
    return max((starts[name] - arrival for name, arrival, _, _ in jobs), default=0)
