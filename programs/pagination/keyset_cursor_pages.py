"""Page through posts with keyset cursors.

A row is a (created, id) pair of non-negative integers. `encode(row)` writes the cursor
"created.id", and `decode(cursor)` reverses that, raising ValueError for anything other
than two runs of digits around one dot.

`page(rows, cursor=None, limit=2)` orders rows newest first, equal times by ascending
id. It returns `ids`, those of the first `limit` rows strictly after the cursor's
position in that order (from the start for None), and `next`, the cursor of the last row
returned, or None if no rows follow it. The cursor's row needn't exist any more. A limit
above 5 is treated as 5, and one below 1 raises ValueError. `rows` is left unchanged.

>>> page([(10, 1), (30, 2), (20, 3)])
>>> page([(10, 1), (30, 2), (20, 3)], "20.3")
>>> encode((17, 4)), decode("17.4")
>>> page([(5, 3), (5, 1), (5, 2)], "5.1", 1)
>>> page([(9, 1), (4, 2), (3, 7)], "6.8")
>>> page([(1, 1), (2, 2), (3, 3), (4, 4), (5, 5), (6, 6)], None, 9)
>>> rows = [(1, 1), (2, 2)]; page(rows), rows, page([])
>>> page([(1, 1)], None, 0)
>>> page([(1, 1)], "")
>>> decode("1.2.3")
>>> decode("-1.2")
"""

MAX_LIMIT = 5

Row = tuple[int, int]


def encode(row: Row) -> str:
    created, row_id = row
    return f"{created}.{row_id}"


def decode(cursor: str) -> Row:
    created, dot, row_id = cursor.partition(".")
    if not dot:
        raise ValueError("cursor has no separator")
    if not created.isdecimal():
        raise ValueError("bad time in cursor")
    if not row_id.isdecimal():
        raise ValueError("bad id in cursor")
    return int(created), int(row_id)


def _position(row: Row) -> Row:
    return -row[0], row[1]


def page(rows: list[Row], cursor: str | None = None, limit: int = 2) -> dict:
    if limit < 1:
        raise ValueError("limit must be positive")
    limit = min(limit, MAX_LIMIT)
    remaining = sorted(rows, key=_position)
    if cursor is not None:
        after = _position(decode(cursor))
        remaining = [row for row in remaining if _position(row) > after]
    shown = remaining[:limit]
    return {
        "ids": [row_id for _, row_id in shown],
        "next": encode(shown[-1]) if len(remaining) > limit else None,
    }
