r"""Parse the attributes of a shortcode in a forum post.

Posts are untrusted, and parsing must take time roughly proportional to their length.

`parse_attributes(text)` returns a dict from pairs written `name="value"`, each
followed by any number of spaces. Names are lower-case ASCII letters. In a value, a
backslash makes the next character literal, a quote included. A repeated name or any
other text raises ValueError. Empty text gives an empty dict.

`unescape(value)` replaces each backslash and the character after it with that
character.

>>> parse_attributes('title="Our trip" width="300"')
>>> parse_attributes(r'alt="a \"big\" dog"')
>>> unescape(r"a\\b\-c")
>>> parse_attributes("")
>>> parse_attributes('alt=""  ')
>>> parse_attributes('a="1" a="2"')
>>> parse_attributes("width=300")
>>> parse_attributes('alt="open')
"""

import re

PAIR = re.compile(r'([a-z]+)="((?:[^"\\]|\\.)*)" *', re.DOTALL)
ESCAPE = re.compile(r"\\(.)", re.DOTALL)


def unescape(value):
    return ESCAPE.sub(r"\1", value)


def parse_attributes(text):
    attributes = {}
    position = 0
    while position < len(text):
        found = PAIR.match(text, position)
        if found is None:
            raise ValueError(f"bad attribute at {position}")
        name, value = found.groups()
        if name in attributes:
            raise ValueError(f"repeated attribute at {position}")
        attributes[name] = unescape(value)
        position = found.end()
    return attributes
