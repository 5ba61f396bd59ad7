r"""Tidy product reviews before they are shown as plain text.

Reviews are untrusted and may be very long, so the work must grow in proportion to
their length.

`trim_line(line)` removes spaces and tabs from the end of one line, which holds no
newline.

`tidy(text, max_blank=1)` splits at newlines, trims every line, drops blank lines at
the start and the end, and shortens each other run of blank lines to at most
`max_blank`. It joins the rest with newlines. A negative `max_blank` raises
ValueError.

>>> tidy("Great kettle.  \nBoils fast.\t")
>>> tidy("One\n\n\n\nTwo")
>>> trim_line("  keep the indent \t ")
>>> tidy("\n \nHello\n\n")
>>> tidy("a\n\n\n\nb\nc", 2)
>>> tidy("a\n\nb", 0)
>>> tidy(""), trim_line("   ")
>>> tidy("a", -1)
"""


def trim_line(line: str) -> str:
    return line.rstrip(" \t")


def tidy(text: str, max_blank: int = 1) -> str:
    if max_blank < 0:
        raise ValueError("max_blank must not be negative")
    kept: list[str] = []
    blanks = 0
    for raw in text.split("\n"):
        line = trim_line(raw)
        if not line:
            blanks += 1
            continue
        if kept:
            gap = min(blanks, max_blank)
            kept.extend([""] * gap)
        kept.append(line)
        blanks = 0
    return "\n".join(kept)
