"""Expand a CI build matrix.

`expand(axes, exclude=(), include=(), limit=6)` returns one job dict per combination of
the axes' values, the last axis varying fastest. A job is dropped if it has all the
pairs of any `exclude` rule. Copies of the `include` jobs are then appended, unless an
equal job is already there; exclusions don't apply to them. No axes, or an axis without
values, raises ValueError. After that, an exclude rule naming an unknown axis raises
KeyError. Ending with more than `limit` jobs raises OverflowError.

`job_name(job, prefix="test")` gives "test (a, b)" with the values in the order of their
sorted keys, or just the prefix for an empty job.

>>> expand({"os": ["mac", "win"], "py": [11, 12]})
>>> expand({"os": ["mac", "win"], "py": [11, 12]}, [{"os": "win", "py": 11}])
>>> job_name({"py": 12, "os": "mac"})
>>> expand({"a": [1, 2, 3]}, [{"a": 1}, {"a": 2}], [{"a": 3}, {"a": 1}], 2)
>>> len(expand({"a": [1, 2, 3], "b": [1, 2]}))
>>> expand({"a": [1, 2, 3], "b": [1, 2]}, [], [{"a": 9}])
>>> extra = {"a": 2}; expand({"a": [1]}, [], [extra])[1].clear(); extra
>>> job_name({}, "lint")
>>> expand({})
>>> expand({"a": [1], "b": []})
>>> expand({"a": [1]}, [{"b": 1}])
"""

from itertools import product


def _covers(rule, job):
    return all(job.get(axis) == value for axis, value in rule.items())


def expand(axes, exclude=(), include=(), limit=6):
    if not axes:
        raise ValueError("the matrix has no axes")
    if not all(axes.values()):
        raise ValueError("an axis has no values")
    if any(axis not in axes for rule in exclude for axis in rule):
        raise KeyError("exclude names an unknown axis")
    jobs = []
    for values in product(*axes.values()):
        job = dict(zip(axes, values))
        if not any(_covers(rule, job) for rule in exclude):
            jobs.append(job)
    for extra in include:
        if extra not in jobs:
            jobs.append(dict(extra))
    if len(jobs) > limit:
        raise OverflowError(f"{len(jobs)} jobs exceed the limit")
    return jobs


def job_name(job, prefix="test"):
    if not job:
        return prefix
    values = ", ".join(str(job[key]) for key in sorted(job))
    return f"{prefix} ({values})"
