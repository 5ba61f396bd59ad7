"""Work out when to retry a failed call.

`backoff(attempt, base=100, cap=1000)` is the wait in milliseconds after that attempt:
`base` for attempt 1, doubling each time, never above `cap`. An attempt below 1 raises
ValueError.

`next_wait(status, attempt, hint=None)` gives None, meaning stop, unless the status is
429 or 500 to 599 other than 501. It also gives None from attempt 5 on, or if the
server's `hint` is above 3000. Otherwise it is the default backoff or the hint,
whichever is longer.

`timeline(statuses, budget)` takes the outcomes of successive, instantaneous attempts
and lists the start times of those made, the first at 0. It ends when the statuses run
out, a retry is refused, or the next start would be after `budget`.

>>> backoff(1), backoff(3), backoff(5)
>>> next_wait(503, 2), next_wait(404, 2)
>>> timeline([500, 429, 200, 500], 5000)
>>> [next_wait(s, 1) for s in (428, 429, 499, 500, 501, 599, 600)]
>>> next_wait(500, 4), next_wait(500, 5)
>>> next_wait(429, 2, 50), next_wait(429, 2, 3000), next_wait(429, 2, 3001)
>>> timeline([500, 500, 500], 300), timeline([500, 500, 500], 299)
>>> timeline([], 100), timeline([503], 900)
>>> backoff(3, 30, 120), backoff(4, 30, 120)
>>> backoff(0)
"""

MAX_ATTEMPTS = 5
MAX_HINT = 3000


def backoff(attempt: int, base: int = 100, cap: int = 1000) -> int:
    if attempt < 1:
        raise ValueError("attempts are numbered from 1")
    return min(cap, base * 2 ** (attempt - 1))


def next_wait(status: int, attempt: int, hint: int | None = None) -> int | None:
    if status != 429 and not 500 <= status <= 599:
        return None
    if status == 501:
        return None
    if attempt >= MAX_ATTEMPTS:
        return None
    if hint is not None and hint > MAX_HINT:
        return None
    return max(backoff(attempt), hint or 0)


def timeline(statuses: list[int], budget: int) -> list[int]:
    starts = []
    clock = 0
    for attempt, status in enumerate(statuses, start=1):
        starts.append(clock)
        wait = next_wait(status, attempt)
        if wait is None or clock + wait > budget:
            break
        clock += wait
    return starts
