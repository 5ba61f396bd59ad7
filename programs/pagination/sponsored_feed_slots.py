"""Mix pinned and sponsored entries into a paged feed.

`arrange(posts, pinned, ads, every=3)` returns a new list. The first 2 entries of
`pinned` that are among the unique `posts` lead, in pinned order and ignoring repeats.
The other posts follow in their order. After each `every` of those unpinned posts comes
the next unused ad, while ads last, but never after the final post. `every` below 1
raises ValueError. The arguments are left unchanged.

`feed_page(feed, number, size=4)` returns (entries, next page number or None if no
entries follow), with pages numbered from 1. A number or size below 1 raises ValueError.
A page starting beyond the last entry raises IndexError, except that page 1 of an empty
feed is ([], None).

>>> arrange([1, 2, 3, 4, 5], [], ["ad1", "ad2"], 2)
>>> arrange([1, 2, 3, 4, 5], [4], ["ad1"])
>>> feed_page([1, 2, 3, 4, 5], 1), feed_page([1, 2, 3, 4, 5], 2)
>>> arrange([1, 2, 3, 4], [9, 3, 3, 2, 4], [])
>>> arrange([1, 2, 3], [], ["a"]), arrange([], [1], ["a"])
>>> p, a = [1, 2, 3, 4], ["x"]; arrange(p, [2], a, 1), p, a
>>> feed_page([1, 2], 2, 1), feed_page([], 1)
>>> feed_page([1, 2], 2, 2)
>>> feed_page([1, 2], 0)
>>> feed_page([1, 2], 1, 0)
>>> arrange([1], [], [], 0)
"""

from collections import deque

MAX_PINNED = 2


def arrange(posts: list, pinned: list, ads: list, every: int = 3) -> list:
    if every < 1:
        raise ValueError("every must be positive")
    feed = [post for post in dict.fromkeys(pinned) if post in posts][:MAX_PINNED]
    regular = [post for post in posts if post not in feed]
    unused = deque(ads)
    for count, post in enumerate(regular, start=1):
        feed.append(post)
        if unused and count % every == 0 and count < len(regular):
            feed.append(unused.popleft())
    return feed


def feed_page(feed: list, number: int, size: int = 4) -> tuple[list, int | None]:
    if number < 1:
        raise ValueError("pages are numbered from 1")
    if size < 1:
        raise ValueError("size must be positive")
    start = (number - 1) * size
    if number > 1 and start >= len(feed):
        raise IndexError("no such page")
    end = start + size
    return feed[start:end], number + 1 if end < len(feed) else None
