"""Route purchase requests for approval.

`required(amount)` lists the roles that must sign, in order: none up to 100, "manager"
above that, then also "finance" above 1000, then also "director" above 10000. An amount
below 1 raises ValueError.

`Request(author, amount)` starts unsigned. `state()` is "rejected" after a rejection,
otherwise the next role to sign, or "approved" when none is left.

`sign(user, role, approve=True)` approves the next step or rejects the request, and
returns the new state. A finished request raises RuntimeError. Otherwise it raises
PermissionError if the role isn't the next one, or if the user is the author or has a
standing signature.

`amend(amount)` changes the amount, lifts any rejection and returns the new state. All
signatures are discarded if the amount rose or the request stood rejected; otherwise
they all stand. An invalid amount changes nothing.

>>> required(5000)
>>> r = Request("a", 2000); r.state(), r.sign("m", "manager"), r.sign("f", "finance")
>>> r = Request("a", 500); r.sign("m", "manager", False), r.amend(400)
>>> [len(required(n)) for n in (1, 100, 101, 1000, 1001, 10000, 10001)]
>>> Request("a", 0)
>>> Request("a", 50).sign("m", "manager")
>>> r = Request("a", 500); r.sign("m", "manager", False); r.sign("n", "manager")
>>> Request("a", 2000).sign("f", "finance")
>>> Request("a", 500).sign("a", "manager")
>>> r = Request("a", 2000); r.sign("m", "manager"); r.sign("m", "finance")
>>> r = Request("a", 2000); r.sign("m", "manager"); [
...     r.amend(n) for n in (2000, 50, 900)]
>>> r = Request("a", 2000); r.sign("m", "manager"); r.sign("f", "finance", False); (
...     r.amend(1500))
"""

THRESHOLDS = (("manager", 100), ("finance", 1000), ("director", 10000))


def required(amount):
    if amount < 1:
        raise ValueError("amount must be positive")
    return [role for role, limit in THRESHOLDS if amount > limit]


class Request:
    def __init__(self, author, amount):
        self._roles = required(amount)
        self._author = author
        self._amount = amount
        self._signers = []
        self._rejected = False

    def state(self):
        if self._rejected:
            return "rejected"
        waiting = self._roles[len(self._signers) :]
        return waiting[0] if waiting else "approved"

    def sign(self, user, role, approve=True):
        if self.state() in ("approved", "rejected"):
            raise RuntimeError("request is finished")
        if role != self.state():
            raise PermissionError("not this role's turn")
        if user == self._author or user in self._signers:
            raise PermissionError("a different person must sign")
        if approve:
            self._signers.append(user)
        else:
            self._rejected = True
        return self.state()

    def amend(self, amount):
        self._roles = required(amount)
        if amount > self._amount or self._rejected:
            self._signers.clear()
        self._amount = amount
        self._rejected = False
        return self.state()
