"""Take misbehaving hosts out of a cluster.

`error_percent(requests, errors)` rounds down, and is None for fewer than 10 requests.
Errors below 0 or above the requests raise ValueError.

`outliers(stats, margin=20, max_share=50)` takes `(requests, errors)` by host. Only
hosts with a percentage are judged, and with fewer than 3 of those nobody is ejected. An
outlier's percentage is at least `margin` above their median (the lower middle value for
an even count). Outliers are listed worst first, ties by name, cut to `max_share`
percent of all hosts, rounded down.

`return_times(hosts, strikes, now)` maps each host to when it comes back: 30 seconds
after `now`, plus 30 per earlier ejection in `strikes` (default none), but at most 120
seconds after `now`.

>>> outliers({"a": (100, 1), "b": (100, 40), "c": (50, 2)})
>>> error_percent(30, 2), error_percent(10, 10), error_percent(9, 0)
>>> return_times(["a", "b", "c", "d"], {"b": 1, "c": 3, "d": 4}, 1000)
>>> outliers({"a": (100, 0), "b": (100, 5), "c": (100, 25), "d": (100, 24)})
>>> outliers({"a": (10, 0), "b": (10, 9), "c": (9, 0)})
>>> outliers({"a": (10, 0), "b": (10, 0), "d": (10, 5), "c": (10, 5)}, 20, 49)
>>> outliers({"a": (10, 0), "b": (10, 0), "c": (10, 5), "d": (10, 8)})
>>> outliers({"a": (10, 0), "b": (10, 0), "c": (10, 5), "d": (0, 0)}, 50, 25)
>>> error_percent(10, 11)
>>> error_percent(10, -1)
"""

MIN_REQUESTS = 10
MIN_HOSTS = 3


def error_percent(requests, errors):
    if errors < 0:
        raise ValueError("negative error count")
    if errors > requests:
        raise ValueError("more errors than requests")
    if requests < MIN_REQUESTS:
        return None
    return errors * 100 // requests


def outliers(stats, margin=20, max_share=50):
    rates = {}
    for host, (requests, errors) in stats.items():
        rate = error_percent(requests, errors)
        if rate is not None:
            rates[host] = rate
    if len(rates) < MIN_HOSTS:
        return []
    median = sorted(rates.values())[(len(rates) - 1) // 2]
    failing = [host for host, rate in rates.items() if rate >= median + margin]
    failing.sort(key=lambda host: (-rates[host], host))
    return failing[: len(stats) * max_share // 100]


def return_times(hosts, strikes, now):
    return {host: now + min(120, 30 * (strikes.get(host, 0) + 1)) for host in hosts}
