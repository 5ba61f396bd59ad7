"""Accept signed notices from a payment provider.

Bodies and signatures are untrusted bytes. Nothing a sender can observe, response time
included, may help them work out a valid signature.

`sign(key, body)` gives the HMAC-SHA256 of the body as lower-case hexadecimal bytes.

`Inbox(key)` starts with no `notices`. `receive(body, signature)` returns "too large"
for a body over 1024 bytes, then "rejected" unless the signature is exactly the
body's, then "duplicate" if the body is already held. Otherwise it appends the body
and returns "stored".

>>> box = Inbox(b"k"); box.receive(b"paid", sign(b"k", b"paid")), box.notices
>>> box = Inbox(b"k"); box.receive(b"paid", sign(b"j", b"paid")), box.notices
>>> sign(b"key", b"refund")
>>> box = Inbox(b"k"); s = sign(b"k", b"a"); box.receive(b"a", s), box.receive(b"a", s)
>>> Inbox(b"k").receive(b"paid", b"")
>>> body = b"x" * 1024; Inbox(b"k").receive(body, sign(b"k", body))
>>> Inbox(b"k").receive(b"x" * 1025, b"")
>>> Inbox(b"k").receive(b"", sign(b"k", b""))
"""

import hmac

MAX_BODY = 1024


def sign(key, body):
    return hmac.new(key, body, "sha256").hexdigest().encode()


class Inbox:
    def __init__(self, key):
        self.key = key
        self.notices = []

    def receive(self, body, signature):
        if len(body) > MAX_BODY:
            return "too large"
        expected = sign(self.key, body)
        if not hmac.compare_digest(signature, expected):
            return "rejected"
        if body in self.notices:
            return "duplicate"
        self.notices.append(body)
        return "stored"
