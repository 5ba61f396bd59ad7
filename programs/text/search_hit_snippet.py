"""Pick the passage shown under a search result.

Words are separated by whitespace. A word hits a term if they are equal ignoring case,
once any of ".,!?" are stripped from the word's ends.

`best_window(words, terms, size)` returns the start index of the run of `size` words
hitting the most distinct terms; ties go to more hits in total, then to the earliest.
It is 0 if there are no more than `size` words or no terms. A size below 1 always raises
ValueError.

`snippet(text, terms, size=4)` joins that run with single spaces, wrapping each hit,
punctuation included, in square brackets. It adds "... " in front if earlier words
were left out and " ..." behind if later ones were. Blank text gives "".

>>> snippet("Reset your password from the account page today", ["account"])
>>> snippet("Fast cars, fast boats", ["FAST", "cars"])
>>> best_window(["a", "x", "x", "a", "b"], ["a", "b"], 2)
>>> snippet("a a a x x a b x", ["a", "b"], 3)
>>> snippet("a x x a a x", ["a"], 2)
>>> snippet("one two three", ["four"], 2), snippet("one two three", [], 2)
>>> snippet("one two three!", ["three"], 1)
>>> snippet("cats cat", ["cat"], 5)
>>> snippet("  ", ["a"])
>>> best_window([], ["a"], 0)
"""


def _normal(word):
    return word.strip(".,!?").lower()


def best_window(words, terms, size):
    if size < 1:
        raise ValueError("size must be positive")
    if len(words) <= size:
        return 0
    if not terms:
        return 0
    wanted = {term.lower() for term in terms}
    keys = [_normal(word) for word in words]
    best_start, best_score = 0, (0, 0)
    for start in range(len(words) - size + 1):
        hits = [key for key in keys[start : start + size] if key in wanted]
        score = (len(set(hits)), len(hits))
        if score > best_score:
            best_start, best_score = start, score
    return best_start


def snippet(text, terms, size=4):
    words = text.split()
    start = best_window(words, terms, size)
    end = start + size
    wanted = {term.lower() for term in terms}
    shown = [f"[{w}]" if _normal(w) in wanted else w for w in words[start:end]]
    if start > 0:
        shown.insert(0, "...")
    if end < len(words):
        shown.append("...")
    return " ".join(shown)
