"""Reconcile a source table with its warehouse copy.

`agrees(source, copy, tolerance)` compares two amounts. None agrees only with None.
Otherwise they may differ by at most `tolerance` thousandths of the source's magnitude.
A negative tolerance always raises ValueError.

`reconcile(source, copy, tolerance=0)` takes lists of `(key, amount)` rows. It returns a
dict of sorted key lists: "missing" from the copy, "extra" in the copy, "duplicated" in
the copy, and "different" for shared keys whose amounts disagree. Empty lists are left
out. For a duplicated key the copy's last row counts. A key repeated in the source
raises ValueError.

`drift(source, copy)` is the total of all the copy's rows minus that of the source's,
None counting as 0.

>>> reconcile([("a", 10), ("b", 20)], [("b", 21), ("c", 5)])
>>> agrees(1000, 1005, 5), agrees(1000, 994, 5)
>>> drift([("a", 10), ("b", None)], [("a", 10), ("a", 7)])
>>> reconcile([("a", 10)], [("a", 3), ("a", 10)])
>>> reconcile([("a", 100), ("b", 90)], [("a", 90), ("b", 100)], 100)
>>> agrees(None, None, 0), agrees(0, None, 9), agrees(None, 0, 9)
>>> agrees(-200, -201, 5), agrees(0, 1, 999), agrees(7, 7, 0)
>>> reconcile([("b", 1), ("a", None)], []), reconcile([], [])
>>> reconcile([("a", 1), ("a", 1)], [])
>>> agrees(1, 1, -1)
"""

from collections import Counter


def agrees(source, copy, tolerance):
    if tolerance < 0:
        raise ValueError("tolerance must not be negative")
    if source is None:
        return copy is None
    if copy is None:
        return False
    return abs(source - copy) * 1000 <= abs(source) * tolerance


def reconcile(source, copy, tolerance=0):
    expected, actual = dict(source), dict(copy)
    if len(expected) != len(source):
        raise ValueError("source keys must be unique")
    occurrences = Counter(key for key, _ in copy)
    findings = {
        "missing": expected.keys() - actual.keys(),
        "extra": actual.keys() - expected.keys(),
        "duplicated": [key for key, count in occurrences.items() if count > 1],
        "different": [
            key
            for key, amount in expected.items()
            if key in actual and not agrees(amount, actual[key], tolerance)
        ],
    }
    return {kind: sorted(keys) for kind, keys in findings.items() if keys}


def _total(rows):
    return sum(amount or 0 for _, amount in rows)


def drift(source, copy):
    return _total(copy) - _total(source)
