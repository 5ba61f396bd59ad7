"""Plan the servicing of a van fleet. Days are integers, and day 0 is a Monday.

A van is `(name, serviced_day, km_since, km_per_day)`. `due_day(van, today)` is 180 days
after its last service, or sooner if distance requires: `today` once it has done 15000
km or more since, otherwise today plus the whole days it can drive without exceeding
15000. Below that distance a van driving 0 km a day goes by date alone. Negative
distances raise ValueError.

`book_garage(vans, today, bays=1, horizon=14)` books the vans due at most `horizon` days
after today, earliest due first, ties by name. Each gets the first Monday-to-Friday day
after today with fewer than `bays` bookings. It returns `(name, day, days late)` rows
in that order, lateness being 0 up to and including the due day. `bays` below 1 raises
ValueError.

>>> due_day(("v1", 0, 14000, 300), 50)
>>> book_garage([("a", 0, 14500, 100), ("b", 0, 15200, 50)], 7)
>>> due_day(("v2", 10, 2000, 20), 50)
>>> due_day(("v", 0, 15000, 0), 50), due_day(("v", 0, 14999, 0), 50)
>>> due_day(("v", 0, 16000, 9), 200), due_day(("v", 0, 0, 1), 0)
>>> due_day(("v", 0, -1, 9), 5)
>>> due_day(("v", 0, 10, -1), 5)
>>> book_garage([("c", 0, 0, 0), ("a", 0, 0, 0), ("b", 0, 0, 0)], 178, 2)
>>> book_garage([("a", 0, 0, 0), ("b", 1, 0, 0)], 166)
>>> book_garage([("a", 0, 0, 0)], 170, 1, 9), book_garage([], 3)
>>> book_garage([], 3, 0)
"""

SERVICE_DAYS = 180
SERVICE_KM = 15000


def _days_of_driving(km_since, km_per_day):
    if km_since < 0 or km_per_day < 0:
        raise ValueError("negative distance")
    if km_since >= SERVICE_KM:
        return 0
    if km_per_day == 0:
        return None
    return (SERVICE_KM - km_since) // km_per_day


def due_day(van, today):
    _, serviced_day, km_since, km_per_day = van
    by_date = serviced_day + SERVICE_DAYS
    days = _days_of_driving(km_since, km_per_day)
    return by_date if days is None else min(by_date, today + days)


def _next_weekday(day):
    day += 1
    while day % 7 > 4:
        day += 1
    return day


def book_garage(vans, today, bays=1, horizon=14):
    if bays < 1:
        raise ValueError("no bays")
    rows = []
    day = today
    for due, name in sorted((due_day(van, today), van[0]) for van in vans):
        if due > today + horizon:
            break
        if len(rows) % bays == 0:
            day = _next_weekday(day)
        rows.append((name, day, max(day - due, 0)))
    return rows
