"""Choose which backups to keep.

Backups are hour numbers; duplicates count once. Days are blocks of 24 hours and weeks
blocks of 168, counted from hour 0. `keepers(hours, last, daily=0, weekly=0)` maps
each kept backup to its reasons, in the order "last", "daily", "weekly". It keeps the
newest `last` backups, the newest backup of each of the `daily` latest days that have
one, and likewise for weeks. The rules apply independently. ValueError is raised for
a negative count, for all three counts being 0, or for a negative hour.

`prune(hours, policy, holds=(), limit=5)` lists the backups to delete, oldest first and
at most `limit` of them: those neither kept under `policy`, a dict of the counts above,
nor listed in `holds`. Arguments are left unchanged.

>>> keepers([1, 20, 30, 40, 50], 2, 3)
>>> prune([1, 20, 30, 40, 50], {"last": 1, "daily": 2})
>>> keepers([100, 167, 168, 400], 0, 0, 3)
>>> keepers([0, 23, 24, 24], 0, 2), keepers([5, 5, 4], 2)
>>> keepers([10, 200], 1, 1, 1), keepers([], 1)
>>> prune([1, 2, 3, 4, 5, 6, 7, 8], {"last": 1}, [2])
>>> h = [9, 3, 3, 6]; prune(h, {"last": 1}, (), 1), h
>>> keepers([1], 2, -1)
>>> keepers([1], 0)
>>> keepers([4, -1], 1)
"""

DAY = 24
WEEK = 168


def _newest_per_period(newest_first, length, count):
    chosen = {}
    for hour in newest_first:
        if len(chosen) >= count:
            break
        chosen.setdefault(hour // length, hour)
    return list(chosen.values())


def keepers(hours, last, daily=0, weekly=0):
    if min(last, daily, weekly) < 0:
        raise ValueError("counts must not be negative")
    if last + daily + weekly == 0:
        raise ValueError("the policy would delete everything")
    if any(hour < 0 for hour in hours):
        raise ValueError("hours must not be negative")
    newest_first = sorted(set(hours), reverse=True)
    rules = [
        ("last", newest_first[:last]),
        ("daily", _newest_per_period(newest_first, DAY, daily)),
        ("weekly", _newest_per_period(newest_first, WEEK, weekly)),
    ]
    reasons = {}
    for reason, chosen in rules:
        for hour in chosen:
            reasons.setdefault(hour, []).append(reason)
    return reasons


def prune(hours, policy, holds=(), limit=5):
    kept = keepers(hours, **policy)
    doomed = {hour for hour in hours if hour not in kept and hour not in holds}
    return sorted(doomed)[:limit]
