"""Match bank statement lines to book entries. Both are `(day, cents, reference)`.

`score(line, entry, window=3)` is None if the amounts differ, if the days are more
than `window` apart, or if both have references and these differ. Otherwise it is the
distance in days, plus 10 unless both have a reference. References are compared by
their letters and digits only, ignoring case; one with none counts as absent.

`reconcile(lines, entries, window=3)` takes the lines in order and pairs each with the
still unpaired entry of lowest score, the earliest in the list on a tie. It returns
`pairs` of `(line index, entry index)`, the indexes of `unknown` lines and of
`outstanding` entries, both ascending, and the `difference`: the sum of all lines less
the sum of all entries. The arguments are left unchanged.

>>> reconcile([(5, 100, "A1"), (6, 40, "")], [(6, 70, ""), (4, 100, "a-1")])
>>> score((5, 100, "inv 7"), (3, 100, "INV-7"))
>>> reconcile([(5, 90, "x")], [(5, 90, ""), (8, 90, "X")])
>>> score((5, 100, ""), (8, 100, "k")), score((5, 100, ""), (9, 100, "k"))
>>> score((5, 100, "a"), (5, 101, "a")), score((5, 100, "a"), (5, 100, "b"))
>>> score((5, 100, "--"), (5, 100, "")), score((9, 1, "a"), (4, 1, "a"), 5)
>>> reconcile([(5, 9, ""), (5, 9, ""), (5, 9, "")], [(6, 9, ""), (4, 9, "")])
>>> reconcile([(1, 9, "")], [(3, 9, "")], 1)
>>> e = [(1, 9, "")]; reconcile([(1, 9, "")], e)["pairs"], e
>>> reconcile([], [])
"""


def _normalised(reference):
    return "".join(char for char in reference.lower() if char.isalnum())


def score(line, entry, window=3):
    distance = abs(line[0] - entry[0])
    theirs, ours = _normalised(line[2]), _normalised(entry[2])
    if line[1] != entry[1]:
        return None
    if distance > window:
        return None
    if not theirs or not ours:
        return distance + 10
    return distance if theirs == ours else None


def reconcile(lines, entries, window=3):
    outstanding = list(range(len(entries)))
    pairs, unknown = [], []
    for position, line in enumerate(lines):
        candidates = []
        for index in outstanding:
            points = score(line, entries[index], window)
            if points is not None:
                candidates.append((points, index))
        if not candidates:
            unknown.append(position)
            continue
        _, best = min(candidates)
        outstanding.remove(best)
        pairs.append((position, best))
    difference = sum(row[1] for row in lines) - sum(row[1] for row in entries)
    return {
        "pairs": pairs,
        "unknown": unknown,
        "outstanding": outstanding,
        "difference": difference,
    }
