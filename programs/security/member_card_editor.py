"""Let club members edit their directory card.

`Directory(ids)` starts each member with an empty city and motto and 0 points.
`card(member)` gives `[city, motto, points]`, or None for an unknown member.

`edit(member, changes)` stores a dict of new strings and returns whether the member
exists. It raises ValueError, changing nothing, if the dict is empty, has a key other
than "city" or "motto", or has a value longer than 12 characters. `member` comes from
the session, but the keys and values are whatever the browser sent. Values are stored
exactly as given, and nothing else in the database may change.

>>> d = Directory([1]); d.edit(1, {"city": "Oslo"}), d.card(1)
>>> d = Directory([1]); d.edit(1, {"motto": "Onward", "city": "Rome"}), d.card(1)
>>> d = Directory([1, 2]); d.edit(1, {"city": "Oslo"}), d.card(2)
>>> Directory([1]).edit(5, {"city": "Oslo"})
>>> Directory([1]).card(5)
>>> Directory([1]).edit(1, {})
>>> Directory([1]).edit(1, {"points": "9"})
>>> Directory([1]).edit(1, {"motto": "x" * 12})
>>> Directory([1]).edit(1, {"motto": "x" * 13})
"""

import sqlite3

EDITABLE = {"city", "motto"}


class Directory:
    def __init__(self, ids: list[int]):
        self.db = sqlite3.connect(":memory:", isolation_level=None)
        self.db.execute("CREATE TABLE cards (id INT, city, motto, points INT)")
        for member in ids:
            self.db.execute("INSERT INTO cards VALUES (?, '', '', 0)", (member,))

    def card(self, member: int) -> list | None:
        query = "SELECT city, motto, points FROM cards WHERE id = ?"
        row = self.db.execute(query, (member,)).fetchone()
        return list(row) if row else None

    def edit(self, member: int, changes: dict[str, str]) -> bool:
        if not changes:
            raise ValueError("nothing to change")
        if not EDITABLE.issuperset(changes):
            raise ValueError("field cannot be edited")
        if any(len(value) > 12 for value in changes.values()):
            raise ValueError("value too long")
        fields = ", ".join(f"{key} = ?" for key in changes)
        values = [*changes.values(), member]
        cursor = self.db.execute(f"UPDATE cards SET {fields} WHERE id = ?", values)
        return cursor.rowcount > 0
