"""Export invoices from a billing service that many companies share.

`invoices` maps a number to a dict of `company` and `cents`. `export(session, request,
invoices)` gives `rows`, a `(number, cents)` pair for each distinct number in
`request["numbers"]` in ascending order, and their `total`. No numbers, or more than 4
before removing repeats, raises ValueError. `visible(company, number, invoices)` tells
whether the invoice exists and is that company's.

The session is trusted and names the user's `company`; a None session raises
PermissionError first. Everything in the request is the client's. If any invoice is
unknown or another company's, LookupError is raised and nothing is exported.

>>> export({"company": "a"}, {"numbers": [1]}, {1: {"company": "a", "cents": 50}})
>>> export({"company": "a"}, {"numbers": [2, 1, 2, 1]},
...     {1: {"company": "a", "cents": 50}, 2: {"company": "a", "cents": 7}})
>>> visible("a", 1, {1: {"company": "a", "cents": 50}})
>>> visible("b", 1, {1: {"company": "a", "cents": 50}})
>>> export({"company": "a"}, {"numbers": [9]}, {})
>>> export({"company": "a"}, {"numbers": []}, {})
>>> export({"company": "a"}, {"numbers": [1, 2, 3, 4, 5]}, {})
>>> export(None, {"numbers": [1]}, {})
"""

MAX_BATCH = 4


def visible(company, number, invoices):
    invoice = invoices.get(number)
    return invoice is not None and invoice["company"] == company


def export(session, request, invoices):
    if session is None:
        raise PermissionError("sign in first")
    if not request.get("numbers"):
        raise ValueError("nothing to export")
    if len(request["numbers"]) > MAX_BATCH:
        raise ValueError("too many invoices")
    company = session["company"]
    numbers = sorted(set(request["numbers"]))
    if not all(visible(company, number, invoices) for number in numbers):
        raise LookupError("no such invoice")
    rows = [(number, invoices[number]["cents"]) for number in numbers]
    return {"rows": rows, "total": sum(cents for _, cents in rows)}
