"""Filter document titles with a search box that understands stars.

Queries and titles are untrusted. The time for one match must stay within roughly the
product of their lengths.

`matches(query, title)` tells whether the whole title fits the query, comparing both
in lower case. A star stands for any run of characters, even an empty one; every other
character stands for itself.

`search(query, titles, limit=10)` returns the first `limit` matching titles in sorted
order. An empty query, one over 64 characters or a limit below 1 raises ValueError.

>>> search("*report*", ["Q2 Report", "Notes", "Q1 report draft"])
>>> matches("plan*.txt", "Plan B.txt")
>>> search("a*", ["ac", "ab", "aa"], 2)
>>> matches("notes", "Notes"), matches("note", "Notes")
>>> matches("ab*ba", "aba"), matches("ab*ba", "abba"), matches("a*x*b", "ab")
>>> matches("a.c", "abc"), matches("[a]*", "[a]1"), matches("**", "")
>>> search("", ["a"])
>>> search("a" * 64, ["a"], 1)
>>> search("a" * 65, ["a"])
>>> search("a", ["a"], 0)
"""

import re

MAX_QUERY = 64


def matches(query, title):
    parts = [re.escape(part) for part in query.lower().split("*")]
    pattern = parts[0]
    if len(parts) > 1:
        pattern += "".join(f"(?>.*?{part})" for part in parts[1:-1])
        pattern += ".*" + parts[-1]
    return re.fullmatch(pattern, title.lower(), re.DOTALL) is not None


def search(query, titles, limit=10):
    if not query:
        raise ValueError("empty query")
    if len(query) > MAX_QUERY:
        raise ValueError("query too long")
    if limit < 1:
        raise ValueError("limit must be positive")
    return sorted(title for title in titles if matches(query, title))[:limit]
