"""Age unpaid invoices. Days are integers and money is in cents.

An invoice is `(customer, due_day, amount, paid)`. Its open amount is what is unpaid;
fully paid and overpaid invoices are ignored everywhere.

`bucket(due_day, today)` is 0 up to and including the due day, 1 for up to 30 days
late, 2 for up to 60 days late and 3 beyond.

`aging(invoices, today)` maps each customer who owes something to a list of four
open totals, one per bucket.

`provision(invoices, today)` is the expected loss: 0, 5, 20 and 50 percent of the
four buckets, summed over everything and rounded down once at the end.

`call_list(invoices, today, floor=1000)` lists `(customer, overdue)` for customers
in the aging whose total outside bucket 0 is at least `floor`, largest first, ties
by name.

>>> aging([("ann", 90, 500, 100), ("bo", 20, 300, 0), ("ann", 95, 70, 0)], 100)
>>> provision([("a", 90, 1010, 0), ("b", 50, 503, 0), ("c", 1, 301, 0)], 100)
>>> call_list([("ann", 5, 1200, 0), ("bo", 9, 4000, 500)], 50)
>>> bucket(10, 10), bucket(10, 11), bucket(10, 3)
>>> bucket(10, 40), bucket(10, 41), bucket(10, 70), bucket(10, 71)
>>> aging([("a", 1, 50, 50), ("b", 1, 50, 60), ("c", 1, 50, 49)], 9)
>>> call_list([("z", 1, 1000, 0), ("a", 2, 1000, 0), ("m", 1, 999, 0)], 9)
>>> call_list([("a", 9, 5000, 0), ("a", 2, 30, 0)], 9, 20)
>>> provision([("a", 9, 5000, 0)], 9)
>>> aging([], 1), provision([], 1), call_list([], 1)
"""

LOSS_PERCENT = (0, 5, 20, 50)


def bucket(due_day, today):
    if today <= due_day:
        return 0
    if today - due_day <= 30:
        return 1
    if today - due_day <= 60:
        return 2
    return 3


def aging(invoices, today):
    report = {}
    for customer, due_day, amount, paid in invoices:
        if paid >= amount:
            continue
        totals = report.setdefault(customer, [0, 0, 0, 0])
        totals[bucket(due_day, today)] += amount - paid
    return report


def provision(invoices, today):
    weighted = 0
    for totals in aging(invoices, today).values():
        weighted += sum(total * loss for total, loss in zip(totals, LOSS_PERCENT))
    return weighted // 100


def call_list(invoices, today, floor=1000):
    rows = []
    for customer, totals in aging(invoices, today).items():
        overdue = sum(totals[1:])
        if overdue >= floor:
            rows.append((customer, overdue))
    return sorted(rows, key=lambda row: (-row[1], row[0]))
