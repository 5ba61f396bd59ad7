"""Merge several sources into one paged timeline.

`sources` maps a name to its post times, newest first. `offsets` maps a name to how many
of its posts were already delivered, 0 if absent.

`next_page(sources, offsets, size, cap=None)` returns (posts, new offsets). It
repeatedly takes the newest undelivered post as (name, time), ties going to the
alphabetically first name, until it has `size` or none is eligible. A source that has
given `cap` posts to this page is no longer eligible. The new offsets cover exactly the
names in `sources`; the arguments are left unchanged. A size or cap below 1, or any
negative offset, raises ValueError.

`unread(sources, offsets, since)` counts undelivered posts strictly newer than `since`,
by source, omitting sources with none.

>>> next_page({"a": [9, 4], "b": [7, 6]}, {}, 3)
>>> next_page({"a": [9, 4], "b": [7, 6]}, {"a": 1, "b": 2}, 3)
>>> unread({"a": [9, 8, 4], "b": [4]}, {"a": 1}, 4)
>>> next_page({"b": [5], "a": [5]}, {}, 1)
>>> next_page({"a": [9, 8, 7], "b": [2]}, {"a": 1}, 4, 1)
>>> at = {"a": 0, "gone": 4}; next_page({"a": [3]}, at, 2), at
>>> next_page({"a": [3], "b": []}, {"a": 5}, 2), unread({"a": [3]}, {}, 2)
>>> next_page({"a": [3]}, {}, 0)
>>> next_page({"a": [3]}, {}, 1, 0)
>>> next_page({"a": [3]}, {"a": -1}, 1)
"""

from collections import Counter


def next_page(sources, offsets, size, cap=None):
    if size < 1:
        raise ValueError("size must be positive")
    if cap is not None and cap < 1:
        raise ValueError("cap must be positive")
    if any(offset < 0 for offset in offsets.values()):
        raise ValueError("negative offset")
    cursor = {name: offsets.get(name, 0) for name in sources}
    taken = Counter()
    posts = []
    while len(posts) < size:
        heads = [
            (name, times[cursor[name]])
            for name, times in sources.items()
            if cursor[name] < len(times) and (cap is None or taken[name] < cap)
        ]
        if not heads:
            break
        name, time = min(heads, key=lambda head: (-head[1], head[0]))
        posts.append((name, time))
        cursor[name] += 1
        taken[name] += 1
    return posts, cursor


def unread(sources, offsets, since):
    counts = {}
    for name, times in sources.items():
        fresh = [time for time in times[offsets.get(name, 0) :] if time > since]
        if fresh:
            counts[name] = len(fresh)
    return counts
