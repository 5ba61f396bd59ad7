"""Deliver events to a host that a customer has chosen.

The host and its DNS answers are untrusted, and the answers may change at any time.
Connections must go to public addresses only.

`is_public(address)` tells whether an IPv4 address is globally routable and not
multicast. Other text gives False.

`deliver(host, body, resolve, post)` looks up a list of addresses with `resolve(host)`
and raises ValueError if it is empty or any is not public. It tries them in order with
`post(target, host, body)`, which connects to `target`, an address or a name, and
follows no redirects. It returns the first status below 500, or None.

>>> deliver("shop.test", "paid", lambda h: ["100.128.0.1"], lambda *a: 200)
>>> deliver("shop.test", "paid", lambda h: ["100.128.0.1"], lambda *a: 500)
>>> is_public("100.128.0.1"), is_public("10.0.0.5")
>>> deliver("shop.test", "paid", lambda h: [], lambda *a: 200)
>>> deliver("shop.test", "paid", lambda h: ["192.168.1.4"], lambda *a: 200)
>>> is_public("shop.test"), is_public("")
>>> is_public("224.0.0.9")
>>> codes = [499, 503]; deliver("shop.test", "sent",
...     lambda h: ["100.128.0.1", "100.128.0.2"], lambda *a: codes.pop())
"""

import ipaddress


def is_public(address):
    try:
        parsed = ipaddress.IPv4Address(address)
    except ValueError:
        return False
    return parsed.is_global and not parsed.is_multicast


def deliver(host, body, resolve, post):
    addresses = resolve(host)
    if not addresses:
        raise ValueError("unknown host")
    if not all(is_public(address) for address in addresses):
        raise ValueError("host is not public")
    for address in addresses:
        status = post(address, host, body)
        if status < 500:
            return status
    return None
