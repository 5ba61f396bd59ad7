"""Send a browser back to a partner app after the consent screen.

The request's `client`, `return_to` and `state` strings are untrusted. The browser may
only be sent to an address registered for that client. `apps` maps each client to a
non-empty list of addresses without a query or fragment.

`return_address(apps, request)` gives `return_to`, or the client's first address if
that is missing or empty. An unknown client or an address that is not registered
raises ValueError.

`reply(apps, request, code)` adds a query to that address: `code`, or `error=denied`
if the code is None, then `state` if it is not empty.

>>> reply({"a": ["https://a.test"]}, {"client": "a", "state": "s 1"}, "c9")
>>> reply({"a": ["https://a.test"]}, {"client": "a"}, None)
>>> return_address({"a": ["https://a.test", "https://a.test/cb"]},
...     {"client": "a", "return_to": "https://a.test/cb"})
>>> return_address({"a": ["https://a.test"]}, {"client": "a", "return_to": ""})
>>> return_address({}, {"client": "a"})
>>> return_address({"a": ["https://a.test"]}, {})
>>> reply({"a": ["https://a.test"]}, {"client": "a", "return_to": "home"}, "c9")
>>> reply({"a": ["https://a.test"]}, {"client": "a", "state": ""}, "c9")
"""

from urllib.parse import urlencode


def return_address(apps, request):
    registered = apps.get(request.get("client"))
    if registered is None:
        raise ValueError("unknown client")
    address = request.get("return_to") or registered[0]
    if address not in registered:
        raise ValueError("address is not registered")
    return address


def reply(apps, request, code):
    address = return_address(apps, request)
    if code is None:
        query = {"error": "denied"}
    else:
        query = {"code": code}
    if request.get("state"):
        query["state"] = request["state"]
    return f"{address}?{urlencode(query)}"
