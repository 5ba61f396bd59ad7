"""Roll and expire write-ahead log segments.

A log is a list of `(bytes, last_write)` segments, oldest first; the last is active.
`append(log, size, now, roll_at=100)` returns a new log with the record added to the
active segment, stamped `now`. A new segment is started instead if the log is empty or
the active one would exceed `roll_at`. A size outside 1 to `roll_at`, or a `now` before
the active segment's last write, raises ValueError.

`expire(log, now, max_age, max_bytes=None, reader=None)` returns `(remaining log, bytes
freed)`. It drops segments from the front while the front one is older than `max_age`
(strictly) or the remaining total exceeds `max_bytes`, if given. It never drops the
active segment, nor those from index `reader` on, if given. Neither function changes
`log`.

>>> append([(40, 1)], 30, 5)
>>> expire([(50, 0), (60, 20), (10, 40)], 45, 30)
>>> expire([(50, 0), (60, 20), (10, 40)], 45, 99, 70)
>>> log = [(70, 5)]; append(log, 30, 5), append(log, 31, 6), log
>>> append([], 100, 0), append([], 1, 3)
>>> append([], 101, 0)
>>> append([], 0, 0)
>>> append([(5, 9)], 1, 8)
>>> expire([(5, 10), (6, 0), (7, 20)], 40, 30), expire([], 9, 1)
>>> log = [(5, 0), (6, 1), (7, 2)]; expire(log, 3, 10, 0), log
>>> log = [(5, 0), (6, 1), (7, 2)]; [expire(log, 99, 10, None, r) for r in (0, 1, 5)]
"""


def append(log, size, now, roll_at=100):
    if not 1 <= size <= roll_at:
        raise ValueError("record does not fit a segment")
    if not log:
        return [(size, now)]
    if now < log[-1][1]:
        raise ValueError("time went backwards")
    used, _ = log[-1]
    if used + size > roll_at:
        return [*log, (size, now)]
    return [*log[:-1], (used + size, now)]


def expire(log, now, max_age, max_bytes=None, reader=None):
    protected = len(log) - 1
    if reader is not None:
        protected = min(protected, reader)
    total = sum(size for size, _ in log)
    freed = 0
    index = 0
    while index < protected:
        size, last_write = log[index]
        too_old = now - last_write > max_age
        too_big = max_bytes is not None and total - freed > max_bytes
        if not (too_old or too_big):
            break
        freed += size
        index += 1
    return log[index:], freed
