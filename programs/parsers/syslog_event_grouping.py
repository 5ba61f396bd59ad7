"""Group syslog lines such as "<11>cron: failed" into events.

`parse_header(line)` expects "<priority>app: message", with one to three digits, an app
of word characters and a possibly empty message after the ": ". It returns `facility`
(priority divided by 8, rounded down), `severity` (the remainder), `app`, and `lines`,
a list holding the message. Another shape, or a priority above 191, raises ValueError.

`events(lines, threshold=6, max_lines=3)` skips blank lines. A line starting with a
space continues the latest event: it is trimmed and added to `lines` unless that
already holds `max_lines`. Any other line is a header. Only events whose severity is at
most `threshold` are returned, in order. A continuation before any header, a
threshold outside 0 to 7 inclusive, or `max_lines` below 1 raises ValueError.

>>> parse_header("<11>cron: failed")
>>> events(["<3>db: down", "  at pool", "<14>web: up"])
>>> events(["<15>a: noise", " more", "", "<6>b: kept"])
>>> events(["<0>k: a", " b", " c", " d"], 0)
>>> events(["<7>k: a", " b"], 7, 1)
>>> parse_header("<191>x: ")
>>> parse_header("<192>x: y")
>>> events(["cron: failed"])
>>> events([" orphan"])
>>> events([], 8)
>>> events([], -1)
>>> events([], 3, 0)
"""

import re

HEADER = re.compile(r"<(\d{1,3})>(\w+): (.*)")


def parse_header(line):
    match = HEADER.fullmatch(line)
    if match is None:
        raise ValueError("not a syslog line")
    priority, app, message = match.groups()
    if int(priority) > 191:
        raise ValueError("priority out of range")
    facility, severity = divmod(int(priority), 8)
    return {"facility": facility, "severity": severity, "app": app, "lines": [message]}


def events(lines, threshold=6, max_lines=3):
    if threshold < 0:
        raise ValueError("negative threshold")
    if threshold > 7:
        raise ValueError("no such severity")
    if max_lines < 1:
        raise ValueError("max_lines must be positive")
    found = []
    for line in lines:
        if not line.strip():
            continue
        if not line.startswith(" "):
            found.append(parse_header(line))
        elif not found:
            raise ValueError("continuation without an event")
        elif len(found[-1]["lines"]) < max_lines:
            found[-1]["lines"].append(line.strip())
    return [event for event in found if event["severity"] <= threshold]
