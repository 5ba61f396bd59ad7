"""Turn time-clock punches into paid minutes.

`minutes(text)` reads "HH:MM", exactly two ASCII digits each, as minutes after
midnight. Other text, hours over 23 or minutes over 59 raise ValueError.

`rounded(minute)` goes to the nearest quarter of an hour: 7 past rounds down, 8 up.

`paid_minutes(punches)` takes alternating in and out times; an odd number raises
ValueError. A punch earlier on the clock than the one before it belongs to the next day.
Each punch is rounded, and the time clocked in is summed. If that exceeds 360 minutes,
30 minutes of break are required: whatever the rounded gaps between an out and the next
in together lack of that is deducted, though never taking the result below 360. No
punches give 0.

>>> paid_minutes(["09:02", "12:00", "12:45", "17:10"])
>>> minutes("08:35"), rounded(515)
>>> paid_minutes(["09:00", "17:00"])
>>> rounded(7), rounded(8), rounded(15), minutes("23:59"), minutes("00:00")
>>> minutes("9:00")
>>> minutes("24:00")
>>> minutes("10:60")
>>> paid_minutes(["22:00", "01:00", "01:15", "06:00"])
>>> [paid_minutes(["08:00", out]) for out in ("08:00", "14:00", "14:15", "14:45")]
>>> paid_minutes(["08:00"])
>>> paid_minutes([])
"""

import re

BREAK_AFTER = 360
BREAK_LENGTH = 30


def minutes(text):
    if not re.fullmatch(r"[0-9]{2}:[0-9]{2}", text):
        raise ValueError("expected HH:MM")
    if int(text[:2]) > 23:
        raise ValueError("bad hour")
    if int(text[3:]) > 59:
        raise ValueError("bad minute")
    hour, minute = map(int, text.split(":"))
    return hour * 60 + minute


def rounded(minute):
    return (minute + 7) // 15 * 15


def paid_minutes(punches):
    if len(punches) % 2:
        raise ValueError("missing punch")
    times = []
    for punch in punches:
        time = minutes(punch)
        while times and time < times[-1]:
            time += 1440
        times.append(time)
    times = [rounded(time) for time in times]
    worked = sum(out - in_ for in_, out in zip(times[::2], times[1::2]))
    if worked <= BREAK_AFTER:
        return worked
    rested = times[-1] - times[0] - worked
    return max(worked - max(BREAK_LENGTH - rested, 0), BREAK_AFTER)
