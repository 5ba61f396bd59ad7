"""Recognise prepaid contracts as revenue month by month. Money is in cents.

A contract is `(amount, start, months)`, where `start` is an integer month number.
`schedule(contract)` gives `(month, cents)` for each consecutive month from `start`.
Shares are equal, except that leftover cents go one each to the earliest months. A
negative amount, or a term outside 1 to 36 months inclusive, raises ValueError.

`deferred(contracts, month)` is the total not yet recognised at the end of `month`,
counting only contracts that have started by then, that month included.

`terminate(contract, month, penalty=25)` ends a contract after `month` and returns
`(rows, refund)`. The rows are the schedule through that month. Of the remainder,
`penalty` percent, rounded down, is added to the last row and the rest is refunded.
If the contract hadn't started, there are no rows and everything is refunded.

>>> schedule((1001, 4, 3))
>>> deferred([(1200, 1, 12), (600, 3, 6), (900, 4, 3)], 3)
>>> terminate((1203, 1, 6), 2)
>>> schedule((0, 1, 1)), len(schedule((3600, 1, 36)))
>>> schedule((-1, 1, 3))
>>> schedule((100, 1, 0))
>>> schedule((100, 1, 37))
>>> terminate((600, 5, 3), 4), terminate((600, 5, 3), 5, 10)
>>> terminate((600, 5, 3), 7)
>>> deferred([(300, 1, 3)], 3), deferred([], 2)
"""

MAX_TERM = 36


def _shares(amount, months):
    if amount < 0:
        raise ValueError("negative amount")
    if months < 1:
        raise ValueError("term too short")
    if months > MAX_TERM:
        raise ValueError("term too long")
    share, leftover = divmod(amount, months)
    return [share + 1 if i < leftover else share for i in range(months)]


def schedule(contract):
    amount, start, months = contract
    return list(enumerate(_shares(amount, months), start))


def deferred(contracts, month):
    total = 0
    for contract in contracts:
        if contract[1] <= month:
            total += sum(cents for when, cents in schedule(contract) if when > month)
    return total


def terminate(contract, month, penalty=25):
    rows = [row for row in schedule(contract) if row[0] <= month]
    unearned = contract[0] - sum(cents for _, cents in rows)
    if not rows:
        return [], unearned
    kept = unearned * penalty // 100
    last_month, cents = rows.pop()
    rows.append((last_month, cents + kept))
    return rows, unearned - kept
