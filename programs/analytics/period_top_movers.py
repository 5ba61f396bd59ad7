"""Compare page counts between two reporting periods.

`change(before, after)` gives a label: "flat" for equal counts, "new" from 0, "gone" to
0, and otherwise the signed percentage of `before`, such as "+25%" or "-3%", its size
rounded down. A size above 999 is shown as ">999%". A negative count raises ValueError.

`movers(before, after, limit=2, floor=10)` takes two dicts of counts, a missing page
counting as 0. Pages below `floor` in both periods are ignored. It returns `(risers,
fallers)`, each a list of at most `limit` `(page, after minus before, label)` rows, the
biggest absolute difference first, ties by page. Unchanged pages are in neither. A limit
below 1 raises ValueError.

>>> change(80, 100), change(30, 29), change(5, 5)
>>> movers({"a": 100, "b": 50}, {"a": 70, "b": 60, "c": 40})
>>> movers({"a": 10, "b": 10, "c": 10}, {"a": 11, "b": 30, "c": 15})
>>> change(0, 4), change(4, 0), change(0, 0)
>>> change(100, 1099), change(100, 1100), change(1000, 999)
>>> movers({"a": 9, "b": 10, "c": 50}, {"a": 1, "c": 50, "d": 10})
>>> movers({"b": 5, "a": 6}, {"b": 2, "a": 3}, 1, 0)
>>> movers({}, {})
>>> movers({}, {}, 0)
>>> change(-1, 4)
>>> change(4, -1)
"""

MAX_PERCENT = 999


def change(before: int, after: int) -> str:
    if before < 0 or after < 0:
        raise ValueError("counts cannot be negative")
    if before == after:
        return "flat"
    if before == 0:
        return "new"
    if after == 0:
        return "gone"
    size = abs(after - before) * 100 // before
    if size > MAX_PERCENT:
        return f">{MAX_PERCENT}%"
    sign = "+" if after > before else "-"
    return f"{sign}{size}%"


def movers(before: dict, after: dict, limit: int = 2, floor: int = 10) -> tuple:
    if limit < 1:
        raise ValueError("limit must be positive")
    rows = []
    for page in before | after:
        old, new = before.get(page, 0), after.get(page, 0)
        if max(old, new) >= floor:
            rows.append((page, new - old, change(old, new)))
    rows.sort(key=lambda row: (-abs(row[1]), row[0]))
    risers = [row for row in rows if row[1] > 0]
    fallers = [row for row in rows if row[1] < 0]
    return risers[:limit], fallers[:limit]
