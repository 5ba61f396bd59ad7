"""Keep the journal of a building's badge readers.

The holder's name is read from the badge and is untrusted. The journal is stored with a
line per entry, and each swipe must show as exactly one line.

`record(journal, now, door, holder, allowed)` appends and gives `NOW door=DOOR RESULT
holder=NAME`, where RESULT is `open` or `denied` and NAME is the first 40 characters of
the holder as a quoted Python string. The int `door` is 1 to 99, `now` is not negative
and the holder is not empty; otherwise ValueError is raised.

`denials(journal, door)` counts that door's denied swipes.

>>> record([], 100, 3, "Ann Lee", True)
>>> j = []; record(j, 5, 1, "Bo", False); record(j, 6, 99, "Cy", True); j
>>> j = []; record(j, 0, 2, "Bo", False); denials(j, 2), denials(j, 3)
>>> j = []; record(j, 0, 2, "Bo", True); denials(j, 2)
>>> record([], 1, 1, "x" * 41, True)
>>> record([], 1, 0, "Bo", True)
>>> record([], 1, 100, "Bo", True)
>>> record([], -1, 1, "Bo", True)
>>> record([], 1, 1, "", True)
"""


def record(journal, now, door, holder, allowed):
    if now < 0:
        raise ValueError("bad time")
    if not 1 <= door <= 99:
        raise ValueError("unknown door")
    if not holder:
        raise ValueError("no holder")
    result = "open" if allowed else "denied"
    name = repr(holder[:40])
    journal.append(f"{now} door={door} {result} holder={name}")
    return journal[-1]


def denials(journal, door):
    count = 0
    for line in journal:
        _, where, result, _ = line.split(" ", 3)
        if where == f"door={door}" and result == "denied":
            count += 1
    return count
