"""Filter API results with parameters such as {"age__gte": 18}.

A parameter is a field name, optionally followed by "__" and an operator: "eq" (the
default), "ne", "gte" (at least), "lt" (below), "in" (a member of the given list),
"prefix" (starts with, ignoring case) or "null" (whether the value is missing or None
equals the given bool). A missing or None value passes "ne" and fails all the others
except "null".

`conditions(params)` returns the (field, operator, operand) triples in order, skipping
the parameters "page" and "sort". An empty field or unknown operator raises ValueError.

`matching(rows, params, any_of=False)` returns the ids of rows passing all conditions,
or at least one if `any_of`, in input order. With no conditions every row matches.

>>> matching([{"id": 1, "age": 17}, {"id": 2, "age": 18}], {"age__gte": 18})
>>> conditions({"name": "Al", "page": 2, "age__lt": 5, "sort": "x"})
>>> matching([{"id": 1}, {"id": 2}, {"id": 3}], {"id__lt": 3, "id__ne": 1})
>>> matching([{"id": 1}, {"id": 2}, {"id": 3}], {"id": 1, "id__in": [3, 4]}, True)
>>> matching([{"id": 1, "s": "aBc"}, {"id": 2, "s": "cab"}], {"s__prefix": "Ab"})
>>> matching([{"id": 1, "n": 0}, {"id": 2}], {"n__null": True})
>>> matching([{"id": 1, "n": 0}, {"id": 2}], {"n__null": False})
>>> matching([{"id": 1}], {"n__ne": 4}), matching([{"id": 1}], {"n__lt": 4})
>>> matching([{"id": 1}], {"page": 3}, True)
>>> conditions({"age__over": 3})
>>> matching([], {"__eq": 3})
"""

OPERATORS = ("eq", "ne", "gte", "lt", "in", "prefix", "null")


def conditions(params):
    parsed = []
    for name, operand in params.items():
        if name in ("page", "sort"):
            continue
        field, marker, operator = name.partition("__")
        if not marker:
            operator = "eq"
        if not field or operator not in OPERATORS:
            raise ValueError(f"bad filter {name}")
        parsed.append((field, operator, operand))
    return parsed


def _passes(value, operator, operand):
    if operator == "null":
        return (value is None) == operand
    if value is None:
        return operator == "ne"
    if operator == "gte":
        return value >= operand
    if operator == "lt":
        return value < operand
    if operator == "in":
        return value in operand
    if operator == "prefix":
        return value.lower().startswith(operand.lower())
    return value == operand if operator == "eq" else value != operand


def matching(rows, params, any_of=False):
    tests = conditions(params)
    combine = any if any_of and tests else all
    return [
        row["id"]
        for row in rows
        if combine(_passes(row.get(field), op, operand) for field, op, operand in tests)
    ]
