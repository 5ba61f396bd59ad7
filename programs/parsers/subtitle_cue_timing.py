"""Parse and shift subtitle timings.

`to_millis(stamp)` reads "MM:SS.mmm" or "H:MM:SS.mmm" as milliseconds. Hours have one
or more digits, minutes and seconds exactly two and at most 59, and the fraction
exactly three. Anything else raises ValueError.

`parse_cue(line)` reads "start --> end", with optional whitespace around the stamps, as
a (start, end) pair of milliseconds. A missing arrow, or an end not after the start,
raises ValueError.

`shift(lines, offset)` parses each line, adds `offset` milliseconds to both times and
returns the pairs sorted by start, then end. A cue that now ends at or before 0 is
dropped, and a negative start becomes 0 before sorting.

>>> to_millis("01:02.500")
>>> parse_cue("00:01.000 --> 00:03.250")
>>> shift(["00:05.000 --> 00:06.000", "00:01.000 --> 00:02.000"], 300)
>>> to_millis("2:59:59.999")
>>> to_millis("60:00.000")
>>> to_millis("00:60.000")
>>> to_millis("00:01.5")
>>> parse_cue("00:01.000 00:02.000")
>>> parse_cue("00:01.000-->00:01.000")
>>> shift(["00:00.000 --> 00:02.000", "00:01.000 --> 00:02.001"], -2000)
>>> shift([], 10)
"""

import re

STAMP = re.compile(r"(?:(\d+):)?(\d\d):(\d\d)\.(\d{3})")


def to_millis(stamp: str) -> int:
    match = STAMP.fullmatch(stamp)
    if not match:
        raise ValueError(f"bad timestamp {stamp!r}")
    hours, minutes, seconds, millis = (int(part or 0) for part in match.groups())
    if minutes > 59:
        raise ValueError("minutes out of range")
    if seconds > 59:
        raise ValueError("seconds out of range")
    return (hours * 3600 + minutes * 60 + seconds) * 1000 + millis


def parse_cue(line: str) -> tuple[int, int]:
    left, _, right = line.partition("-->")
    start = to_millis(left.strip())
    end = to_millis(right.strip())
    if end <= start:
        raise ValueError("cue must end after it starts")
    return start, end


def shift(lines: list[str], offset: int) -> list[tuple[int, int]]:
    cues = []
    for line in lines:
        start, end = parse_cue(line)
        if end + offset > 0:
            cues.append((max(start + offset, 0), end + offset))
    return sorted(cues)
