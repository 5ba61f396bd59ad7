"""Build navigation links for an offset-paginated endpoint.

`offsets(offset, limit, total)` maps relations to offsets. When `offset` is positive,
"first" is 0 and "prev" is one limit back, but not below 0 nor beyond the last page's
offset. When items remain after this page, "next" is one limit on and "last" is the last
page's offset: the greatest multiple of `limit` below `total`, or 0 for no items. A
negative offset or total, or a limit below 1, raises ValueError.

`links(url, total)` reads `offset` (default 0) and `limit` (default 10, lowered to at
most 50) from the query, the last of repeats winning; non-integers raise ValueError. It
maps each relation to the same path with the other non-empty parameters in their order,
followed by `limit` and the new `offset`.

>>> offsets(10, 10, 45)
>>> links("/a?q=x", 25)
>>> links("/a?offset=4&t=1&limit=4&t=2", 8)
>>> offsets(0, 5, 5), offsets(0, 5, 6), offsets(0, 5, 10)
>>> offsets(1, 5, 20), offsets(90, 5, 12)
>>> offsets(3, 1, 0)
>>> links("/a?limit=2&limit=51&e=", 60), links("/a", 10)
>>> links("/a?limit=ten", 5)
>>> offsets(-1, 5, 5)
>>> offsets(0, 0, 5)
>>> offsets(0, 5, -1)
"""

from urllib.parse import parse_qsl, urlencode

DEFAULT_LIMIT = 10
MAX_LIMIT = 50


def offsets(offset: int, limit: int, total: int) -> dict[str, int]:
    if offset < 0:
        raise ValueError("negative offset")
    if limit < 1:
        raise ValueError("limit must be positive")
    if total < 0:
        raise ValueError("negative total")
    last = max(total - 1, 0) // limit * limit
    relations = {}
    if offset > 0:
        relations["first"] = 0
        relations["prev"] = min(max(offset - limit, 0), last)
    if offset + limit < total:
        relations["next"] = offset + limit
        relations["last"] = last
    return relations


def links(url: str, total: int) -> dict[str, str]:
    path, _, query = url.partition("?")
    pairs = parse_qsl(query)
    params = dict(pairs)
    offset = int(params.get("offset", 0))
    limit = min(int(params.get("limit", DEFAULT_LIMIT)), MAX_LIMIT)
    kept = [pair for pair in pairs if pair[0] not in ("offset", "limit")]
    return {
        relation: path + "?" + urlencode([*kept, ("limit", limit), ("offset", start)])
        for relation, start in offsets(offset, limit, total).items()
    }
