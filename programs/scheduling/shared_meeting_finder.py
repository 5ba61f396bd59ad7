"""Find meeting times. Times are minutes, and a span `(start, end)` excludes its end.

`busy_blocks(calendars, buffer=0)` takes one list of spans per person, widens each span
by `buffer` on both sides, and merges those that overlap or touch into an ascending
list of spans. A span that doesn't end after it starts raises ValueError. The calendars
are left unchanged.

`suggest(calendars, length, day=(540, 1020), buffer=0, limit=3)` lists the earliest
`limit` start times, ascending, at which a meeting of `length` lies wholly within `day`
and overlaps no busy block; touching one is fine. Starts are multiples of 15, and
suggestions may overlap each other. A length below 1, a negative buffer or a limit
below 1 raises ValueError.

>>> suggest([[(540, 600)], [(630, 700)]], 30)
>>> busy_blocks([[(60, 90), (10, 20)], [(80, 120)]])
>>> suggest([[(540, 600)]], 45, buffer=10, limit=2)
>>> busy_blocks([[(10, 50), (20, 30)], [(50, 60), (61, 70)]])
>>> busy_blocks([[(10, 20), (30, 40)]], 5), busy_blocks([])
>>> busy_blocks([[(10, 10)]])
>>> suggest([], 30, (541, 600)), suggest([], 1, limit=1)
>>> suggest([[(540, 990)]], 30), suggest([[(540, 990)]], 31)
>>> suggest([], 0)
>>> suggest([], 30, buffer=-1)
>>> suggest([], 30, limit=0)
>>> c = [[(30, 40), (10, 35)]]; busy_blocks(c, 1), c
"""

GRID = 15


def busy_blocks(calendars, buffer=0):
    blocks = []
    for start, end in sorted(span for spans in calendars for span in spans):
        if end <= start:
            raise ValueError("empty span")
        start, end = start - buffer, end + buffer
        if blocks and start <= blocks[-1][1]:
            blocks[-1] = (blocks[-1][0], max(blocks[-1][1], end))
        else:
            blocks.append((start, end))
    return blocks


def suggest(calendars, length, day=(540, 1020), buffer=0, limit=3):
    if length < 1:
        raise ValueError("length must be positive")
    if buffer < 0:
        raise ValueError("negative buffer")
    if limit < 1:
        raise ValueError("limit must be positive")
    blocks = busy_blocks(calendars, buffer)
    opens, closes = day
    start = (opens + GRID - 1) // GRID * GRID
    found = []
    while start + length <= closes and len(found) < limit:
        if all(start + length <= low or start >= high for low, high in blocks):
            found.append(start)
        start += GRID
    return found
