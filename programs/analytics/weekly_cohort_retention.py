"""Tabulate how many users come back after signing up.

Weeks are blocks of 7 days from day 0. `grid(signups, visits, today, weeks=3)` takes
signup days by user and `(user, day)` visits. A cohort is the users who signed up in one
week. The result maps each cohort's week number to the percentages of its users, rounded
half up, who visited in each of the `weeks` weeks after it. A week not over before day
`today` has None. Visits by unknown users are ignored. `weeks` outside 1 to 12, or a
signup that is negative or after `today`, raises ValueError.

`best_cohort(table, week)` gives the cohort with the highest figure for the `week`-th
week after signup, the latest cohort on ties. Cohorts without such a figure are passed
over; if none has one it gives None.

>>> grid({"a": 0, "b": 3}, [("a", 8), ("b", 9), ("a", 15)], 30)
>>> grid({"a": 6, "b": 7}, [("a", 7), ("b", 13), ("b", 14)], 21, 2)
>>> best_cohort({0: [40, 30], 1: [55, None]}, 1)
>>> grid({"a": 0, "b": 0, "c": 0}, [("a", 7), ("a", 8), ("b", 9), ("z", 9)], 14, 1)
>>> grid({"a": 0}, [("a", 7)], 13, 1), grid({"a": 5}, [], 5, 12), grid({}, [], 0)
>>> grid(dict.fromkeys("abcdefgh", 1), [("a", 7)], 14, 1)
>>> t = {0: [40, 0], 1: [40, None]}; [best_cohort(t, w) for w in (0, 1, 2, 3)]
>>> grid({}, [], 9, 0)
>>> grid({}, [], 9, 13)
>>> grid({"a": 10}, [], 9)
>>> grid({"a": -1}, [], 9)
"""


def _percent(part, whole):
    return (part * 200 + whole) // (whole * 2)


def grid(signups, visits, today, weeks=3):
    if not 1 <= weeks <= 12:
        raise ValueError("weeks is out of range")
    if any(day < 0 for day in signups.values()):
        raise ValueError("signup before day 0")
    if any(day > today for day in signups.values()):
        raise ValueError("signup in the future")
    active = {(user, day // 7) for user, day in visits}
    cohorts = {}
    for user, day in signups.items():
        cohorts.setdefault(day // 7, []).append(user)
    table = {}
    for cohort, users in cohorts.items():
        row = []
        for week in range(cohort + 1, cohort + weeks + 1):
            if week >= today // 7:
                row.append(None)
            else:
                returned = sum((user, week) in active for user in users)
                row.append(_percent(returned, len(users)))
        table[cohort] = row
    return table


def best_cohort(table, week):
    figures = [
        (row[week - 1], cohort)
        for cohort, row in table.items()
        if 1 <= week <= len(row) and row[week - 1] is not None
    ]
    return max(figures)[1] if figures else None
