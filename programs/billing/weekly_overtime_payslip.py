"""Compute a week's hourly pay in cents.

`split_hours(days)` takes the hours worked each day and returns the totals
`(regular, overtime, double)`. Each day, the first 8 hours are regular, those up to
12 are overtime and the rest double. Regular hours beyond 40 in the week become
overtime. More than 7 days, or a day outside 0 to 24 inclusive, raises ValueError.

`gross_pay(days, rate)` pays regular hours at `rate`, overtime at one and a half
times (the week's overtime pay is rounded up) and double hours at twice.

`payslip(days, rate, deductions=())` takes `(name, amount)` deductions in order,
each cut short so that together they never exceed half the gross, rounded down.
It returns `(net, taken)`, where `taken` lists `(name, amount)` for each deduction
that took a positive amount.

>>> split_hours([8, 10, 13, 6])
>>> gross_pay([9, 8, 14], 1501)
>>> payslip([8, 8], 1000, [("union", 500), ("loan", 2000)])
>>> split_hours([8, 8, 8, 8, 8]), split_hours([8, 8, 8, 8, 9, 1, 0])
>>> split_hours([12]), split_hours([24]), split_hours([])
>>> split_hours([25])
>>> split_hours([4, -1])
>>> split_hours([1, 1, 1, 1, 1, 1, 1, 1])
>>> payslip([5], 1001, [("loan", 2000), ("court", 900), ("union", 50)])
>>> payslip([2], 900, [("gym", 0), ("fund", 1)]), payslip([3], 900)
"""

DAILY_REGULAR = 8
DAILY_DOUBLE = 12
WEEKLY_REGULAR = 40


def split_hours(days):
    if len(days) > 7:
        raise ValueError("more than a week")
    if any(hours < 0 for hours in days):
        raise ValueError("negative hours")
    if any(hours > 24 for hours in days):
        raise ValueError("too many hours in a day")
    regular = sum(min(hours, DAILY_REGULAR) for hours in days)
    regular = min(regular, WEEKLY_REGULAR)
    double = sum(max(hours - DAILY_DOUBLE, 0) for hours in days)
    return regular, sum(days) - regular - double, double


def gross_pay(days, rate):
    regular, overtime, double = split_hours(days)
    overtime_pay = (overtime * rate * 3 + 1) // 2
    return regular * rate + overtime_pay + double * rate * 2


def payslip(days, rate, deductions=()):
    net = gross_pay(days, rate)
    room = net // 2
    taken = []
    for name, wanted in deductions:
        amount = min(wanted, room)
        if amount > 0:
            taken.append((name, amount))
            room -= amount
            net -= amount
    return net, taken
