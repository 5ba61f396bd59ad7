"""Split a long message into a numbered thread.

`weight(text)` is the counted length: over its whitespace-separated words, 10 for a word
starting with "https://" and the number of characters for any other, plus 1 between
neighbouring words. Blank text weighs 0.

`split_thread(text, limit=20, max_posts=9)` returns posts with words joined by single
spaces. Blank text gives no posts, and text weighing at most `limit` gives one
unnumbered post. Otherwise each post takes as many words as fit in `limit` minus 4, and
ends with " i/n", its number from 1 and the number of posts. A word that can't fit alone
raises ValueError, and needing more than `max_posts` raises OverflowError. `max_posts`
outside 1 to 9 inclusive always raises ValueError.

>>> split_thread("the launch moves to friday because of rain")
>>> weight("see https://example.org/a/long/path now")
>>> split_thread("short   and sweet")
>>> split_thread("aaaaaaaaaa bbbbbbbbb"), split_thread("aaaaaaaaaa bbbbbbbbbb")
>>> split_thread("ab cd ef gh ij", 9, 3), split_thread("ab cde fg hi", 9)
>>> split_thread("ab cd ef gh ij", 9, 2)
>>> split_thread("abcde fghij", 9)
>>> split_thread("abcdef ghij", 9)
>>> split_thread(" ", 5, 1), weight("")
>>> split_thread("a", 20, 10)
>>> split_thread("a", 20, 0)
"""

LINK_WEIGHT = 10
COUNTER_WIDTH = 4


def weight(text):
    words = text.split()
    if not words:
        return 0
    sizes = [LINK_WEIGHT if w.startswith("https://") else len(w) for w in words]
    return sum(sizes) + len(words) - 1


def _fill(words, room):
    posts = []
    for word in words:
        if weight(word) > room:
            raise ValueError(f"{word!r} does not fit in a post")
        if posts and weight(f"{posts[-1]} {word}") <= room:
            posts[-1] += f" {word}"
        else:
            posts.append(word)
    return posts


def split_thread(text, limit=20, max_posts=9):
    if not 1 <= max_posts <= 9:
        raise ValueError("max_posts out of range")
    words = text.split()
    if not words:
        return []
    if weight(text) <= limit:
        return [" ".join(words)]
    posts = _fill(words, limit - COUNTER_WIDTH)
    if len(posts) > max_posts:
        raise OverflowError("thread too long")
    return [f"{post} {i}/{len(posts)}" for i, post in enumerate(posts, start=1)]
