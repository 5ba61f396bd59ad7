"""Condense activity notifications into a digest.

`byline(names)` joins names as "A", "A and B" or "A, B and C"; from four names on it is
"A, B and N others". An empty list raises ValueError.

`digest(events, me, since=0, limit=2)` takes `(time, actor, topic)` events in any order,
ignoring those by `me` and those at or before `since`. It makes a line "topic: byline"
for each topic, naming each actor once, most recently active first, ties by name. Topics
are ordered by latest event, newest first, ties by topic. Only `limit` lines are shown;
if topics were left out, a last line "+N more" counts them. A limit below 1 raises
ValueError. The events are left unchanged.

>>> digest([(1, "Al", "plan"), (4, "Bo", "plan"), (2, "Cy", "bug")], "Me")
>>> byline(["Al"]), byline(["Al", "Bo"]), byline(["Al", "Bo", "Cy"])
>>> digest([(1, "Al", "a"), (2, "Al", "b"), (3, "Al", "c")], "Me")
>>> byline(["Al", "Bo", "Cy", "Di"])
>>> digest([(9, "Al", "a"), (5, "Bo", "a"), (2, "Al", "a")], "Me")
>>> digest([(5, "Al", "a"), (7, "Me", "a"), (6, "Bo", "a")], "Me", 5)
>>> digest([(3, "Bo", "b"), (3, "Bo", "a"), (3, "Al", "a")], "Me", 0, 1)
>>> digest([(1, "Al", "a"), (9, "Bo", "a"), (5, "Cy", "b")], "Me")
>>> digest([(0, "Al", "a")], "Me")
>>> digest([], "Me", 0, 0)
>>> byline([])
"""


def byline(names):
    if not names:
        raise ValueError("nobody to name")
    if len(names) == 1:
        return names[0]
    if len(names) > 3:
        return f"{names[0]}, {names[1]} and {len(names) - 2} others"
    return f"{', '.join(names[:-1])} and {names[-1]}"


def _newest_first(times):
    return sorted(times, key=lambda name: (-times[name], name))


def digest(events, me, since=0, limit=2):
    if limit < 1:
        raise ValueError("limit must be positive")
    topics = {}
    for time, actor, topic in events:
        if actor == me or time <= since:
            continue
        actors = topics.setdefault(topic, {})
        actors[actor] = max(time, actors.get(actor, time))
    latest = {topic: max(actors.values()) for topic, actors in topics.items()}
    lines = [
        f"{topic}: {byline(_newest_first(topics[topic]))}"
        for topic in _newest_first(latest)[:limit]
    ]
    if len(topics) > limit:
        lines.append(f"+{len(topics) - limit} more")
    return lines
