"""Serve a thermostat's web panel to a browser that is signed in by cookie.

Requests are untrusted, as pages on any site can make the browser send them. Only pages
at exactly `https://home.test` may change the setting.

`from_panel(headers)` tells whether the `Origin` header is that origin or, if there is
no such header, whether `Referer` is an address below it. With neither it is False.

`handle(state, method, headers, degrees=None)` gives a status and the resulting
`state["target"]`. GET gives 200 and changes nothing. Any method but GET and POST gives
405. A POST gives 403 if not from the panel, then 400 unless `degrees` is an int from 5
to 30 inclusive, and otherwise stores it and gives 200.

>>> handle({"target": 18}, "POST", {"Origin": "https://home.test"}, 21)
>>> handle({"target": 18}, "GET", {})
>>> handle({"target": 18}, "POST", {"Origin": "https://shop.test"}, 21)
>>> from_panel({"Referer": "https://home.test/heating"})
>>> from_panel({"Referer": "https://shop.test/"})
>>> handle({"target": 18}, "PUT", {}, 21)
>>> h = {"Origin": "https://home.test"}; handle({"target": 18}, "POST", h)
>>> h = {"Origin": "https://home.test"}; [
...     handle({"target": 18}, "POST", h, n) for n in (4, 5, 30, 31)]
"""

PANEL = "https://home.test"


def from_panel(headers):
    if "Origin" in headers:
        return headers["Origin"] == PANEL
    return headers.get("Referer", "").startswith(PANEL + "/")


def handle(state, method, headers, degrees=None):
    if method == "GET":
        return 200, state["target"]
    if method != "POST":
        return 405, state["target"]
    if not from_panel(headers):
        return 403, state["target"]
    if not isinstance(degrees, int) or not 5 <= degrees <= 30:
        return 400, state["target"]
    state["target"] = degrees
    return 200, degrees
