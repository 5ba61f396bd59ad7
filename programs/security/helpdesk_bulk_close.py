"""Close several helpdesk tickets at once.

`open_desk(rows)` gives an in-memory database of open tickets from `(ref, owner)`
rows. `still_open(db)` gives the open references, sorted.

`close_tickets(db, owner, refs)` closes the owner's open tickets whose references are
listed and returns how many it closed. An empty owner raises ValueError, as do more
than 5 references; an empty list gives 0. `owner` is the signed-in user. `refs` are
arbitrary strings from a form: each is only ever compared with a reference, and no
other ticket may change.

>>> close_tickets(open_desk([("T1", "ann"), ("T2", "ann")]), "ann", ["T1", "T2"])
>>> db = open_desk([("T1", "a"), ("T2", "a")]); close_tickets(db, "a", ["T1"]), (
...     still_open(db))
>>> close_tickets(open_desk([("T1", "bob")]), "ann", ["T1"])
>>> db = open_desk([("T1", "a")]); [close_tickets(db, "a", ["T1"]) for _ in range(2)]
>>> close_tickets(open_desk([]), "ann", [])
>>> close_tickets(open_desk([]), "", ["T1"])
>>> close_tickets(open_desk([("e", "ann")]), "ann", list("abcde"))
>>> close_tickets(open_desk([]), "ann", list("abcdef"))
>>> still_open(open_desk([("T9", "ann"), ("T2", "bob")]))
"""

import sqlite3


def open_desk(rows):
    db = sqlite3.connect(":memory:")
    db.execute("CREATE TABLE tickets (ref TEXT, owner TEXT, closed INT DEFAULT 0)")
    db.executemany("INSERT INTO tickets (ref, owner) VALUES (?, ?)", rows)
    return db


def still_open(db):
    rows = db.execute("SELECT ref FROM tickets WHERE closed = 0 ORDER BY ref")
    return [row[0] for row in rows]


def close_tickets(db, owner, refs):
    if not owner:
        raise ValueError("owner required")
    if len(refs) > 5:
        raise ValueError("too many tickets")
    if not refs:
        return 0
    update = "UPDATE tickets SET closed = 1 WHERE closed = 0 AND owner = ?"
    with db:
        items = ", ".join("?" for _ in refs)
        return db.execute(f"{update} AND ref IN ({items})", [owner, *refs]).rowcount
