"""Deliver chat messages in causal order.

A clock maps each node to a count; a missing node counts as 0. `readiness(local, sender,
stamp)` is "seen" if the stamp's count for the sender is at most the local one. It is
"ready" if that count is exactly one higher and no other node's count is above the local
one, and otherwise "early". A stamp that lacks the sender raises ValueError.

`deliver(local, messages)` takes `(sender, stamp, text)` messages. It repeatedly
delivers the first ready one in the list, which raises the sender's local count by one,
until none is ready. It returns the delivered texts, the final clock, and the texts of
the messages still early, in list order. Arguments are left unchanged.

>>> deliver({}, [("a", {"a": 2}, "two"), ("a", {"a": 1}, "one")])
>>> [readiness({"a": 2}, "a", {"a": n}) for n in (1, 2, 3, 4)]
>>> deliver({}, [("b", {"a": 1, "b": 1}, "re"), ("a", {"a": 1}, "hi")])
>>> [readiness({"a": 2}, "b", {"a": n, "b": 1}) for n in (1, 2, 3)]
>>> deliver({}, [("a", {"a": 1}, "hi"), ("a", {"a": 1}, "dup"), ("a", {"a": 3}, "x")])
>>> c = {"a": 1}; m = [("a", {"a": 2}, "hi")]; deliver(c, m), c, len(m)
>>> deliver({}, [("a", {"a": 2}, "x"), ("a", {"a": 1}, "y"), ("b", {"b": 1}, "z")])
>>> readiness({}, "b", {"a": 1, "b": 1})
>>> deliver({"a": 4}, [])
>>> readiness({}, "a", {"b": 1})
"""

Clock = dict[str, int]


def readiness(local: Clock, sender: str, stamp: Clock) -> str:
    if sender not in stamp:
        raise ValueError("the stamp must count its sender")
    if stamp[sender] <= local.get(sender, 0):
        return "seen"
    if stamp[sender] > local.get(sender, 0) + 1:
        return "early"
    for node, count in stamp.items():
        if node != sender and count > local.get(node, 0):
            return "early"
    return "ready"


def _having(state: str, clock: Clock, messages: list[tuple]) -> list[tuple]:
    return [
        (sender, text)
        for sender, stamp, text in messages
        if readiness(clock, sender, stamp) == state
    ]


def deliver(local: Clock, messages: list[tuple]) -> tuple[list[str], Clock, list[str]]:
    clock = dict(local)
    delivered = []
    for _ in messages:
        ready = _having("ready", clock, messages)
        if not ready:
            break
        sender, text = ready[0]
        clock[sender] = clock.get(sender, 0) + 1
        delivered.append(text)
    return delivered, clock, [text for _, text in _having("early", clock, messages)]
