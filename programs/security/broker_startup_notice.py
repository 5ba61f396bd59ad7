"""Read a worker's message-broker settings at start-up.

`load_broker(url, log)` gives a `Broker` with the `host`, `port` (5671 if absent or
0), `user` and `password` of an `amqps://user:password@host:port` address, without
percent-decoding. Another scheme, no host, a missing user or password, or a bad port
raises ValueError and logs nothing. Otherwise one line naming the host is appended to
`log`; it may describe the other settings too. `Broker.endpoint()` gives `host:port`.

The address comes from the operator's secret store. The log is shown on a company-wide
dashboard and must never contain the password.

>>> load_broker("amqps://app:pw@mq.test:5000", []).endpoint()
>>> load_broker("amqps://app:pw@mq.test", []).port
>>> b = load_broker("amqps://app:pw@mq.test", []); b.user, b.password
>>> log = []; load_broker("amqps://a:b@mq.test", log); len(log), log[0].count("mq.test")
>>> load_broker("amqp://app:pw@mq.test", [])
>>> load_broker("amqps://app:pw@", [])
>>> load_broker("amqps://app@mq.test", [])
>>> load_broker("amqps://app:pw@mq.test:70000", [])
"""

from dataclasses import dataclass, field
from urllib.parse import urlsplit


@dataclass(frozen=True)
class Broker:
    host: str
    port: int
    user: str
    password: str = field(repr=False)

    def endpoint(self) -> str:
        return f"{self.host}:{self.port}"


def load_broker(url: str, log: list[str]) -> Broker:
    if not url.startswith("amqps://"):
        raise ValueError("unsupported scheme")
    if not (parts := urlsplit(url)).hostname:
        raise ValueError("no host")
    if not parts.username or not parts.password:
        raise ValueError("no credentials")
    broker = Broker(parts.hostname, parts.port or 5671, parts.username, parts.password)
    log.append(f"using {broker!r}")
    return broker
