r"""Render a guest book as HTML.

Authors and messages are untrusted, and must appear on the page as text only.

`entry_html(author, message)` gives an `<li>` holding the author in `<b>`, a space and
the message, with each newline of the message shown as `<br>`. Both are stripped of
surrounding whitespace first. A blank author is shown as `Guest`. A blank message, a
message over 280 characters or an author over 40 raises ValueError.

`book_html(entries, count=10)` gives a `<ul>` of the last `count` pairs of author and
message, last first. With nothing to show it gives `<p>No entries</p>`.

>>> entry_html("Ann", "Lovely stay")
>>> book_html([("Ann", "Hi"), ("Bo", "Thanks")])
>>> entry_html(" ", " One\nTwo ")
>>> entry_html("Ann", " ")
>>> len(entry_html("a" * 40, "m" * 280))
>>> entry_html("a" * 41, "Hi")
>>> entry_html("Ann", "m" * 281)
>>> book_html([("Ann", "Hi"), ("Bo", "Thanks")], 1)
>>> book_html([])
"""

import html


def entry_html(author, message):
    author, message = author.strip(), message.strip()
    if not message:
        raise ValueError("empty message")
    if len(message) > 280:
        raise ValueError("message too long")
    if len(author) > 40:
        raise ValueError("author too long")
    name = html.escape(author or "Guest")
    body = html.escape(message).replace("\n", "<br>")
    return f"<li><b>{name}</b> {body}</li>"


def book_html(entries, count=10):
    latest = entries[::-1][: max(count, 0)]
    if not latest:
        return "<p>No entries</p>"
    return "<ul>" + "".join(entry_html(*entry) for entry in latest) + "</ul>"
