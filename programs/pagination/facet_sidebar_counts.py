"""Filter a result list by facets and count the alternatives.

`selected` maps a field to its ticked values. `narrow(rows, selected)` returns, in
order, the rows whose value is among the ticked ones for every field; a field with
nothing ticked doesn't filter.

`facet(rows, selected, field, top=2, min_count=1)` counts the field's values over the
rows passing the other fields' selections, skipping missing and None values. It returns
(value, count) pairs, highest count first and ties by value: the first `top` values
counted at least `min_count` times, followed by the field's remaining ticked values in
ascending order with their counts, even 0. A negative `top` or a `min_count` below 1
raises ValueError, and an empty field name raises KeyError before those. The arguments
are left unchanged.

>>> facet([{"c": "red"}, {"c": "blue"}, {"c": "red"}], {}, "c")
>>> narrow([{"c": "r", "s": 1}, {"c": "b", "s": 1}, {"s": 2}], {"c": ["r"], "s": [1]})
>>> facet([{"c": "r", "s": 1}, {"c": "b", "s": 1}, {"c": "g", "s": 2}],
...       {"c": ["r"], "s": [1]}, "c")
>>> facet([{"n": 3}, {"n": 0}, {"n": 2}, {"n": None}, {}], {}, "n")
>>> facet([{"n": 1}, {"n": 2}, {"n": 2}], {}, "n", 5, 2)
>>> facet([{"n": 1}, {"n": 2}], {"n": [9, 2]}, "n", 0)
>>> ticks = {"n": [1]}; facet([{"n": 1}], ticks, "n"), ticks
>>> narrow([{"n": 1}, {}], {"n": []})
>>> facet([], {}, "n", -1)
>>> facet([], {}, "n", 1, 0)
>>> facet([], {}, "")
"""

from collections import Counter


def narrow(rows, selected):
    active = {field: values for field, values in selected.items() if values}
    return [
        row
        for row in rows
        if all(row.get(field) in values for field, values in active.items())
    ]


def facet(rows, selected, field, top=2, min_count=1):
    if not field:
        raise KeyError("missing field name")
    if top < 0:
        raise ValueError("negative top")
    if min_count < 1:
        raise ValueError("min_count must be positive")
    others = dict(selected)
    ticked = others.pop(field, [])
    counts = Counter(
        row[field] for row in narrow(rows, others) if row.get(field) is not None
    )
    frequent = [value for value in counts if counts[value] >= min_count]
    frequent.sort(key=lambda value: (-counts[value], value))
    shown = frequent[:top]
    for value in sorted(ticked):
        if value not in shown:
            shown.append(value)
    return [(value, counts[value]) for value in shown]
