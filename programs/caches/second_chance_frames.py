"""Cache database pages in a ring of frames.

`Frames(count)` needs at least one frame, else ValueError. `access(page, write=False)`
returns `(outcome, evicted page or None)`. A resident page is a "hit" and becomes
marked. Any other page is loaded unmarked: into the next free frame ("load") or over a
victim ("evict", or "writeback" if the victim was dirty). A write makes the page dirty
until it is evicted or checkpointed. A negative page raises ValueError.

To find a victim, a hand that starts at the first frame goes round the ring, unmarking
marked pages, until it meets an unmarked one. It then rests on the following frame.
`checkpoint()` cleans the dirty pages and returns them sorted. `pages()` lists pages in
frame order.

>>> f = Frames(2); [f.access(p) for p in (1, 2, 1, 3)], f.pages()
>>> f = Frames(1); f.access(4, True), f.access(5), f.access(6)
>>> f = Frames(3); f.access(7, True); f.access(2, True); f.access(5); f.checkpoint()
>>> f = Frames(3); [f.access(p)[1] for p in (0, 1, 2, 3, 4, 5, 6)], f.pages()
>>> f = Frames(2); [f.access(p)[1] for p in (1, 2, 1, 2, 3, 4)], f.pages()
>>> f = Frames(1); f.access(1, True); f.access(1); f.access(2)
>>> f = Frames(1); f.access(1); f.access(1, True); f.checkpoint(), f.access(2)
>>> f = Frames(2); f.access(1); f.pages().clear(); f.pages(), f.checkpoint()
>>> Frames(0).pages()
>>> Frames(2).access(-1)
"""


class Frames:
    def __init__(self, count):
        if count < 1:
            raise ValueError("at least one frame is needed")
        self._count = count
        self._ring = []
        self._marked = set()
        self._dirty = set()
        self._hand = 0

    def access(self, page, write=False):
        if page < 0:
            raise ValueError("negative page number")
        if write:
            self._dirty.add(page)
        if page in self._ring:
            self._marked.add(page)
            return "hit", None
        if len(self._ring) < self._count:
            self._ring.append(page)
            return "load", None
        while self._ring[self._hand] in self._marked:
            self._marked.remove(self._ring[self._hand])
            self._hand = (self._hand + 1) % self._count
        victim = self._ring[self._hand]
        self._ring[self._hand] = page
        self._hand = (self._hand + 1) % self._count
        outcome = "writeback" if victim in self._dirty else "evict"
        self._dirty.discard(victim)
        return outcome, victim

    def checkpoint(self):
        written = sorted(self._dirty)
        self._dirty.clear()
        return written

    def pages(self):
        return self._ring[:]
