"""Read and write fixed-width records.

A layout is a list of (name, width, kind) columns; kind "n" is a non-negative number
and any other kind is text.

`unpack(line, layout)` returns a dict. Text loses trailing whitespace only. A number
is trimmed on both sides; it is None if blank and raises ValueError unless it is
digits. A short line reads as if padded with spaces; one longer than the layout raises
ValueError.

`pack(record, layout)` returns the line. Missing or None values become spaces. Text is
cut to its first `width` characters and padded on the right with spaces. Numbers are
padded on the left with zeros; a negative one raises ValueError and one too wide
raises OverflowError.

>>> unpack("Ana  0042", [("name", 5, "t"), ("qty", 4, "n")])
>>> pack({"name": "Bo", "qty": 7}, [("name", 4, "t"), ("qty", 3, "n")])
>>> unpack("12 x  9", [("a", 2, "n"), ("b", 3, "t"), ("c", 2, "n")])
>>> unpack("ab", [("name", 3, "t"), ("qty", 2, "n")])
>>> unpack("abcd", [("name", 3, "t")])
>>> unpack("-1", [("qty", 2, "n")])
>>> pack({"name": "Roberta"}, [("name", 3, "t"), ("qty", 2, "n")])
>>> pack({"a": 0, "b": 99}, [("a", 2, "n"), ("b", 2, "n")])
>>> pack({"qty": 100}, [("qty", 2, "n")])
>>> pack({"qty": -1}, [("qty", 3, "n")])
"""

Layout = list[tuple[str, int, str]]


def _read_number(cell: str) -> int | None:
    digits = cell.strip()
    if not digits:
        return None
    if not digits.isdecimal():
        raise ValueError(f"not a number: {cell!r}")
    return int(digits)


def unpack(line: str, layout: Layout) -> dict:
    if len(line) > sum(width for _, width, _ in layout):
        raise ValueError("line is longer than the layout")
    record = {}
    offset = 0
    for name, width, kind in layout:
        cell = line[offset : offset + width]
        record[name] = _read_number(cell) if kind == "n" else cell.rstrip()
        offset += width
    return record


def _write_cell(value, width: int, kind: str) -> str:
    if value is None:
        return " " * width
    if kind != "n":
        return value[:width].ljust(width)
    if value < 0:
        raise ValueError("negative number")
    if len(str(value)) > width:
        raise OverflowError("number does not fit")
    return str(value).zfill(width)


def pack(record: dict, layout: Layout) -> str:
    cells = [_write_cell(record.get(name), width, kind) for name, width, kind in layout]
    return "".join(cells)
