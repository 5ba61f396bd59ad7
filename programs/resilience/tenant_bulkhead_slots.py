"""Isolate tenants with reserved and shared slots.

`Bulkhead(reserved, shared)` copies a dict of each tenant's own slots. Usage beyond a
tenant's own slots is borrowed from `shared` common ones. `enter(tenant, count=1)` takes
all the slots and returns True, or takes none and returns False if total borrowing would
exceed `shared`. `leave(tenant, count=1)` gives slots back, borrowed ones first, and
returns how many the tenant still holds.

Both raise KeyError for an unknown tenant, and otherwise ValueError for a count below 1;
`leave` also raises ValueError for more than the tenant holds. `borrowers()` lists
`(tenant, borrowed)` for the tenants that borrow, most first, ties by name. `spare()` is
the number of free shared slots.

>>> b = Bulkhead({"a": 2, "b": 1}, 2); b.enter("a", 3), b.spare(), b.borrowers()
>>> b = Bulkhead({"a": 1, "b": 1}, 2); b.enter("a", 3), b.enter("b"), b.enter("b")
>>> b = Bulkhead({"a": 2}, 3); b.enter("a", 4); b.leave("a"), b.spare()
>>> b = Bulkhead({"a": 2}, 1); b.enter("a", 4), b.enter("a", 2), b.borrowers()
>>> b = Bulkhead({"b": 0, "a": 0}, 4); b.enter("b"); b.enter("a"); b.borrowers()
>>> b = Bulkhead({"a": 0, "b": 0}, 4); b.enter("a"); b.enter("b", 2); b.borrowers()
>>> r = {"a": 1}; b = Bulkhead(r, 0); r["a"] = 9; b.enter("a", 2)
>>> b = Bulkhead({"a": 3}, 1); b.enter("a", 2); b.leave("a", 2), b.spare()
>>> Bulkhead({"a": 1}, 1).leave("a")
>>> Bulkhead({"a": 1}, 1).enter("z", 0)
>>> Bulkhead({"a": 1}, 1).enter("a", 0)
>>> Bulkhead({"a": 1}, 1).leave("a", 0)
"""


class Bulkhead:
    def __init__(self, reserved: dict[str, int], shared: int):
        self._reserved = dict(reserved)
        self._shared = shared
        self._held = dict.fromkeys(reserved, 0)

    def _own_free(self, tenant: str) -> int:
        return max(0, self._reserved[tenant] - self._held[tenant])

    def enter(self, tenant: str, count: int = 1) -> bool:
        if tenant not in self._held:
            raise KeyError(tenant)
        if count < 1:
            raise ValueError("count must be positive")
        if count > self._own_free(tenant) + self.spare():
            return False
        self._held[tenant] += count
        return True

    def leave(self, tenant: str, count: int = 1) -> int:
        held = self._held[tenant]
        if not 1 <= count <= held:
            raise ValueError("cannot release that many slots")
        self._held[tenant] = held - count
        return self._held[tenant]

    def borrowers(self) -> list[tuple[str, int]]:
        over = [
            (tenant, held - self._reserved[tenant])
            for tenant, held in self._held.items()
            if held > self._reserved[tenant]
        ]
        return sorted(over, key=lambda pair: (-pair[1], pair[0]))

    def spare(self) -> int:
        return self._shared - sum(borrowed for _, borrowed in self.borrowers())
