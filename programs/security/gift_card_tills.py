"""Spend gift cards from several tills.

`Cards(balances)` works on the given dict from card to cents, updating it in place.
`spend(card, cents)` takes the amount and returns True, or changes nothing and returns
False if the balance is too small. An amount that is not an integer raises TypeError,
one below 1 ValueError, then an unknown card KeyError. `balance(card)` gives what is
left, 0 for an unknown card. Cards are never removed.

Customers choose the amounts and the timing, and tills call one object from many
threads at once. The payments accepted on a card must never add up to more than it
held.

>>> c = Cards({"g1": 500}); c.spend("g1", 200), c.balance("g1")
>>> c = Cards({"g1": 500}); c.spend("g1", 501), c.balance("g1")
>>> c = Cards({"g1": 500}); c.spend("g1", 500), c.spend("g1", 1)
>>> Cards({"g1": 500}).spend("g1", 0)
>>> Cards({"g1": 500}).spend("g1", 1)
>>> Cards({}).spend("g1", 5)
>>> Cards({"g1": 500}).spend("g1", 2.5)
>>> Cards({}).balance("g1")
>>> b = {"g1": 9, "g2": 4}; Cards(b).spend("g1", 3), b
"""

import threading


class Cards:
    def __init__(self, balances):
        self.balances = balances
        self.lock = threading.Lock()

    def balance(self, card):
        with self.lock:
            return self.balances.get(card, 0)

    def spend(self, card, cents):
        if not isinstance(cents, int):
            raise TypeError("amount must be whole cents")
        if cents < 1:
            raise ValueError("amount must be positive")
        if card not in self.balances:
            raise KeyError(card)
        with self.lock:
            if self.balances[card] < cents:
                return False
            self.balances[card] -= cents
        return True
