"""Filter support tickets by a view that a user has saved.

A rule is `(field, sign, wanted)`, three untrusted strings, and can do nothing but
compare a ticket's field with the text `wanted`.

`matcher(field, sign, wanted)` gives a function that tells whether a ticket, a dict of
strings, meets the rule. The field is `status`, `owner` or `topic`, the sign is `==` or
`!=` and `wanted` has at most 60 characters; otherwise ValueError is raised. A field
that a ticket lacks counts as empty text.

`view(tickets, rules)` lists, in order, the tickets that meet every rule. More than 5
rules raise ValueError. `counts(tickets, views)` maps each name in a dict of rule lists
to the number of tickets in that view.

>>> view([{"status": "open"}, {"status": "done"}], [("status", "==", "open")])
>>> view([{"owner": "ann"}, {"owner": "bo"}], [("owner", "!=", "ann")])
>>> matcher("topic", "==", "billing")({"topic": "billing"})
>>> matcher("owner", "==", "")({})
>>> matcher("colour", "==", "red")({})
>>> matcher("owner", "<", "m")({})
>>> matcher("topic", "!=", "x" * 60)({})
>>> matcher("topic", "!=", "x" * 61)({})
>>> view([{"owner": "bo"}], [("owner", "==", "bo"), ("topic", "==", "tax")])
>>> view([{}], [("owner", "==", "")] * 5)
>>> view([{}], [("owner", "==", "")] * 6)
>>> counts([{"owner": "bo"}, {}], {"all": [], "mine": [("owner", "==", "bo")]})
"""

FIELDS = ("status", "owner", "topic")


def matcher(field, sign, wanted):
    if field not in FIELDS:
        raise ValueError("unknown field")
    if sign not in ("==", "!="):
        raise ValueError("unknown sign")
    if len(wanted) > 60:
        raise ValueError("text too long")
    return lambda ticket: (ticket.get(field, "") == wanted) == (sign == "==")


def view(tickets, rules):
    if len(rules) > 5:
        raise ValueError("too many rules")
    tests = [matcher(*rule) for rule in rules]
    return [ticket for ticket in tickets if all(test(ticket) for test in tests)]


def counts(tickets, views):
    return {name: len(view(tickets, rules)) for name, rules in views.items()}
