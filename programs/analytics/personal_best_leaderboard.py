"""Rank players by their best score.

`Board(scores=None)` starts from a copy of a dict of scores. `submit(player, score)`
stores the score and returns True if it is the player's first or beats their best, and
otherwise returns False. An empty name or a negative score raises ValueError.

`table()` lists `(rank, player, score)`, highest first, ties by name. Tied players share
a rank and the following ranks are skipped (1, 1, 3). `top(n)` gives the rows whose rank
is at most `n`. `around(player, reach=1)` gives the player's row with up to `reach` rows
on each side. A negative reach raises ValueError; otherwise an unknown player raises
KeyError.

>>> Board({"al": 30, "bo": 50, "cy": 40}).table()
>>> b = Board(); b.submit("al", 5), b.submit("al", 9), b.submit("al", 7), b.table()
>>> Board({"a": 9, "b": 7, "c": 5, "d": 3, "e": 1}).around("c")
>>> Board({"bo": 8, "al": 8, "cy": 2}).table()
>>> b = Board({"a": 9, "b": 7, "c": 7, "d": 1}); b.top(2), b.top(0)
>>> b = Board({"a": 9, "b": 7, "c": 5}); b.around("a"), b.around("c", 0)
>>> s = {"a": 4}; b = Board(s); b.submit("a", 4), b.submit("b", 0), s
>>> Board({"a": 1}).around("z")
>>> Board({"a": 1}).around("a", -1)
>>> Board().submit("", 3)
>>> Board().submit("a", -1)
"""

Row = tuple[int, str, int]


class Board:
    def __init__(self, scores: dict[str, int] | None = None):
        self._best = dict(scores or {})

    def submit(self, player: str, score: int) -> bool:
        if not player:
            raise ValueError("a name is required")
        if score < 0:
            raise ValueError("scores cannot be negative")
        if player in self._best and score <= self._best[player]:
            return False
        self._best[player] = score
        return True

    def table(self) -> list[Row]:
        ordered = sorted(self._best.items(), key=lambda item: (-item[1], item[0]))
        rows: list[Row] = []
        for position, (player, score) in enumerate(ordered, start=1):
            tied = rows and rows[-1][2] == score
            rows.append((rows[-1][0] if tied else position, player, score))
        return rows

    def top(self, n: int) -> list[Row]:
        return [row for row in self.table() if row[0] <= n]

    def around(self, player: str, reach: int = 1) -> list[Row]:
        if reach < 0:
            raise ValueError("reach must not be negative")
        rows = self.table()
        index = {name: i for i, (_, name, _) in enumerate(rows)}[player]
        return rows[max(0, index - reach) : index + reach + 1]
