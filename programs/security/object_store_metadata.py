"""Attach a customer's labels to an upload bound for the object store.

Label names and values are untrusted. Each label must become exactly one `X-Label-`
header and nothing more.

`label_line(name, value)` gives `X-Label-NAME: VALUE` with the name in lower case and
the value's surrounding spaces removed. The name must be 1 to 20 ASCII letters, digits
or hyphens, and the value, as given, at most 100 printable ASCII characters; otherwise
ValueError is raised.

`label_block(labels)` joins the lines for a dict, sorted by name as given, each ending
in CRLF. More than 8 labels raise ValueError.

>>> label_line("Team", "sales")
>>> label_block({"year": "2024", "cost-centre": " B 12 "})
>>> label_block({})
>>> label_line("", "x")
>>> len(label_line("n" * 20, "v" * 100))
>>> label_line("n" * 21, "v")
>>> label_line("n", "v" * 101)
>>> label_line("city", "Zürich")
>>> len(label_block(dict.fromkeys("abcdefgh", "1")))
>>> label_block(dict.fromkeys("abcdefghi", "1"))
"""

import re


def label_line(name, value):
    if not re.fullmatch(r"[A-Za-z0-9-]{1,20}", name):
        raise ValueError("bad label name")
    if len(value) > 100:
        raise ValueError("value too long")
    if not (value.isascii() and value.isprintable()):
        raise ValueError("bad label value")
    return f"X-Label-{name.lower()}: {value.strip(' ')}"


def label_block(labels):
    if len(labels) > 8:
        raise ValueError("too many labels")
    block = ""
    for name in sorted(labels):
        block += label_line(name, labels[name]) + "\r\n"
    return block
