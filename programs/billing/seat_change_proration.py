"""Prorate seat changes within a billing period. Money is in cents.

`prorate(amount, day, length)` is the share of `amount` for the days from `day` to
the period's end, both included, rounded down. Days run from 1 to `length`; any
other day, or a negative amount, raises ValueError.

`adjustments(seats, changes, price, length=30)` starts with `seats` paid for, at
`price` each per period. Changes are `(day, new_count)`, handled by day, ties in
the order given; the list is left unchanged. Only seats above the highest count paid
for so far are charged, prorated together, giving a `(day, added, charge)` row.
Reductions earn nothing. A new count below 1 raises ValueError.

`renewal(seats, changes, price, minimum=3)` is the next period's price: the count
after the final change in that order (`seats` if none), but at least `minimum`
seats. It validates nothing.

>>> adjustments(5, [(16, 8)], 1000)
>>> prorate(1000, 11, 30)
>>> renewal(5, [(20, 7), (4, 9)], 800)
>>> prorate(900, 1, 30), prorate(900, 30, 30), prorate(0, 4, 30)
>>> prorate(900, 0, 30)
>>> prorate(900, 31, 30)
>>> prorate(-1, 3, 30)
>>> adjustments(4, [(20, 7), (3, 6), (9, 1), (12, 6)], 700, 28)
>>> adjustments(4, [(2, 0)], 700)
>>> c = [(9, 8), (9, 6), (2, 5)]; adjustments(4, c, 300), renewal(4, c, 300), c
>>> renewal(2, [], 500), renewal(6, [], 500), renewal(6, [(3, 1)], 500, 2)
"""

Change = tuple[int, int]


def prorate(amount: int, day: int, length: int) -> int:
    if amount < 0:
        raise ValueError("negative amount")
    if day < 1:
        raise ValueError("day precedes the period")
    if day > length:
        raise ValueError("day follows the period")
    remaining = length - day + 1
    return amount * remaining // length


def _by_day(changes: list[Change]) -> list[Change]:
    return sorted(changes, key=lambda change: change[0])


def adjustments(seats: int, changes: list[Change], price: int, length: int = 30):
    paid = seats
    rows = []
    for day, count in _by_day(changes):
        if count < 1:
            raise ValueError("at least one seat is required")
        if count <= paid:
            continue
        added = count - paid
        rows.append((day, added, prorate(added * price, day, length)))
        paid = count
    return rows


def renewal(seats: int, changes: list[Change], price: int, minimum: int = 3) -> int:
    if changes:
        seats = _by_day(changes)[-1][1]
    return max(seats, minimum) * price
