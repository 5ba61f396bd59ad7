"""Reserve restaurant tables. Times are minutes after midnight.

`sitting(party)` lasts 60 minutes for up to 2 guests, 90 for up to 5 and 120 for more.
A party below 1 raises ValueError.

`Floor(tables, opens=1020, closes=1320)` copies a dict of table name to seats.
`find(party, start)` names the table a party would get, or None, and changes nothing.
The sitting must start no earlier than opening and end no later than closing. The table
must seat everyone with at most 3 seats spare, and leave at least 15 minutes between
this sitting and each of its others. The smallest such table wins, ties by name.

`reserve(party, start)` does the same and records the sitting, if there is a table.
`sheet()` lists reservations as `(start, end, table)`, by start and then table name.

>>> f = Floor({"a": 4, "b": 2}); [f.reserve(2, 1080) for _ in range(3)]
>>> f = Floor({"a": 6, "b": 2}); f.reserve(2, 1200); f.reserve(5, 1100); f.sheet()
>>> sitting(1), sitting(2), sitting(3), sitting(5), sitting(6)
>>> sitting(0)
>>> f = Floor({"a": 2}); [f.find(2, t) for t in (1019, 1020, 1260, 1261)], f.sheet()
>>> f = Floor({"a": 6}); [f.find(n, 1100) for n in (2, 3, 6, 7)]
>>> f = Floor({"a": 2}); f.reserve(2, 1100); [
...     f.find(2, t) for t in (1025, 1026, 1174, 1175)]
>>> Floor({"z": 4, "m": 4}, 600, 700).find(3, 610)
>>> f = Floor({"a": 4, "b": 2}); f.reserve(2, 1100); f.reserve(4, 1100); f.sheet()
>>> t = {"a": 2}; f = Floor(t); t.clear(); f.reserve(1, 1100), f.reserve(9, 1100)
"""

RESET_MINUTES = 15
MAX_SPARE = 3


def sitting(party):
    if party < 1:
        raise ValueError("empty party")
    if party <= 2:
        return 60
    if party <= 5:
        return 90
    return 120


class Floor:
    def __init__(self, tables, opens=1020, closes=1320):
        self._tables = dict(tables)
        self._opens = opens
        self._closes = closes
        self._sittings = []

    def find(self, party, start):
        end = start + sitting(party)
        if start < self._opens or end > self._closes:
            return None
        blocked = {
            table
            for begins, ends, table in self._sittings
            if start < ends + RESET_MINUTES and begins < end + RESET_MINUTES
        }
        suitable = [
            (seats, table)
            for table, seats in self._tables.items()
            if party <= seats <= party + MAX_SPARE and table not in blocked
        ]
        return min(suitable)[1] if suitable else None

    def reserve(self, party, start):
        table = self.find(party, start)
        if table is not None:
            self._sittings.append((start, start + sitting(party), table))
        return table

    def sheet(self):
        return sorted(self._sittings, key=lambda row: (row[0], row[2]))
