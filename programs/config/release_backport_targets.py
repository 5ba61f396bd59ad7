"""Decide which release branches receive a fix.

A branch is a dict with a `number`, the day it was `released` and an optional `lts`
flag. `phase(branch, today)` is "unreleased" before that day, "full" for the 180 days
starting on it, then "security" until 365 days after release (730 for LTS), and "ended"
from that day on.

`targets(branches, fix, today)` returns branch numbers, highest first. A fix has a
`kind` and optionally `introduced`, the lowest branch number affected; without it all
are. A "feature" goes only to unreleased branches, a "bug" also to those in full
support, and a "security" fix to all that haven't ended. The highest-numbered branch
already released always counts as in full support. Any other kind raises ValueError.

>>> [phase({"released": 10}, day) for day in (9, 10, 189, 190, 374, 375)]
>>> targets([{"number": 1, "released": 0}, {"number": 2, "released": 150},
...          {"number": 3, "released": 300}], {"kind": "bug"}, 200)
>>> targets([{"number": 1, "released": 0}, {"number": 2, "released": 150}],
...         {"kind": "security"}, 200)
>>> [phase({"released": 0, "lts": True}, day) for day in (180, 729, 730)]
>>> targets([{"number": 1, "released": 0}, {"number": 2, "released": 9}],
...         {"kind": "feature"}, 5)
>>> targets([{"number": 1, "released": 0}, {"number": 2, "released": 9}],
...         {"kind": "bug", "introduced": 2}, 9)
>>> targets([{"number": 2, "released": 9}, {"number": 1, "released": 0}],
...         {"kind": "security"}, 900)
>>> targets([{"number": 0, "released": 50}], {"kind": "bug"}, 1)
>>> targets([], {"kind": "bug"}, 1)
>>> targets([], {"kind": "docs"}, 1)
"""

FULL_DAYS = 180


def phase(branch: dict, today: int) -> str:
    age = today - branch["released"]
    if age < 0:
        return "unreleased"
    if age < FULL_DAYS:
        return "full"
    lifetime = 730 if branch.get("lts") else 365
    if age < lifetime:
        return "security"
    return "ended"


def _eligible_phases(kind: str) -> tuple[str, ...]:
    if kind == "feature":
        return ("unreleased",)
    if kind == "bug":
        return ("unreleased", "full")
    if kind == "security":
        return ("unreleased", "full", "security")
    raise ValueError(f"unknown kind {kind}")


def targets(branches: list[dict], fix: dict, today: int) -> list[int]:
    eligible = _eligible_phases(fix["kind"])
    shipped = [b["number"] for b in branches if b["released"] <= today]
    newest = max(shipped, default=None)
    numbers = []
    for branch in branches:
        number = branch["number"]
        if number < fix.get("introduced", number):
            continue
        support = "full" if number == newest else phase(branch, today)
        if support in eligible:
            numbers.append(number)
    return sorted(numbers, reverse=True)
