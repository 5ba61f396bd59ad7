"""Chase failed subscription payments. Days are integers, and day 0 is a Monday.

`next_retry(failures)` takes `(day, code)` failures, oldest first, and gives the day
of the next attempt: 1, 3 or 7 days after the latest failure when there have been one,
two or three. A Saturday or Sunday moves to the following Monday. It is None with no
failures, with more than three, or if any code is "stolen" or "closed".

`standing(failures, today, grace=14)` is "active" with no failures; otherwise
"cancelled" if no retry remains; otherwise "past_due" up to and including `grace`
days after the first failure, and "suspended" later.

`amount_owed(price, failures)` adds to `price` a fee of 150 cents for each failure
whose code isn't "network", the first such failure being free. The fees together are
capped at a tenth of the price, rounded down.

>>> next_retry([(0, "funds"), (1, "funds")])
>>> standing([(3, "funds")], 8)
>>> amount_owed(9000, [(0, "funds"), (1, "network"), (4, "funds")])
>>> next_retry([(3, "funds")]), next_retry([(4, "funds")]), next_retry([(5, "funds")])
>>> next_retry([(0, "funds"), (1, "funds"), (4, "network")])
>>> next_retry([(0, "funds"), (1, "funds"), (4, "funds"), (11, "funds")])
>>> next_retry([]), next_retry([(0, "stolen"), (1, "funds")])
>>> standing([], 5), standing([(2, "closed")], 2)
>>> f = [(1, "funds"), (2, "funds")]; standing(f, 15), standing(f, 16)
>>> standing([(1, "funds")], 5, 3)
>>> amount_owed(1999, [(0, "funds"), (1, "funds"), (4, "funds")]), amount_owed(50, [])
"""

RETRY_GAPS = (1, 3, 7)
HARD_DECLINES = ("stolen", "closed")
FAILURE_FEE = 150


def next_retry(failures):
    if not failures:
        return None
    if len(failures) > len(RETRY_GAPS):
        return None
    if any(code in HARD_DECLINES for _, code in failures):
        return None
    day = failures[-1][0] + RETRY_GAPS[len(failures) - 1]
    while day % 7 >= 5:
        day += 1
    return day


def standing(failures, today, grace=14):
    if not failures:
        return "active"
    if next_retry(failures) is None:
        return "cancelled"
    first_day, _ = failures[0]
    return "past_due" if today <= first_day + grace else "suspended"


def amount_owed(price, failures):
    declined = [day for day, code in failures if code != "network"]
    fees = max(len(declined) - 1, 0) * FAILURE_FEE
    return price + min(fees, price // 10)
