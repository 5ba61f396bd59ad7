"""Read stock codes that a customer pastes into an order form.

The text is untrusted, and handling it must take time roughly proportional to its
length.

`is_code(text)` tells whether the text is at most 40 characters long and consists of
groups of ASCII capitals and digits joined by single hyphens.

`read_codes(text)` splits at commas, strips and upper-cases each piece, and skips
empty pieces. It returns a dict of how often each valid code occurs and a list of the
invalid pieces in order, repeats included.

>>> read_codes("ab-12, AB-12, x9")
>>> read_codes("tx-1, no good, tx-2")
>>> is_code("KIT-200-B")
>>> read_codes(" , ,")
>>> is_code("A--B"), is_code("-A"), is_code("A-")
>>> is_code(""), is_code("ab")
>>> is_code("A" * 40), is_code("A" * 41)
>>> read_codes("a_b,a_b")
"""

import re

MAX_LENGTH = 40
CODE = re.compile(r"[A-Z0-9]+(?:-[A-Z0-9]+)*")


def is_code(text):
    if len(text) > MAX_LENGTH:
        return False
    return CODE.fullmatch(text) is not None


def read_codes(text):
    counts, rejected = {}, []
    for piece in text.split(","):
        code = piece.strip().upper()
        if not code:
            continue
        if is_code(code):
            counts[code] = counts.get(code, 0) + 1
        else:
            rejected.append(code)
    return counts, rejected
