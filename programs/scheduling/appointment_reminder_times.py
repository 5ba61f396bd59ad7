"""Time appointment reminders around quiet hours.

Times are minutes since midnight of day 0; a day has 1440. `quiet` is `(start, end)` in
minutes of the day, start included and end excluded. It wraps past midnight when start
is after end, and is empty when they are equal. `is_quiet(time, quiet)` tests a time; a
bound outside 0 to 1439 inclusive raises ValueError.

`reminders(event, leads, now, quiet=(1320, 420))` plans one reminder each lead before
`event`; a lead below 1 raises ValueError. A quiet reminder moves forward to the end of
the quiet period, unless that is at or after the event: then it moves to the last
minute before the period began. Reminders that land before `now` are dropped. Of the
rest, going from earliest to latest, any under 30 minutes after the previous one kept
is dropped too. It returns the times, ascending.

>>> reminders(2040, [60, 1440], 0)
>>> reminders(2040, [300], 0)
>>> is_quiet(1400, (1320, 420)), is_quiet(2000, (1320, 420))
>>> [is_quiet(t, (1320, 420)) for t in (1319, 1320, 1859, 1860)]
>>> [is_quiet(t, (0, 60)) for t in (0, 59, 60)], is_quiet(5, (5, 5))
>>> is_quiet(1439, (1439, 0))
>>> is_quiet(5, (0, 1440))
>>> is_quiet(5, (-1, 60))
>>> reminders(1860, [60], 0), reminders(1861, [60], 0)
>>> reminders(900, [1, 31, 60, 89], 0), reminders(900, [100, 200], 800)
>>> reminders(900, [100], 0, (780, 840)), reminders(900, [], 0)
>>> reminders(900, [0], 0)
"""

DAY = 1440
MIN_GAP = 30


def _within(minute: int, start: int, end: int) -> bool:
    if not 0 <= start < DAY:
        raise ValueError("bad start")
    if not 0 <= end < DAY:
        raise ValueError("bad end")
    if start <= end:
        return start <= minute < end
    return minute >= start or minute < end


def is_quiet(time: int, quiet: tuple[int, int]) -> bool:
    return _within(time % DAY, *quiet)


def _audible(time: int, event: int, quiet: tuple[int, int]) -> int:
    if not is_quiet(time, quiet):
        return time
    start, end = quiet
    later = time + (end - time) % DAY
    if later < event:
        return later
    return time - (time - start) % DAY - 1


def reminders(event: int, leads: list[int], now: int, quiet=(1320, 420)) -> list[int]:
    if any(lead < 1 for lead in leads):
        raise ValueError("leads must be positive")
    kept: list[int] = []
    for time in sorted(_audible(event - lead, event, quiet) for lead in leads):
        if time < now:
            continue
        if not kept or time - kept[-1] >= MIN_GAP:
            kept.append(time)
    return kept
