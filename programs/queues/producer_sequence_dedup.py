"""Drop repeated messages from numbered producers.

`Dedup(window=4)` tracks each producer separately. `check(producer, epoch, seq)` gives
"fenced" for an epoch below the producer's current one. A first or higher epoch becomes
current and forgets earlier numbers. Within the current epoch the result is "too-old" if
`seq` is `window` or more below the highest accepted, "duplicate" if it was accepted
before, and otherwise "accepted". A negative `seq` raises ValueError before anything
changes.

`holes(producer)` lists, ascending, the numbers from 0 up that lie below the highest
accepted and would still be accepted; for an unknown producer there are none.
`fresh(messages, window=4)` runs `(producer, epoch, seq)` tuples through a new `Dedup`
and returns the accepted ones in order.

>>> d = Dedup(); [d.check("p", 1, n) for n in (0, 2, 2, 1)]
>>> d = Dedup(); d.check("p", 1, 9); d.check("p", 1, 7); d.holes("p")
>>> fresh([("p", 1, 5), ("q", 1, 5), ("p", 1, 5), ("p", 1, 1), ("p", 1, 2)])
>>> d = Dedup(); [d.check("p", 1, n) for n in (3, 7, 3, 4)]
>>> d = Dedup(); [d.check("p", e, 3) for e in (0, 2, 1, 2)]
>>> d = Dedup(); d.check("p", 1, 50), d.check("p", 2, 1), d.holes("p")
>>> d = Dedup(2); [d.check("p", 1, n) for n in (4, 5, 4)], d.holes("p")
>>> fresh([("p", 1, 5), ("p", 1, 4)], 1), fresh([])
>>> Dedup().holes("p")
>>> Dedup().check("p", 1, -1)
"""


class Dedup:
    def __init__(self, window=4):
        self.window = window
        self._epochs = {}
        self._seen = {}

    def check(self, producer, epoch, seq):
        if seq < 0:
            raise ValueError("negative sequence number")
        if epoch < self._epochs.get(producer, epoch):
            return "fenced"
        if epoch != self._epochs.get(producer):
            self._epochs[producer] = epoch
            self._seen[producer] = {seq}
            return "accepted"
        seen = self._seen[producer]
        if max(seen) - seq >= self.window:
            return "too-old"
        if seq in seen:
            return "duplicate"
        seen.add(seq)
        return "accepted"

    def holes(self, producer):
        seen = self._seen.get(producer)
        if not seen:
            return []
        highest = max(seen)
        lowest = max(0, highest - self.window + 1)
        return [seq for seq in range(lowest, highest) if seq not in seen]


def fresh(messages, window=4):
    dedup = Dedup(window)
    return [message for message in messages if dedup.check(*message) == "accepted"]
