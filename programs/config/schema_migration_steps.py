"""Plan and record database migrations.

`Migrator(versions, irreversible=())` takes migration numbers in any order, with none
applied. Duplicates or numbers below 1 raise ValueError. `current()` is the highest
applied number, or 0.

`plan(target=None)` lists the steps to reach the target without changing anything:
("up", n) ascending for unapplied numbers up to and including it, or ("down", n)
descending for applied numbers above it. None means the highest migration, or 0 if there
are none. A target that is neither 0 nor a migration raises LookupError. Going down
through an irreversible migration raises RuntimeError.

`migrate(target=None, limit=None)` carries out that plan, or only its first `limit`
steps, and returns the steps taken. A negative limit raises ValueError.

>>> Migrator([3, 1, 2]).plan()
>>> m = Migrator([1, 2, 5]); m.migrate(2), m.current(), m.plan()
>>> m = Migrator([1, 2, 5]); m.migrate(); m.migrate(1), m.current()
>>> m = Migrator([1, 2]); m.migrate(None, 0), m.migrate(None, 1), m.current()
>>> m = Migrator([1, 2]); m.migrate(); m.plan(2), m.migrate(0), m.current()
>>> m = Migrator([1, 2], [1]); m.migrate(); m.plan(1), m.current()
>>> m = Migrator([1, 2], [1]); m.migrate(); m.plan(0)
>>> Migrator([]).plan()
>>> Migrator([1, 3]).plan(2)
>>> Migrator([1, 1])
>>> Migrator([0, 1])
>>> Migrator([1]).migrate(1, -1)
"""


class Migrator:
    def __init__(self, versions, irreversible=()):
        if len(set(versions)) != len(versions):
            raise ValueError("duplicate migration")
        if any(version < 1 for version in versions):
            raise ValueError("migrations are numbered from 1")
        self.versions = sorted(versions)
        self.irreversible = set(irreversible)
        self.applied = []

    def current(self):
        return self.applied[-1] if self.applied else 0

    def plan(self, target=None):
        if target is None:
            target = max(self.versions, default=0)
        if target != 0 and target not in self.versions:
            raise LookupError(f"no migration {target}")
        if target >= self.current():
            return [("up", n) for n in self.versions if self.current() < n <= target]
        undone = [n for n in reversed(self.applied) if n > target]
        if self.irreversible.intersection(undone):
            raise RuntimeError("cannot undo an irreversible migration")
        return [("down", n) for n in undone]

    def migrate(self, target=None, limit=None):
        if limit is not None and limit < 0:
            raise ValueError("negative limit")
        steps = self.plan(target)[:limit]
        for direction, version in steps:
            if direction == "up":
                self.applied.append(version)
            else:
                self.applied.remove(version)
        return steps
