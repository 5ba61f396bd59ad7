"""Parse and aggregate StatsD metrics.

`parse_metric(line)` reads "name:value|kind", optionally followed by "|@rate", and
returns a dict of `name`, integer `value`, `kind` ("c", "g" or "ms"), `rate` and
`relative` (whether the value starts with "+" or "-"). The rate is a whole percentage
from 1 to 100 inclusive, by default 100. An empty name or anything else malformed
raises ValueError.

`aggregate(lines)` ignores malformed lines and returns `counters`, `gauges` and
`timers`, each keyed by name. A counter ("c") sums value * 100 / rate, each sample
rounded down. A gauge ("g") takes its latest value, except that a relative value is
added to the current one, initially 0. A timer ("ms") is the (lowest, highest) value
seen. Rates affect only counters.

>>> parse_metric("hits:3|c|@50")
>>> aggregate(["hits:1|c", "hits:2|c|@30", "load:7|g"])
>>> aggregate(["t:30|ms", "t:10|ms", "t:20|ms"])
>>> aggregate(["q:+2|g", "r:9|g", "r:5|g", "r:-1|g"])
>>> aggregate(["oops", "a:x|c", "a:1|c|@1", "a:1|c|@100"])
>>> parse_metric(":1|c")
>>> parse_metric("a:1|h")
>>> parse_metric("a:1|c|50")
>>> parse_metric("a:1|c|@0")
>>> parse_metric("a:1|c|@101")
>>> parse_metric("a:1|c|@5|x")
"""


def parse_metric(line):
    name, _, rest = line.partition(":")
    fields = rest.split("|")
    if not name or not 2 <= len(fields) <= 3:
        raise ValueError("malformed metric")
    if fields[1] not in ("c", "g", "ms"):
        raise ValueError("unknown kind")
    sampling = fields[2] if len(fields) == 3 else "@100"
    if not sampling.startswith("@"):
        raise ValueError("malformed rate")
    rate = int(sampling[1:])
    if not 1 <= rate <= 100:
        raise ValueError("rate out of range")
    return {
        "name": name,
        "value": int(fields[0]),
        "kind": fields[1],
        "rate": rate,
        "relative": fields[0].startswith(("+", "-")),
    }


def aggregate(lines):
    counters, gauges, timers = {}, {}, {}
    for line in lines:
        try:
            metric = parse_metric(line)
        except ValueError:
            continue
        name, value = metric["name"], metric["value"]
        if metric["kind"] == "c":
            counters[name] = counters.get(name, 0) + value * 100 // metric["rate"]
        elif metric["kind"] == "g":
            base = gauges.get(name, 0) if metric["relative"] else 0
            gauges[name] = base + value
        else:
            low, high = timers.get(name, (value, value))
            timers[name] = (min(low, value), max(high, value))
    return {"counters": counters, "gauges": gauges, "timers": timers}
