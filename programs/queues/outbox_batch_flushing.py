"""Pack outbox messages into batches.

Messages are `(id, size, queued_at)`. Each takes its size plus 4 bytes of framing.
`pack(messages, max_bytes, max_count=3)` returns `(batches of ids, oversized ids)`, both
in the given order. A message that alone exceeds `max_bytes` is oversized and does not
interrupt the current batch. A new batch starts when the next message would take the
current one past `max_bytes` or `max_count`. A `max_bytes` of 4 or less, or a
`max_count` below 1, raises ValueError.

`should_flush(messages, now, max_bytes, linger=5)` is False for an empty outbox.
Otherwise it is True if there are at least 3 messages, their framed sizes total at least
`max_bytes`, or the oldest has waited at least `linger` seconds.

>>> pack([("a", 10, 0), ("b", 20, 0), ("c", 30, 0)], 50)
>>> pack([("a", 1, 0), ("b", 1, 0), ("c", 1, 0), ("d", 1, 0)], 99)
>>> m = [("a", 5, 3), ("b", 5, 1)]; should_flush(m, 5, 99), should_flush(m, 6, 99)
>>> pack([("a", 6, 0), ("big", 17, 0), ("b", 6, 0), ("c", 16, 0)], 20)
>>> pack([("a", 9, 0), ("b", 4, 0), ("c", 4, 0)], 20)
>>> pack([("a", 1, 0), ("b", 0, 0)], 5, 1), pack([], 9)
>>> m = [("a", 6, 0), ("b", 6, 0)]; should_flush(m, 0, 20), should_flush(m, 0, 21)
>>> should_flush([("a", 1, 0)] * 3, 0, 99), should_flush([], 9, 0)
>>> pack([], 4)
>>> pack([], 20, 0)
"""

FRAMING = 4
FLUSH_COUNT = 3


def pack(messages, max_bytes, max_count=3):
    if max_bytes <= FRAMING or max_count < 1:
        raise ValueError("a batch must have room for a message")
    batches, oversized = [], []
    current, used = [], 0
    for message_id, size, _ in messages:
        framed = size + FRAMING
        if framed > max_bytes:
            oversized.append(message_id)
            continue
        if used + framed > max_bytes or len(current) >= max_count:
            batches.append(current)
            current, used = [], 0
        current.append(message_id)
        used += framed
    if current:
        batches.append(current)
    return batches, oversized


def should_flush(messages, now, max_bytes, linger=5):
    if not messages:
        return False
    if len(messages) >= FLUSH_COUNT:
        return True
    if sum(size + FRAMING for _, size, _ in messages) >= max_bytes:
        return True
    oldest = min(queued_at for _, _, queued_at in messages)
    return now - oldest >= linger
