"""Apply a sort parameter such as "-score,name" to API results.

`parse_sort(text, allowed)` returns (field, descending) pairs from the trimmed,
comma-separated, non-empty terms; one leading "-" means descending. In this order, more
than 3 terms raise ValueError, a field that is neither allowed nor "id" raises KeyError,
and a repeated field raises ValueError. Ascending "id" is appended unless "id" is
already used.

`sorted_ids(rows, text, allowed)` returns the rows' ids ordered by those fields, the
first being the most significant. Strings compare ignoring case. Rows whose value is
missing or None come last for that field, in either direction. `rows` is left unchanged.

>>> parse_sort("-score, name", ["name", "score"])
>>> sorted_ids([{"id": 1, "n": 5}, {"id": 3, "n": 9}, {"id": 2, "n": 9}], "-n", ["n"])
>>> sorted_ids([{"id": 1, "s": "Bo"}, {"id": 2, "s": "al"}], "s", ["s"])
>>> sorted_ids([{"id": 2}, {"id": 1, "n": None}, {"id": 3, "n": 0}], "-n", ["n"])
>>> sorted_ids([{"id": 1, "a": 2, "b": 1}, {"id": 2, "a": 1, "b": 2},
...             {"id": 3, "a": 1, "b": 1}], "a,b", ["a", "b"])
>>> rows = [{"id": 2}, {"id": 1}]; sorted_ids(rows, "", []), rows
>>> parse_sort("a,,-id,b", ["a", "b"])
>>> parse_sort("a,b,c,id", ["a", "b", "c"])
>>> parse_sort("--a", ["a"])
>>> parse_sort("a,-a", ["a"])
"""

MAX_TERMS = 3


def parse_sort(text: str, allowed: list[str]) -> list[tuple[str, bool]]:
    terms = [term.strip() for term in text.split(",") if term.strip()]
    fields = [term.removeprefix("-") for term in terms]
    if len(terms) > MAX_TERMS:
        raise ValueError("too many sort fields")
    if any(field != "id" and field not in allowed for field in fields):
        raise KeyError("field is not sortable")
    if len(set(fields)) < len(fields):
        raise ValueError("repeated sort field")
    order = [(field, term.startswith("-")) for field, term in zip(fields, terms)]
    if "id" not in fields:
        order.append(("id", False))
    return order


def _sort_by(rows: list[dict], field: str, descending: bool) -> list[dict]:
    def key(row):
        value = row[field]
        return value.lower() if isinstance(value, str) else value

    present = [row for row in rows if row.get(field) is not None]
    absent = [row for row in rows if row.get(field) is None]
    return sorted(present, key=key, reverse=descending) + absent


def sorted_ids(rows: list[dict], text: str, allowed: list[str]) -> list[int]:
    for field, descending in reversed(parse_sort(text, allowed)):
        rows = _sort_by(rows, field, descending)
    return [row["id"] for row in rows]
