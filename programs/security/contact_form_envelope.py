"""Turn a website's contact form into a plain-text mail to the help desk.

The sender and subject are untrusted, and must not add headers or recipients.

`valid_address(text)` accepts at most 80 characters: ASCII letters, digits and `._+-`,
then one `@`, then ASCII letters, digits, dots and hyphens, neither side being empty.

`mail_headers(sender, subject)` gives `To: help@shop.test`, `Reply-To: SENDER` and
`Subject: SUBJECT`, each ending in CRLF. The subject is trimmed and each run of
whitespace in it becomes one space. An invalid sender, a blank subject or one over 70
characters before trimming raises ValueError.

>>> mail_headers("ann@x.test", "Late order")
>>> mail_headers("b.o+1@x.test", " Two  things ")
>>> valid_address("ann@x.test"), valid_address("ann"), valid_address("@x.test")
>>> mail_headers("ann", "Hello")
>>> mail_headers("ann@x.test", " ")
>>> len(mail_headers("ann@x.test", "s" * 70))
>>> mail_headers("ann@x.test", "s" * 71)
>>> valid_address("a" * 73 + "@x.test"), valid_address("a" * 74 + "@x.test")
"""

import re

HELP_DESK = "help@shop.test"
ADDRESS = re.compile(r"[A-Za-z0-9._+-]+@[A-Za-z0-9.-]+")


def valid_address(text: str) -> bool:
    return len(text) <= 80 and ADDRESS.fullmatch(text) is not None


def mail_headers(sender: str, subject: str) -> str:
    if not valid_address(sender):
        raise ValueError("bad address")
    if not subject.strip():
        raise ValueError("no subject")
    if len(subject) > 70:
        raise ValueError("subject too long")
    title = " ".join(subject.split())
    fields = [("To", HELP_DESK), ("Reply-To", sender), ("Subject", title)]
    return "".join(f"{name}: {value}\r\n" for name, value in fields)
