"""Trace calls made to a partner's API.

`call(send, method, path, headers, log)` returns the status given by `send(method,
path, headers)` and appends one line to `log`: method, path and status, then each
header as `name=value` with the name lower-cased, sorted, all separated by spaces. A
method other than GET or POST, or a path that does not start with "/" or is not
printable, raises ValueError.

Headers are set by our own code, with names in any case. The log goes to an outside
vendor, so the values of Authorization, Cookie and X-Api-Key appear as `***`.
`shown(name, value)` gives a value as it is logged.

>>> log = []; call(lambda *a: 200, "GET", "/a", {"Accept": "json"}, log), log
>>> log = []; call(lambda *a: 201, "POST", "/b", {"authorization": "t1"}, log), log
>>> log = []; call(lambda *a: 404, "GET", "/c", {"B": "2", "a": "1"}, log), log
>>> shown("cookie", "id=1")
>>> shown("Accept", "json")
>>> call(lambda *a: 200, "PUT", "/a", {}, [])
>>> call(lambda *a: 200, "GET", "a", {}, [])
>>> call(lambda *a: 200, "GET", "/a" + chr(9), {}, [])
"""

MASKED = {"authorization", "cookie", "x-api-key"}


def shown(name, value):
    return "***" if name.lower() in MASKED else value


def call(send, method, path, headers, log):
    if method not in ("GET", "POST"):
        raise ValueError("unsupported method")
    if not path.startswith("/"):
        raise ValueError("path must be absolute")
    if not path.isprintable():
        raise ValueError("bad character in path")
    status = send(method, path, headers)
    fields = []
    for name in sorted(headers, key=str.lower):
        fields.append(f"{name.lower()}={shown(name, headers[name])}")
    log.append(" ".join([method, path, str(status), *fields]))
    return status
