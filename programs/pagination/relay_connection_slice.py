"""Slice a list of unique ids as a GraphQL connection.

`connection(ids, first=None, after=None, last=None, before=None)` considers the ids
strictly between the `after` and `before` ids, where given, and takes the `first` or the
`last` so many of them; with neither count it takes the first 3. It returns `nodes`,
`has_previous` and `has_next`, the flags saying whether the whole list has ids before
and after the slice. If the bounds cross, the slice is empty and sits just behind
`after`. Giving both counts, or a count outside 0 to 10 inclusive, raises ValueError;
then an unknown bound raises LookupError.

`around(ids, anchor, radius=1)` returns the same shape for the anchor and up to `radius`
ids on each side. A negative radius raises ValueError, then an unknown anchor
LookupError.

>>> connection([1, 2, 3, 4, 5], 2, 1)
>>> connection([1, 2, 3, 4, 5], last=2, before=5)
>>> around([1, 2, 3, 4, 5], 3)
>>> connection([1, 2, 3, 4]), connection([])
>>> connection([0, 1, 2], 10, 0), connection([0, 1, 2], last=5, after=0)
>>> connection([1, 2], 0), connection([1, 2], last=0)
>>> connection([1, 2, 3], after=3, before=1)
>>> around([1, 2, 3], 1, 2), around([1, 2, 3], 3, 0)
>>> connection([1], 1, last=1)
>>> connection([1], 11)
>>> connection([1], last=-1)
>>> connection([1], after=9)
>>> around([1], 1, -1)
"""

DEFAULT_COUNT = 3
MAX_COUNT = 10


def _index(ids, wanted):
    try:
        return ids.index(wanted)
    except ValueError:
        raise LookupError(f"unknown id {wanted}") from None


def _result(ids, start, end):
    return {
        "nodes": ids[start:end],
        "has_previous": start > 0,
        "has_next": end < len(ids),
    }


def connection(ids, first=None, after=None, last=None, before=None):
    if first is not None and last is not None:
        raise ValueError("give first or last, not both")
    if first is not None and not 0 <= first <= MAX_COUNT:
        raise ValueError("first out of range")
    if last is not None and not 0 <= last <= MAX_COUNT:
        raise ValueError("last out of range")
    start = 0 if after is None else _index(ids, after) + 1
    end = len(ids) if before is None else max(start, _index(ids, before))
    if last is not None:
        start = max(start, end - last)
    else:
        end = min(end, start + (DEFAULT_COUNT if first is None else first))
    return _result(ids, start, end)


def around(ids, anchor, radius=1):
    if radius < 0:
        raise ValueError("negative radius")
    middle = _index(ids, anchor)
    return _result(ids, max(middle - radius, 0), middle + radius + 1)
