"""Import stock counts from a supplier's sheet and log what was skipped.

Rows are `(sku, count)` pairs of untrusted strings. Operators read the log line by line,
so each message must stay a single line.

`read_count(text)` gives the value of 1 to 6 ASCII digits and otherwise raises
ValueError. `import_rows(rows, known, log)` gives a dict of SKU to count, a later row
winning. A row whose SKU is not in `known` is skipped with `row N: unknown sku 'SKU'`;
otherwise one with a bad count is skipped with `row N: bad count 'TEXT'`. Rows count
from 1, and the quoted part is the first 20 characters as a Python string. More than 500
rows raise ValueError.

>>> import_rows([("A1", "5"), ("B2", "0")], ["A1", "B2"], [])
>>> g = []; import_rows([("A1", "5"), ("Z9", "2")], ["A1"], g), g
>>> g = []; import_rows([("A1", "five")], ["A1"], g), g
>>> read_count("999999")
>>> read_count("1000000")
>>> g = []; import_rows([("z" * 21, "1"), ("A1", "y" * 21)], ["A1"], g); g
>>> import_rows([("A1", "1"), ("A1", "2")] * 250, ["A1"], [])
>>> import_rows([("A1", "1")] * 501, ["A1"], [])
"""

MAX_ROWS = 500


def read_count(text):
    if len(text) > 6 or not (text.isascii() and text.isdigit()):
        raise ValueError(f"bad count {text[:20]!r}")
    return int(text)


def import_rows(rows, known, log):
    if len(rows) > MAX_ROWS:
        raise ValueError("too many rows")
    counts = {}
    for number, (sku, text) in enumerate(rows, 1):
        if sku not in known:
            log.append(f"row {number}: unknown sku {sku[:20]!r}")
            continue
        try:
            counts[sku] = read_count(text)
        except ValueError as error:
            log.append(f"row {number}: {error}")
    return counts
