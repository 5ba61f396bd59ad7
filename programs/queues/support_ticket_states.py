"""Move support tickets through their workflow.

`step(state, event, elapsed=0)` gives the next state. "ask" takes "open" to "waiting";
"reply" takes "waiting" or "solved" to "open"; "solve" takes "open" or "waiting" to
"solved". A reply when `elapsed`, the hours spent in the state, is more than 48 takes a
solved ticket to "closed" instead. A closed ticket ignores every event. Any other
combination raises ValueError.

`audit(events, now)` replays `(hour, event)` pairs for a ticket opened at hour 0. It
returns the final state, a dict of the hours spent in each state entered, up to `now`,
and the number of rejected events, which change nothing. Events after `now` are ignored;
the rest are taken by hour, ties in the order given. The list is left unchanged.

>>> step("open", "ask"), step("waiting", "reply"), step("open", "solve")
>>> audit([(2, "ask"), (7, "reply"), (8, "solve")], 20)
>>> audit([(1, "reply"), (4, "solve"), (6, "ask")], 10)
>>> step("solved", "reply", 48), step("solved", "reply", 49)
>>> step("closed", "ask"), step("waiting", "reply", 99), step("waiting", "solve")
>>> step("solved", "solve")
>>> audit([(5, "solve"), (53, "reply")], 60), audit([(5, "solve"), (54, "reply")], 60)
>>> e = [(9, "reply"), (3, "ask"), (10, "solve")]; audit(e, 9), e
>>> audit([(2, "solve"), (2, "reply")], 5)
>>> audit([], 6)
"""

REOPEN_HOURS = 48
MOVES = (
    ("open", "ask", "waiting"),
    ("open", "solve", "solved"),
    ("waiting", "reply", "open"),
    ("waiting", "solve", "solved"),
    ("solved", "reply", "open"),
)


def step(state, event, elapsed=0):
    if state == "closed":
        return state
    if state == "solved" and event == "reply" and elapsed > REOPEN_HOURS:
        return "closed"
    for source, trigger, target in MOVES:
        if (source, trigger) == (state, event):
            return target
    raise ValueError(f"cannot {event} when {state}")


def audit(events, now):
    state, since = "open", 0
    hours = {}
    rejected = 0
    for hour, event in sorted(events, key=lambda item: item[0]):
        if hour > now:
            break
        try:
            following = step(state, event, hour - since)
        except ValueError:
            rejected += 1
            continue
        hours[state] = hours.get(state, 0) + hour - since
        state, since = following, hour
    hours[state] = hours.get(state, 0) + now - since
    return state, hours, rejected
