"""Time support tickets in business hours.

Times are whole hours since midnight on day 0, a Monday. `is_working(hour, holidays=())`
tells whether the hour beginning then lies between 09:00 and 17:00, Monday to Friday,
on a day whose number isn't in `holidays`.

Priorities 1, 2 and 3 allow 4, 8 and 24 hours; others raise ValueError. Priority 1
counts every hour, the others only working hours. Hours within any `(start, end)`
pause, end excluded, never count. `due(opened, priority, pauses=(), holidays=())` is
the time at which the last allowed hour finishes.

`state(opened, priority, now, pauses=(), holidays=())` raises ValueError if `now` is
before `opened`. Otherwise it is "breached" after the due time, else "paused" if `now`
is within a pause, else "at_risk" with at most 2 clock hours until due, else "ok".

>>> due(10, 2)
>>> due(20, 1), due(9, 3)
>>> state(10, 2, 12)
>>> [is_working(h) for h in (8, 9, 16, 17, 106, 130, 154, 178)]
>>> due(110, 2), due(110, 2, holidays=[7]), is_working(34, [1])
>>> due(0, 1, [(1, 3), (2, 5)])
>>> due(0, 0)
>>> due(0, 4)
>>> [state(0, 1, now) for now in (0, 1, 2, 4, 5)]
>>> [state(0, 1, now, [(1, 3)]) for now in (1, 3, 6)]
>>> state(9, 2, 20), state(9, 2, 20, (), [0])
>>> state(5, 1, 4)
"""

ALLOWED_HOURS = (4, 8, 24)


def is_working(hour, holidays=()):
    day, time = divmod(hour, 24)
    if day % 7 >= 5:
        return False
    if day in holidays:
        return False
    return 9 <= time < 17


def _paused(hour, pauses):
    return any(start <= hour < end for start, end in pauses)


def due(opened, priority, pauses=(), holidays=()):
    if not 1 <= priority <= len(ALLOWED_HOURS):
        raise ValueError("unknown priority")
    left = ALLOWED_HOURS[priority - 1]
    hour = opened
    while left > 0:
        staffed = priority == 1 or is_working(hour, holidays)
        if staffed and not _paused(hour, pauses):
            left -= 1
        hour += 1
    return hour


def state(opened, priority, now, pauses=(), holidays=()):
    deadline = due(opened, priority, pauses, holidays)
    if now < opened:
        raise ValueError("ticket is not open yet")
    if now > deadline:
        return "breached"
    if _paused(now, pauses):
        return "paused"
    return "at_risk" if deadline - now <= 2 else "ok"
