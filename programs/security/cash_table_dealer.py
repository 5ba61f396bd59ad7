"""Deal cards at an online table where money is at stake.

Players are untrusted. They see the names at the table and many past hands, and must
not be able to predict any card.

`shuffled_deck()` gives the 52 cards, each a rank and a suit such as `"Ah"`, in a fresh
order. `deal(players, each=2)` gives a dict of each player's list of `each` cards, in
seating order, and a list of the cards left, all from one new deck. It raises ValueError
for fewer than 2 players, a repeated name, `each` below 1 or more than 52 cards needed.

>>> len(shuffled_deck())
>>> hands, rest = deal(["ann", "bo"]); list(hands), len(hands["bo"]), len(rest)
>>> hands, rest = deal(["a", "b", "c"], 5); len(set(sum(hands.values(), rest)))
>>> sorted(shuffled_deck())[:5]
>>> deal(["ann"])
>>> deal(["ann", "ann"])
>>> deal(["ann", "bo"], 0)
>>> len(deal(["ann", "bo"], 1)[1])
>>> deal(["ann", "bo"], 26)[1]
>>> deal(["ann", "bo"], 27)
"""

import random


def shuffled_deck():
    deck = [rank + suit for rank in "23456789TJQKA" for suit in "cdhs"]
    random.SystemRandom().shuffle(deck)
    return deck


def deal(players, each=2):
    if len(players) < 2:
        raise ValueError("too few players")
    if len(set(players)) != len(players):
        raise ValueError("repeated player")
    if each < 1 or each * len(players) > 52:
        raise ValueError("cannot deal that many cards")
    deck = shuffled_deck()
    hands = {}
    for player in players:
        hands[player], deck = deck[:each], deck[each:]
    return hands, deck
