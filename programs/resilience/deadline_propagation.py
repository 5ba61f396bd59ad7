"""Share one request deadline among downstream calls.

Times are milliseconds. `child_timeout(deadline, now, ceiling=None)` is the time left
less a reserve of 10, and at most `ceiling` if one is given. With no deadline (None) it
is just the ceiling, possibly None. A ceiling below 1 raises ValueError; otherwise, less
than 5 left after the reserve raises TimeoutError.

`run_steps(steps, deadline)` simulates `(name, duration, required)` steps in turn from
time 0 and returns `(names completed, time used)`. A step completes if its duration is
at most its timeout; one that overruns uses up its whole timeout. Optional steps have a
ceiling of 50, and are passed over if they overrun or there is no time to start them. In
either case a required step raises TimeoutError.

>>> child_timeout(500, 100), child_timeout(500, 100, 200)
>>> run_steps([("auth", 20, True), ("ads", 80, False), ("db", 60, True)], 300)
>>> run_steps([("db", 88, True), ("ads", 1, False)], 100)
>>> child_timeout(None, 5), child_timeout(None, 5, 1), child_timeout(100, 85)
>>> child_timeout(100, 86)
>>> child_timeout(100, 0, 0)
>>> run_steps([("ads", 50, False), ("db", 40, True)], 100)
>>> run_steps([("db", 91, True)], 100)
>>> run_steps([("db", 1, True)], 14)
>>> run_steps([("db", 900, True)], None), run_steps([], 0)
"""

RESERVE = 10
MIN_USEFUL = 5
OPTIONAL_CEILING = 50


def child_timeout(deadline, now, ceiling=None):
    if ceiling is not None and ceiling < 1:
        raise ValueError("ceiling must be positive")
    if deadline is None:
        return ceiling
    if deadline - now < RESERVE + MIN_USEFUL:
        raise TimeoutError("not enough time left")
    left = deadline - now - RESERVE
    return left if ceiling is None else min(left, ceiling)


def run_steps(steps, deadline):
    completed = []
    clock = 0
    for name, duration, required in steps:
        ceiling = None if required else OPTIONAL_CEILING
        try:
            timeout = child_timeout(deadline, clock, ceiling)
        except TimeoutError:
            if required:
                raise
            continue
        if timeout is None or duration <= timeout:
            completed.append(name)
            clock += duration
        elif required:
            raise TimeoutError(name)
        else:
            clock += timeout
    return completed, clock
