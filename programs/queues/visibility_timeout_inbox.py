"""Redeliver messages until they are acknowledged.

In `Inbox(timeout, tries=2)`, `send(body, ready_at=0)` stores a message and returns its
id: 1, 2, ... `receive(now)` returns `(id, body)` for the lowest id that is visible,
meaning `now` has reached its ready time, and hides it until `now + timeout`. With
nothing visible it gives None. A visible message met on the way that has already been
delivered `tries` times is moved to the dead letters instead.

`ack(id, now)` deletes a message and returns True, but only if it has been delivered and
is still hidden; in every other case it returns False. `dead()` gives a copy of the dead
letters' bodies in the order they were moved.

>>> q = Inbox(10); q.send("a"), q.send("b"), q.receive(0), q.receive(1), q.receive(2)
>>> q = Inbox(10); q.send("a"); q.receive(0), q.ack(1, 9), q.receive(20)
>>> q = Inbox(10); q.send("a"); [q.receive(t) for t in (0, 9, 10, 20, 30)], q.dead()
>>> q = Inbox(10); q.send("a"); q.receive(3); q.ack(1, 13), q.receive(13)
>>> q = Inbox(10); q.send("a", 5); q.ack(1, 0), q.receive(4), q.receive(5)
>>> q = Inbox(5, 1); q.send("a"); q.send("b"); q.receive(0), q.receive(5), q.dead()
>>> q = Inbox(5, 1); q.send("a"); q.receive(0); q.receive(5); q.dead().pop(), q.dead()
>>> q = Inbox(5); q.send("a"); q.receive(0); q.ack(1, 1), q.ack(1, 1), q.send("b")
>>> q = Inbox(5); q.send("a", 9); q.send("b"); q.receive(1)
>>> Inbox(5).ack(7, 0), Inbox(5).receive(0)
"""

from dataclasses import dataclass


@dataclass
class Message:
    body: str
    visible_at: int
    deliveries: int = 0


class Inbox:
    def __init__(self, timeout: int, tries: int = 2):
        self.timeout = timeout
        self.tries = tries
        self._messages: dict[int, Message] = {}
        self._dead: list[str] = []
        self._last_id = 0

    def send(self, body: str, ready_at: int = 0) -> int:
        self._last_id += 1
        self._messages[self._last_id] = Message(body, ready_at)
        return self._last_id

    def receive(self, now: int) -> tuple[int, str] | None:
        for message_id, message in list(self._messages.items()):
            if now < message.visible_at:
                continue
            if message.deliveries >= self.tries:
                self._dead.append(message.body)
                del self._messages[message_id]
                continue
            message.deliveries += 1
            message.visible_at = now + self.timeout
            return message_id, message.body
        return None

    def ack(self, message_id: int, now: int) -> bool:
        if message_id not in self._messages:
            return False
        if self._messages[message_id].deliveries == 0:
            return False
        if now >= self._messages[message_id].visible_at:
            return False
        del self._messages[message_id]
        return True

    def dead(self) -> list[str]:
        return list(self._dead)
