"""Read a web server's access log.

`parse_line(line)` reads five whitespace-separated fields into a dict: `client`,
`method` (upper-cased), `path` (cut before the first "?"), and the integers `status`
and `size`. A size of "-" means 0. It raises ValueError for any other number of
fields, a path not starting with "/", a status that isn't digits from 100 to 599
inclusive, or any other size that isn't digits.

`summarize(lines, top=2)` ignores blank lines and returns a dict: `skipped`, the number
of malformed lines; `bytes`, the total size of the others; and `failing`, up to `top`
(path, count) pairs counting statuses of 500 and above, highest count first, ties in
path order.

>>> parse_line("web1 get /cart?id=7 200 512")
>>> summarize(["a GET /x 200 10", "b GET /y 502 5", "c PUT /y 503 7"])
>>> parse_line("web2 HEAD / 304 -")
>>> parse_line("a GET /x?q=?? 100 1"), parse_line("a GET /x 599 0")
>>> parse_line("a GET /x 99 1")
>>> parse_line("a GET /x 600 1")
>>> parse_line("a GET x 200 1")
>>> parse_line("a GET /x 200 -5")
>>> parse_line("a GET /x 200")
>>> summarize(["  ", "junk", "a GET /x 499 3", "a GET /z 500 4", "a GET /x ok 1"])
>>> summarize(["a G /c 500 1", "a G /b 500 1", "a G /a 500 1", "a G /c 501 1"])
>>> summarize([], 1)
"""

from collections import Counter


def parse_line(line):
    fields = line.split()
    if len(fields) != 5:
        raise ValueError("expected five fields")
    client, method, target, status, size = fields
    if not target.startswith("/"):
        raise ValueError("path must be absolute")
    if not status.isdecimal() or not 100 <= int(status) <= 599:
        raise ValueError("bad status")
    if size != "-" and not size.isdecimal():
        raise ValueError("bad size")
    return {
        "client": client,
        "method": method.upper(),
        "path": target.partition("?")[0],
        "status": int(status),
        "size": 0 if size == "-" else int(size),
    }


def summarize(lines, top=2):
    failures = Counter()
    skipped = 0
    total = 0
    for line in lines:
        if not line.strip():
            continue
        try:
            entry = parse_line(line)
        except ValueError:
            skipped += 1
            continue
        total += entry["size"]
        if entry["status"] >= 500:
            failures[entry["path"]] += 1
    ranked = sorted(failures.items(), key=lambda pair: (-pair[1], pair[0]))
    return {"skipped": skipped, "bytes": total, "failing": ranked[:top]}
