"""List a shop's products a few at a time.

`open_shelf(rows)` gives an in-memory database of `(name, price)` rows.

`listing(db, sort="name", direction="asc", limit=20)` gives the first `limit` product
names, ordered by `sort` ("name" or "price") in `direction` ("asc" or "desc"), with
ties in ascending name order. Any other sort or direction, or an integer limit outside
1 to 50 inclusive, raises ValueError.

`sort` and `direction` come straight from the visitor's address bar. They may choose
among the four orders and must have no other effect on the query.

>>> listing(open_shelf([("tea", 4), ("jam", 6)]))
>>> listing(open_shelf([("tea", 4), ("jam", 6)]), "price")
>>> listing(open_shelf([("tea", 4), ("jam", 6), ("oil", 6)]), "price", "desc")
>>> listing(open_shelf([("tea", 4), ("jam", 6)]), "name", "desc", 1)
>>> listing(open_shelf([("tea", 4)]), limit=50)
>>> listing(open_shelf([("tea", 4)]), limit=51)
>>> listing(open_shelf([("tea", 4)]), limit=0)
>>> listing(open_shelf([]), "colour")
>>> listing(open_shelf([]), "name", "up")
"""

import sqlite3

SORTS = ("name", "price")


def open_shelf(rows):
    db = sqlite3.connect(":memory:")
    db.execute("CREATE TABLE products (name TEXT, price INTEGER)")
    db.executemany("INSERT INTO products VALUES (?, ?)", rows)
    return db


def listing(db, sort="name", direction="asc", limit=20):
    if sort not in SORTS:
        raise ValueError("unknown sort")
    if direction not in ("asc", "desc"):
        raise ValueError("unknown direction")
    if not 1 <= limit <= 50:
        raise ValueError("limit out of range")
    query = f"SELECT name FROM products ORDER BY {sort} {direction}, name LIMIT ?"
    return [name for (name,) in db.execute(query, (limit,))]
