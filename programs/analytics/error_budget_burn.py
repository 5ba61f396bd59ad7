"""Track the error budget of a service objective.

`hours` lists `(requests, errors)` per hour, oldest first. `target` is the success rate
in thousandths; outside 1 to 999 it raises ValueError, as does a counted hour whose
errors are negative or exceed its requests.

`budget_left(hours, target)` is the number of errors the target allows, rounded down,
minus those made; it may be negative. `burn(hours, target)` is the error rate as a
percentage of the allowed rate, rounded down, or 0 without requests.

`severity(hours, target)` is "page" if the burn is at least 1000 over both the last hour
and the last 3 hours. Failing that it is "ticket" if the burn is at least 200 over the
last 6 hours, then "frozen" if the whole list's budget left is negative, and otherwise
"ok". Shorter lists use the hours they have.

>>> budget_left([(1000, 2), (550, 5)], 990), burn([(1000, 2), (550, 5)], 990)
>>> severity([(100, 0), (100, 40)], 990)
>>> severity([(1000, 10)], 990), severity([(1000, 11)], 990)
>>> [severity([(1000, n)], 990) for n in (19, 20, 99, 100)]
>>> severity([(100, 90), (100, 0)], 990)
>>> severity([(900, 0), (100, 20), (100, 0), (100, 10)], 990)
>>> [severity([(100, 50)] + [(100, 0)] * n, 990) for n in (5, 6)]
>>> burn([], 999), budget_left([(5, 5)], 1), severity([], 990)
>>> burn([], 1000)
>>> budget_left([], 0)
>>> burn([(5, 6)], 990)
>>> burn([(5, -1)], 990)
"""

PAGE_BURN = 1000
TICKET_BURN = 200


def _totals(hours, target):
    if not 1 <= target <= 999:
        raise ValueError("target is out of range")
    if any(not 0 <= errors <= requests for requests, errors in hours):
        raise ValueError("impossible error count")
    return sum(hour[0] for hour in hours), sum(hour[1] for hour in hours)


def budget_left(hours, target):
    requests, errors = _totals(hours, target)
    return requests * (1000 - target) // 1000 - errors


def burn(hours, target):
    requests, errors = _totals(hours, target)
    if requests == 0:
        return 0
    return errors * 1000 * 100 // (requests * (1000 - target))


def severity(hours, target):
    if min(burn(hours[-1:], target), burn(hours[-3:], target)) >= PAGE_BURN:
        return "page"
    if burn(hours[-6:], target) >= TICKET_BURN:
        return "ticket"
    if budget_left(hours, target) < 0:
        return "frozen"
    return "ok"
