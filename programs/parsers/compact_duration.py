r"""Convert between seconds and durations such as "1h30m".

The units are d (24 hours), h, m and s. `parse_duration(text, limit=None)` returns
seconds, ignoring case and surrounding whitespace. Bare digits are seconds. Otherwise
the text is one or more counts, each directly followed by a unit, with units in
strictly decreasing size; counts may be any size. Anything else, including empty text,
raises ValueError. The result is capped at `limit` when one is given.

`format_duration(seconds, parts=2)` breaks the time into units, largest first, and
writes only the first `parts` non-zero ones, without rounding or separators. Zero is
"0s". Negative seconds, or `parts` below 1, raise ValueError, even for zero.

>>> parse_duration("1h30m")
>>> format_duration(93784)
>>> parse_duration(" 2D45s ")
>>> parse_duration("90"), parse_duration("90", 60), parse_duration("75m", 0)
>>> parse_duration("5m1h")
>>> parse_duration("5m5m")
>>> parse_duration("1h30")
>>> parse_duration("")
>>> format_duration(0), format_duration(59), format_duration(60), format_duration(1)
>>> format_duration(3605), format_duration(93784, 4), format_duration(119, 1)
>>> format_duration(-1)
>>> format_duration(0, 0)
"""

import re

UNITS = (("d", 86400), ("h", 3600), ("m", 60), ("s", 1))


def parse_duration(text: str, limit: int | None = None) -> int:
    text = text.strip().lower()
    if text.isdecimal():
        text += "s"
    if not re.fullmatch(r"(\d+[dhms])+", text):
        raise ValueError(f"not a duration: {text!r}")
    sizes = dict(UNITS)
    total = 0
    previous = None
    for count, unit in re.findall(r"(\d+)([dhms])", text):
        size = sizes[unit]
        if previous is not None and size >= previous:
            raise ValueError("units out of order")
        total += int(count) * size
        previous = size
    return total if limit is None else min(total, limit)


def format_duration(seconds: int, parts: int = 2) -> str:
    if seconds < 0:
        raise ValueError("negative duration")
    if parts < 1:
        raise ValueError("parts must be positive")
    if seconds == 0:
        return "0s"
    pieces = []
    for unit, size in UNITS:
        count, seconds = divmod(seconds, size)
        if count:
            pieces.append(f"{count}{unit}")
    return "".join(pieces[:parts])
