"""Decide whether a policy document may be published.

A review is `(user, verdict, revision)`; reviews are listed oldest first.
`standing(reviews, author, revision)` returns the sorted approvers and sorted objectors.
Only each user's last "approve" or "object" counts; other verdicts and the author's
reviews are ignored. An approval counts only if it is of exactly this revision, while
an objection stands whatever its revision.

`gate(doc, reviews, owners, quorum=2)` takes a document with `author`, `revision` and
`sections`, and a dict of section to its owners. It returns `(status, names)` for the
first that applies: "draft" with an empty list if the document has a true `draft`;
"objected" with the objectors; "unowned" with the sections, in document order, that have
owners but no approval from any of them; "short" with the approvers if they are fewer
than `quorum`; otherwise "ready" with the approvers.

>>> standing([("c", "approve", 2), ("b", "approve", 2), ("d", "object", 1)], "a", 2)
>>> gate({"author": "a", "revision": 1, "sections": ["pay"]},
...     [("b", "approve", 1), ("c", "approve", 1)], {"pay": ["c", "x"]})
>>> gate({"author": "a", "revision": 1, "sections": []}, [("b", "approve", 1)], {})
>>> standing([("b", "object", 1), ("b", "approve", 2), ("b", "comment", 2)], "a", 2)
>>> standing([("a", "approve", 2), ("b", "approve", 1), ("c", "approve", 3)], "a", 2)
>>> standing([("b", "object", 1), ("b", "approve", 1)], "a", 2), standing([], "a", 1)
>>> gate({"author": "a", "revision": 1, "sections": [], "draft": True}, [], {})
>>> gate({"author": "a", "revision": 2, "sections": ["x"]},
...     [("b", "object", 1)], {"x": ["c"]})
>>> gate({"author": "a", "revision": 1, "sections": ["z", "y", "x", "w"]},
...     [], {"x": ["c"], "y": [], "z": ["d"]})
>>> gate({"author": "a", "revision": 1, "sections": []}, [("b", "approve", 1)], {}, 1)
"""


def standing(reviews, author, revision):
    latest = {}
    for user, verdict, reviewed in reviews:
        if user != author and verdict in ("approve", "object"):
            latest[user] = (verdict, reviewed)
    approvers, objectors = [], []
    for user, (verdict, reviewed) in sorted(latest.items()):
        if verdict == "object":
            objectors.append(user)
        elif reviewed == revision:
            approvers.append(user)
    return approvers, objectors


def _uncovered(sections, owners, approvers):
    return [
        section
        for section in sections
        if owners.get(section) and not any(u in approvers for u in owners[section])
    ]


def gate(doc, reviews, owners, quorum=2):
    approvers, objectors = standing(reviews, doc["author"], doc["revision"])
    missing = _uncovered(doc["sections"], owners, approvers)
    if doc.get("draft"):
        return "draft", []
    if objectors:
        return "objected", objectors
    if missing:
        return "unowned", missing
    if len(approvers) < quorum:
        return "short", approvers
    return "ready", approvers
