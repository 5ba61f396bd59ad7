"""Credit a sale to the marketing channels that led to it.

`path(touches, sold_on, lookback=30)` takes `(day, channel)` touches and lists their
channels by day, ties in the order given. It keeps those from `lookback` days before the
sale up to its day, both included, and drops "direct" ones.

`credit(channels, cents, model="linear")` splits the amount over such a path and sums it
by channel. "linear" weighs all touches equally, "ends" weighs the first and last 4 and
the others 1, and "rising" weighs them 1, 2, 3... Each touch's share is rounded down,
and the last touch gets what is left over. Channels with 0 cents are still listed. An
empty path credits everything to "direct". A negative amount or another model always
raises ValueError.

>>> path([(40, "mail"), (20, "ads"), (45, "direct")], 45)
>>> credit(["ads", "mail", "ads"], 1000)
>>> credit(["ads", "blog", "mail"], 1000, "ends")
>>> credit(["a", "b", "c"], 100, "rising")
>>> path([(9, "a"), (10, "b"), (40, "c"), (41, "d")], 40)
>>> t = [(5, "z"), (5, "a"), (4, "m")]; path(t, 5, 0), t
>>> credit(["a"], 7, "ends"), credit(["a", "b"], 7, "ends")
>>> credit([], 50), credit(["a", "b"], 0)
>>> credit([], -1)
>>> credit([], 5, "first")
"""

MODELS = ("linear", "ends", "rising")


def path(touches, sold_on, lookback=30):
    return [
        channel
        for day, channel in sorted(touches, key=lambda touch: touch[0])
        if sold_on - lookback <= day <= sold_on and channel != "direct"
    ]


def _weights(count, model):
    if model == "rising":
        return list(range(1, count + 1))
    weights = [1] * count
    if model == "ends":
        weights[0] = weights[-1] = 4
    return weights


def credit(channels, cents, model="linear"):
    if cents < 0:
        raise ValueError("amount must not be negative")
    if model not in MODELS:
        raise ValueError(f"unknown model {model!r}")
    if not channels:
        return {"direct": cents}
    weights = _weights(len(channels), model)
    shares = [cents * weight // sum(weights) for weight in weights]
    shares[-1] += cents - sum(shares)
    totals = {}
    for channel, share in zip(channels, shares):
        totals[channel] = totals.get(channel, 0) + share
    return totals
