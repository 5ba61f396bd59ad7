"""Hand a map page its starting data in an inline script.

Place labels are untrusted, and must reach the page's script as data and nothing else.

`pin(label, x, y)` gives a dict with the stripped `label` and `at`, the list `[x, y]`.
A blank label, one over 80 characters once stripped, or a coordinate outside 0 to 1000
inclusive raises ValueError.

`bootstrap(places)` gives `<script>window.pins = JSON;</script>`, where JSON, in the
default layout of `json.dumps`, is the list of pins for the `(label, x, y)` triples in
order. Characters may be written as JSON escapes. More than 200 places raise
ValueError.

>>> pin("Cafe", 10, 20)
>>> bootstrap([("Cafe", 10, 20)])
>>> bootstrap([(" Pier ", 0, 1000), ("Park", 1000, 0)])
>>> bootstrap([])
>>> pin(" ", 1, 1)
>>> len(pin("x" * 80, 1, 1)["label"])
>>> pin("x" * 81, 1, 1)
>>> pin("Cafe", -1, 5)
>>> pin("Cafe", 5, 1001)
>>> len(bootstrap([("A", 1, 1)] * 200))
>>> bootstrap([("A", 1, 1)] * 201)
"""

import json


def pin(label, x, y):
    label = label.strip()
    if not label:
        raise ValueError("empty label")
    if len(label) > 80:
        raise ValueError("label too long")
    if not (0 <= x <= 1000 and 0 <= y <= 1000):
        raise ValueError("off the map")
    return {"label": label, "at": [x, y]}


def bootstrap(places):
    if len(places) > 200:
        raise ValueError("too many places")
    pins = [pin(*place) for place in places]
    data = json.dumps(pins).replace("<", "\\u003c")
    return f"<script>window.pins = {data};</script>"
