"""Decide which periodic jobs to run after a scheduler outage. Times are integers.

`Job(name, every, last, policy="latest", grace=5)` is due at each multiple of `every`
after `last`. `missed(job, now)` lists those due times up to and including `now`,
ascending. `every` below 1 raises ValueError.

`to_run(job, now)` applies the policy: "all" keeps the 3 most recent missed times,
ascending; "latest" keeps the most recent; "fresh" keeps the most recent only if it is
at most `grace` old. Any other policy raises ValueError, even with nothing missed.

`tick(jobs, now)` returns the `(time, name)` runs of all jobs, ordered by time and then
name. It sets each job's `last` to its most recent missed time, whether or not that was
run, leaving it alone if there is none.

>>> missed(Job("sync", 10, 20), 55)
>>> to_run(Job("sync", 10, 0, "all"), 57)
>>> tick([Job("b", 10, 0, "all"), Job("a", 20, 0)], 25)
>>> missed(Job("a", 10, 13), 30), missed(Job("a", 10, 10), 19)
>>> missed(Job("a", 1, 3), 5)
>>> missed(Job("a", 0, 0), 5)
>>> j = Job("a", 10, 0, "fresh"); to_run(j, 25), to_run(j, 26), to_run(j, 9)
>>> to_run(Job("a", 10, 0), 39), to_run(Job("a", 10, 0, "fresh", 0), 30)
>>> to_run(Job("a", 10, 0, "never"), 3)
>>> j = Job("a", 10, 0, "fresh"); tick([j], 28), j.last
>>> j = Job("a", 10, 0); tick([j], 12), tick([j], 15), j.last
>>> tick([], 4)
"""

from dataclasses import dataclass

MAX_BACKFILL = 3


@dataclass
class Job:
    name: str
    every: int
    last: int
    policy: str = "latest"
    grace: int = 5


def missed(job: Job, now: int) -> list[int]:
    if job.every < 1:
        raise ValueError("interval must be positive")
    first = (job.last // job.every + 1) * job.every
    return list(range(first, now + 1, job.every))


def to_run(job: Job, now: int) -> list[int]:
    if job.policy not in ("all", "latest", "fresh"):
        raise ValueError("unknown policy")
    if not (times := missed(job, now)):
        return []
    if job.policy == "all":
        return times[-MAX_BACKFILL:]
    if job.policy == "fresh" and now - times[-1] > job.grace:
        return []
    return times[-1:]


def tick(jobs: list[Job], now: int) -> list[tuple[int, str]]:
    runs = []
    for job in jobs:
        runs.extend((time, job.name) for time in to_run(job, now))
        job.last = max(missed(job, now), default=job.last)
    return sorted(runs)
