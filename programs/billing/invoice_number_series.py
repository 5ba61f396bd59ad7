"""Issue and audit invoice numbers such as "INV-2024-0007".

`render(series, year, sequence)` pads the sequence with zeros to four digits. It
raises ValueError unless the series is 2 to 4 ASCII capitals, the year is 2000 to
2099 and the sequence is 1 to 9999, all inclusive.

`sequences(issued, series, year)` gives the ascending sequences, repeats included, of
the strings in `issued` that start with that series and year, each followed by a
dash, and have only ASCII digits (at least one) after that. Others are ignored.

`next_number(issued, series, year)` renders the one after the highest, or sequence 1
if there is none; gaps are never refilled.

`audit(issued, series, year)` gives `missing`, the unused sequences from 1 to the
highest, and `repeated`, those used more than once. Both ascend, without repeats.

>>> render("INV", 2024, 7)
>>> next_number(["INV-2024-0009", "INV-2024-0002", "CN-2024-0030"], "INV", 2024)
>>> audit(["CN-2024-0004", "CN-2024-0002", "CN-2024-0004"], "CN", 2024)
>>> render("CN", 2000, 1), render("RCPT", 2099, 9999)
>>> render("X", 2024, 1)
>>> render("ABCDE", 2024, 1)
>>> render("INV", 1999, 1)
>>> render("INV", 2100, 1)
>>> render("INV", 2024, 0)
>>> next_number(["INV-2024-9999"], "INV", 2024)
>>> next_number(["INV-2023-0041"], "INV", 2024), audit([], "INV", 2024)
>>> sequences(["CN-2024-12", "CN-2024-", "CN-2024-3b", "CN-2024-0005"], "CN", 2024)
"""

import re
from collections import Counter


def render(series: str, year: int, sequence: int) -> str:
    if not re.fullmatch(r"[A-Z]{2,4}", series):
        raise ValueError("bad series")
    if not 2000 <= year <= 2099:
        raise ValueError("bad year")
    if not 1 <= sequence <= 9999:
        raise ValueError("sequence out of range")
    return f"{series}-{year}-{sequence:04d}"


def sequences(issued: list[str], series: str, year: int) -> list[int]:
    prefix = f"{series}-{year}-"
    found = []
    for number in issued:
        tail = number[len(prefix) :]
        if number.startswith(prefix) and re.fullmatch(r"[0-9]+", tail):
            found.append(int(tail))
    return sorted(found)


def next_number(issued: list[str], series: str, year: int) -> str:
    used = sequences(issued, series, year)
    return render(series, year, used[-1] + 1 if used else 1)


def audit(issued: list[str], series: str, year: int) -> dict[str, list[int]]:
    counts = Counter(sequences(issued, series, year))
    highest = max(counts, default=0)
    return {
        "missing": [n for n in range(1, highest) if n not in counts],
        "repeated": [n for n, count in counts.items() if count > 1],
    }
