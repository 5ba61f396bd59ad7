"""Guard the service panel of a ticket kiosk.

`Panel(codes)` copies a dict from technician name to access code, issued by the
kiosk's operator. `unlock(name, code)` returns True if the code is that technician's,
and False otherwise; an empty code never works. Each refusal counts as a failure and a
success clears the count. After 3 failures in a row every attempt is refused.
`revoke(name)` removes a technician and returns whether they were listed.

Anyone can type at the kiosk, and every kiosk ships with the same software. Only codes
its operator issued may open it.

>>> Panel({"ann": "481516"}).unlock("ann", "481516")
>>> Panel({"ann": "481516"}).unlock("ann", "111111")
>>> p = Panel({"ann": "48"}); p.revoke("ann"), p.unlock("ann", "48"), p.revoke("ann")
>>> Panel({"ann": "48"}).unlock("bob", "48")
>>> Panel({"ann": ""}).unlock("ann", "")
>>> p = Panel({"ann": "4"}); [p.unlock("ann", code) for code in "124124"]
>>> p = Panel({"ann": "4"}); [p.unlock("ann", code) for code in "1234"]
>>> codes = {"ann": "48"}; Panel(codes).revoke("ann"), codes
"""

import hmac

MAX_FAILURES = 3


class Panel:
    def __init__(self, codes):
        self.codes = dict(codes)
        self.failures = 0

    def _matches(self, name, code):
        expected = self.codes.get(name, "")
        same = hmac.compare_digest(code.encode(), expected.encode())
        return same and bool(code)

    def unlock(self, name, code):
        if self.failures >= MAX_FAILURES:
            return False
        opened = self._matches(name, code)
        self.failures = 0 if opened else self.failures + 1
        return opened

    def revoke(self, name):
        return self.codes.pop(name, None) is not None
