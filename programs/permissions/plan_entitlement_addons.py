"""Work out what a subscription entitles an account to.

A plan maps features to limits, None meaning unlimited; a missing feature has limit 0.
An add-on is `(feature, extra, last_day)`, valid through that day, or forever if
`last_day` is None.

`limits(plan, addons, today)` returns a new dict: the plan with each valid add-on's
extra added. Unlimited features stay unlimited.

`check(allowed, usage, feature, amount=1)` tests using `amount` more, given dicts of
limits and current usage (0 if missing). An amount below 1 raises ValueError. It gives
"ok" if unlimited, "upgrade" if the limit is 0, "exceeded" if usage would pass the
limit, "warning" if it would reach at least 80 percent of it, and otherwise "ok".

`downgrade_blockers(plan, usage)` lists `(feature, excess)` wherever usage is above that
plan's limit, sorted by feature.

>>> limits({"seats": 5}, [("seats", 3, None), ("sso", 1, 30)], 10)
>>> check({"seats": 10}, {"seats": 3}, "seats")
>>> downgrade_blockers({"seats": 3, "apps": 2}, {"seats": 5, "apps": 2, "sso": 1})
>>> limits({"a": 1}, [("a", 2, 9), ("a", 4, 10), ("b", 1, 0)], 10)
>>> p = {"a": None, "b": 1}; limits(p, [("a", 2, None), ("b", 2, None)], 1), p
>>> [check({"a": 10}, {"a": 5}, "a", n) for n in (2, 3, 5, 6)]
>>> check({"a": None}, {"a": 999}, "a"), check({}, {}, "a"), check({"a": 1}, {}, "a")
>>> check({"a": 10}, {}, "a", 0)
>>> downgrade_blockers({"a": None}, {"z": 2, "a": 50, "b": 1, "c": 0})
>>> limits({}, [], 1), downgrade_blockers({"a": 1}, {})
"""

Limits = dict[str, int | None]


def limits(plan: Limits, addons: list[tuple], today: int) -> Limits:
    allowed = dict(plan)
    for feature, extra, last_day in addons:
        if last_day is not None and today > last_day:
            continue
        current = allowed.get(feature, 0)
        if current is not None:
            allowed[feature] = current + extra
    return allowed


def check(allowed: Limits, usage: dict[str, int], feature: str, amount: int = 1) -> str:
    if amount < 1:
        raise ValueError("amount must be positive")
    if (limit := allowed.get(feature, 0)) is None:
        return "ok"
    if limit == 0:
        return "upgrade"
    after = usage.get(feature, 0) + amount
    if after > limit:
        return "exceeded"
    return "warning" if after * 100 >= limit * 80 else "ok"


def downgrade_blockers(plan: Limits, usage: dict[str, int]) -> list[tuple[str, int]]:
    blockers = []
    for feature, used in sorted(usage.items()):
        limit = plan.get(feature, 0)
        if limit is not None and used > limit:
            blockers.append((feature, used - limit))
    return blockers
