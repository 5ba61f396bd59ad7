"""Sell numbered theatre seats.

`open_hall(count)` gives an in-memory database of free seats numbered from 1 to
`count`, in which every statement commits on its own. `claim(db, seat, buyer)` gives a
free seat to the buyer and returns True; it returns False if the seat is taken or does
not exist. An empty buyer, one over 30 characters, or a seat below 1 raises
ValueError. `holder(db, seat)` gives the buyer, or None.

Seats and buyers come from the web shop, whose workers run statements against the same
database at the same time. Only one claim on a seat may ever succeed, and a sold seat
never changes hands.

>>> db = open_hall(3); claim(db, 2, "ann"), holder(db, 2)
>>> db = open_hall(3); claim(db, 2, "ann"), claim(db, 2, "bob"), holder(db, 2)
>>> db = open_hall(3); claim(db, 1, "ann"), claim(db, 3, "ann"), holder(db, 2)
>>> db = open_hall(3); claim(db, 1, "ann"), claim(db, 1, "ann")
>>> claim(open_hall(3), 4, "ann")
>>> claim(open_hall(3), 0, "ann")
>>> claim(open_hall(3), 1, "")
>>> claim(open_hall(3), 1, "x" * 30)
>>> claim(open_hall(3), 1, "x" * 31)
>>> holder(open_hall(0), 1)
"""

import sqlite3


def open_hall(count):
    db = sqlite3.connect(":memory:", isolation_level=None)
    db.execute("CREATE TABLE seats (number INTEGER PRIMARY KEY, buyer TEXT)")
    for number in range(1, count + 1):
        db.execute("INSERT INTO seats VALUES (?, NULL)", (number,))
    return db


def holder(db, seat):
    row = db.execute("SELECT buyer FROM seats WHERE number = ?", (seat,)).fetchone()
    return row[0] if row else None


def claim(db, seat, buyer):
    if not buyer:
        raise ValueError("buyer required")
    if len(buyer) > 30:
        raise ValueError("name too long")
    if seat < 1:
        raise ValueError("seats are numbered from 1")
    update = "UPDATE seats SET buyer = ? WHERE number = ? AND buyer IS NULL"
    return db.execute(update, (buyer, seat)).rowcount == 1
