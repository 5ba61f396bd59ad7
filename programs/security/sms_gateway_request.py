"""Prepare requests for a text-message gateway.

`auth_header(env)` gives "Bearer " followed by the deployment's `SMS_TOKEN` setting,
and raises LookupError if that is missing or empty. The source is shared with
customers, so the gateway account must be usable only by those who are given its
token.

`sms_request(env, number, text)` gives a dict of `authorization`, `to` and `text`. The
number and text come from users and are checked first: ValueError is raised unless the
number is "+" and 8 to 15 ASCII digits and the text is not blank and has at most 160
characters.

>>> sms_request({"SMS_TOKEN": "t1"}, "+15550100", "Hello")
>>> auth_header({"SMS_TOKEN": "abc"})
>>> sms_request({"SMS_TOKEN": "t2"}, "+155501001234567", "On my way")
>>> sms_request({"SMS_TOKEN": "t1"}, "+1555010012345678", "Hi")
>>> sms_request({"SMS_TOKEN": "t1"}, "+1555010", "Hi")
>>> sms_request({"SMS_TOKEN": "t1"}, "+15550100", "  ")
>>> len(sms_request({"SMS_TOKEN": "t1"}, "+15550100", "x" * 160)["text"])
>>> sms_request({"SMS_TOKEN": "t1"}, "+15550100", "x" * 161)
"""

import re

MAX_TEXT = 160


def auth_header(env):
    token = env.get("SMS_TOKEN")
    if not token:
        raise LookupError("the gateway is not configured")
    return f"Bearer {token}"


def sms_request(env, number, text):
    if not re.fullmatch(r"\+[0-9]{8,15}", number):
        raise ValueError("bad number")
    if not text.strip():
        raise ValueError("empty message")
    if len(text) > MAX_TEXT:
        raise ValueError("message too long")
    return {"authorization": auth_header(env), "to": number, "text": text}
