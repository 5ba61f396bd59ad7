"""Redeem the one-time backup codes of an account.

The typed text is untrusted. How long a refusal takes must not depend on how close the
text is to a real code.

`clean(text)` removes spaces and hyphens and upper-cases the rest. Text that is not
ASCII gives an empty string.

`Sheet(codes)` copies distinct, clean, non-empty codes. `redeem(text)` returns True
and uses the code up if the cleaned text is an unused code, and otherwise returns
False. After 5 refusals in a row it refuses everything; a success resets that count.
`remaining()` counts the unused codes.

>>> s = Sheet(["AB12CD34", "EF56GH78"]); s.redeem("ab12-cd34"), s.remaining()
>>> s = Sheet(["AB12CD34"]); s.redeem("AB12CD35"), s.remaining()
>>> clean(" ef56 - gh78")
>>> s = Sheet(["AB12"]); s.redeem("AB12"), s.redeem("AB12")
>>> s = Sheet(["AB12"]); [s.redeem(t) for t in ["x"] * 5 + ["AB12"]]
>>> s = Sheet(["A1", "B2"]); [s.redeem(t) for t in ["x"] * 4 + ["A1", "x", "B2"]]
>>> clean("café"), Sheet([]).redeem("")
>>> codes = ["AB12"]; Sheet(codes).redeem("AB12"), codes
"""

from secrets import compare_digest

MAX_FAILURES = 5


def clean(text: str) -> str:
    if not text.isascii():
        return ""
    return text.replace(" ", "").replace("-", "").upper()


class Sheet:
    def __init__(self, codes: list[str]):
        self.codes = list(codes)
        self.failures = 0

    def redeem(self, text: str) -> bool:
        if self.failures >= MAX_FAILURES:
            return False
        typed = clean(text)
        left = [code for code in self.codes if not compare_digest(code, typed)]
        if len(left) == len(self.codes):
            self.failures += 1
            return False
        self.codes, self.failures = left, 0
        return True

    def remaining(self) -> int:
        return len(self.codes)
