"""Search issues with queries such as `crash -label:wontfix "dark mode"`.

`parse_query(query)` lower-cases the query, splits it with shell quoting and returns
one (field, value, negated) tuple per term, in order, dropping repeats. One leading
"-" negates a term. The field is the part before the first ":", or "title" when there
is no colon. Unbalanced quotes, more than 5 terms (repeats included), an empty value,
or a field other than title, label and author raise ValueError.

`search(issues, query)` returns, in input order, the `id` of each issue satisfying
every term; an empty query matches all. Case is ignored. A title value matches as a
substring of `title`; a label must equal one of the optional `labels`; an author must
equal the optional `author`.

>>> parse_query('Crash -label:wontfix "dark mode"')
>>> search([{"id": 1, "title": "App Crash"}, {"id": 2, "title": "Typo"}], "crash")
>>> search([{"id": 1, "labels": ["UI"]}, {"id": 2, "labels": ["uix"]}], "label:ui")
>>> search([{"id": 1, "author": "Al"}, {"id": 2}, {"id": 3, "author": "alf"}],
...        "-author:al")
>>> search([{"id": 1, "title": "a b"}, {"id": 2, "title": "a"}], "a b")
>>> search([{"id": 4}], ""), search([{"id": 4}], "label:x")
>>> parse_query("a a -a label:x:y --b")
>>> parse_query("a a a a a a")
>>> parse_query("label:")
>>> parse_query("a -")
>>> parse_query("state:open")
>>> parse_query('"open')
"""

import shlex

FIELDS = ("title", "label", "author")
MAX_TERMS = 5


def _parse_term(token):
    negated = token.startswith("-")
    body = token[1:] if negated else token
    field, colon, value = body.partition(":")
    if not body:
        raise ValueError("empty term")
    if not colon:
        return "title", body, negated
    if field not in FIELDS:
        raise ValueError(f"unknown field {field}")
    if not value:
        raise ValueError(f"{field} needs a value")
    return field, value, negated


def parse_query(query):
    tokens = shlex.split(query.lower())
    if len(tokens) > MAX_TERMS:
        raise ValueError("too many terms")
    return list(dict.fromkeys(_parse_term(token) for token in tokens))


def _matches(issue, field, value):
    if field == "label":
        return value in [label.lower() for label in issue.get("labels", [])]
    if field == "author":
        return value == issue.get("author", "").lower()
    return value in issue["title"].lower()


def search(issues, query):
    terms = parse_query(query)
    return [
        issue["id"]
        for issue in issues
        if all(_matches(issue, field, value) != neg for field, value, neg in terms)
    ]
