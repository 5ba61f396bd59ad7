"""Escalate an incident until someone acknowledges it.

A ladder lists `(people, wait)` levels. `pages(ladder, acked_at=None, rounds=2,
away=())` lists `(minute, person)` for every page sent. From minute 0, each level pages
its people in order, and the next level follows `wait` minutes later; the whole ladder
runs `rounds` times. People in `away` are left out, and a level with nobody left takes
no time. Nothing is sent at or after minute `acked_at`. An empty ladder, `rounds`
outside 1 to 5, or a wait below 1 raises ValueError.

`noisiest(sent)` takes such a list and gives `(person, pages)` for whoever was paged
most, the first to appear on ties, or None if the list is empty.

>>> pages([(["al"], 5), (["bo", "cy"], 10)])
>>> pages([(["al"], 5), (["bo"], 10)], 12)
>>> noisiest([(0, "al"), (5, "bo"), (9, "bo")])
>>> pages([(["al"], 5), (["bo"], 10)], 5), pages([(["al"], 5)], 0)
>>> pages([(["al"], 5), (["al", "bo"], 10)], None, 2, ["al"])
>>> pages([(["al"], 1)], None, 5), pages([(["al"], 1)], None, 1)
>>> noisiest([(0, "bo"), (5, "al")]), noisiest([])
>>> pages([])
>>> pages([(["al"], 5)], None, 0)
>>> pages([(["al"], 5)], None, 6)
>>> pages([(["al"], 5), (["bo"], 0)])
"""

from collections import Counter

MAX_ROUNDS = 5


def pages(ladder, acked_at=None, rounds=2, away=()):
    if not ladder:
        raise ValueError("the ladder has no levels")
    if not 1 <= rounds <= MAX_ROUNDS:
        raise ValueError("rounds is out of range")
    if any(wait < 1 for _, wait in ladder):
        raise ValueError("every level needs a positive wait")
    sent = []
    minute = 0
    for people, wait in ladder * rounds:
        if acked_at is not None and minute >= acked_at:
            break
        reachable = [person for person in people if person not in away]
        if not reachable:
            continue
        sent.extend((minute, person) for person in reachable)
        minute += wait
    return sent


def noisiest(sent):
    counts = Counter(person for _, person in sent)
    if not counts:
        return None
    return counts.most_common(1)[0]
