"""Shorten labels to fit a width.

All three functions return text unchanged if it has at most `width` characters, and
first raise ValueError if `width` is below 4. The marker is "...".

`clip_words(text, width)` keeps the longest prefix that is followed by a space and
fits with the marker, or cuts mid-word to fill the width if there is no such non-empty
prefix. Trailing spaces and commas are removed before the marker is appended.

`clip_middle(text, width)` puts the marker between the text's start and end, filling
the width exactly; the start gets the odd character.

`clip_path(path, width)` replaces as few leading "/"-separated segments as possible
with one marker, as in ".../b/c". If even the last segment doesn't fit that way, it
returns `clip_middle` of that segment alone.

>>> clip_words("red, green and blue", 14)
>>> clip_middle("quarterly-report.pdf", 12)
>>> clip_path("src/app/views/home.py", 17)
>>> clip_words("red, green and blue", 12), clip_words("red, green and blue", 13)
>>> clip_words("abcdefgh ij", 6), clip_words("abcd", 4), clip_words("a bcdefg", 6)
>>> clip_middle("abcde", 4), clip_middle("abcde", 5), clip_middle("abcdefgh", 7)
>>> clip_path("src/app/views/home.py", 16), clip_path("a/b/c", 5)
>>> clip_path("src/settings.py", 12), clip_path("src/settings.py", 8)
>>> clip_words("a", 3)
>>> clip_middle("a", 3)
>>> clip_path("a", 3)
"""

MARKER = "..."


def _fits(text, width):
    if width <= len(MARKER):
        raise ValueError("width leaves no room for text")
    return len(text) <= width


def clip_words(text, width):
    if _fits(text, width):
        return text
    room = width - len(MARKER)
    cut = text.rfind(" ", 0, room + 1)
    if cut < 1:
        cut = room
    return text[:cut].rstrip(" ,") + MARKER


def clip_middle(text, width):
    if _fits(text, width):
        return text
    room = width - len(MARKER)
    tail = room // 2
    head = room - tail
    return text[:head] + MARKER + text[len(text) - tail :]


def clip_path(path, width):
    if _fits(path, width):
        return path
    segments = path.split("/")
    for dropped in range(1, len(segments)):
        candidate = "/".join([MARKER, *segments[dropped:]])
        if len(candidate) <= width:
            return candidate
    return clip_middle(segments[-1], width)
