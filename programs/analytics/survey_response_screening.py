"""Screen survey responses before analysis.

`rating(cell)` reads text as `int` does, ignoring surrounding whitespace and one
trailing "/5", and gives a rating from 1 to 5. Anything else, including None, gives
None.

A response is `(respondent, seconds, cells)`. `flaw(seconds, ratings)` names the first
problem that applies: "speeder" under 20 seconds, "sparse" if there are no ratings or
more than half are None, "straight" if at least 4 are given and all those are equal.
Otherwise it gives None.

`screen(responses)` returns the parsed ratings by respondent and a count of rejections
by reason. Respondents are trimmed and lowercased. Once one has been accepted, their
later responses are rejected as "repeat", whatever they contain.

>>> rating(" 4 "), rating("3/5"), rating("n/a"), rating(None)
>>> screen([("Al", 45, ["4", "2/5"]), ("bo", 8, ["1", "2"]), ("cy", 3, ["1"])])
>>> flaw(60, [3, 3, 3, 3]), flaw(60, [3, 3, 3, 4])
>>> [rating(c) for c in ("0", "1", "5", "6", "", "2.5")]
>>> flaw(19, []), flaw(20, []), flaw(20, [1])
>>> flaw(30, [1, None]), flaw(30, [1, None, None])
>>> flaw(30, [2, 2, 2, None]), flaw(30, [2, 2, None, 2, 2])
>>> screen([("Al ", 30, ["4"]), ("al", 5, ["1"])])
>>> screen([("al", 30, ["x"]), ("al", 30, ["5", ""])])
>>> screen([])
"""

from collections import Counter

MIN_SECONDS = 20


def rating(cell):
    if cell is None:
        return None
    try:
        value = int(cell.strip().removesuffix("/5"))
    except ValueError:
        return None
    return value if 1 <= value <= 5 else None


def flaw(seconds, ratings):
    if seconds < MIN_SECONDS:
        return "speeder"
    if not ratings:
        return "sparse"
    if ratings.count(None) * 2 > len(ratings):
        return "sparse"
    given = [value for value in ratings if value is not None]
    if len(given) >= 4 and len(set(given)) == 1:
        return "straight"
    return None


def screen(responses):
    accepted = {}
    rejected = Counter()
    for respondent, seconds, cells in responses:
        key = respondent.strip().lower()
        ratings = [rating(cell) for cell in cells]
        reason = "repeat" if key in accepted else flaw(seconds, ratings)
        if reason is None:
            accepted[key] = ratings
        else:
            rejected[reason] += 1
    return accepted, dict(rejected)
