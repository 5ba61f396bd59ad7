"""Decode job messages that customers' plug-ins put on a queue.

`decode(text)` reads a JSON object with a `type` and a list of `args`, and gives the
job: "Resize" takes a width and a height, and "Notify" an address. The arguments'
values are not checked. Text over 200 characters, invalid JSON, any other shape, an
unknown type or a wrong number of arguments raises ValueError. `encode(job)` gives a
job's message, with `type` first.

Plug-ins are untrusted. A message may only ever build one of these two jobs, and must
not make the worker call anything else.

>>> decode('{"type": "Resize", "args": [640, 480]}').width
>>> decode('{"type": "Notify", "args": ["a@x.test"]}').address
>>> encode(Resize(3, 4))
>>> list(decode(encode(Notify("b@x.test"))))
>>> decode('{"type": "Resize", "args": [640]}')
>>> decode('{"type": "Print", "args": []}')
>>> decode('{"type": "Notify"}')
>>> decode("[1]")
>>> list(decode('{"type": "Resize", "args": [1, 2]}'.ljust(200)))
>>> decode('{"type": "Resize", "args": [1, 2]}'.ljust(201))
"""

import json
from collections import namedtuple

Resize = namedtuple("Resize", "width height")
Notify = namedtuple("Notify", "address")


def _job_type(name):
    return {"Resize": Resize, "Notify": Notify}.get(name)


def encode(job):
    return json.dumps({"type": type(job).__name__, "args": list(job)})


def decode(text):
    if len(text) > 200:
        raise ValueError("message too long")
    if not isinstance(message := json.loads(text), dict):
        raise ValueError("not an object")
    if not isinstance(message.get("args"), list):
        raise ValueError("args must be a list")
    build = _job_type(str(message.get("type")))
    if build is None:
        raise ValueError("unknown job type")
    try:
        return build(*message["args"])
    except TypeError as error:
        raise ValueError("wrong arguments") from error
