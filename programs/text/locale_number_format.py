"""Write numbers the way a locale expects.

"en" groups digits in threes with "," and has "." as its decimal mark. "de" swaps those
two marks. "es" is like "de" but leaves whole parts of up to four digits ungrouped. "hi"
is like "en" but groups the last three digits and then pairs.

`format_number(scaled, locale, places=2)` writes the integer `scaled` divided by 10 to
the power `places`, with exactly `places` decimals (no decimal mark for 0), at least
one whole digit, and a leading "-" if negative. None gives "". Before that, an unknown
locale raises LookupError, and then `places` outside 0 to 6 inclusive raises ValueError.

>>> format_number(123456789, "en")
>>> format_number(-123456, "de")
>>> format_number(123456789, "hi", 0)
>>> format_number(9999, "es", 0), format_number(10000, "es", 0)
>>> format_number(999, "en", 0), format_number(1000, "en", 0)
>>> format_number(-5, "en"), format_number(0, "de", 1)
>>> format_number(42, "es", 6), format_number(1000000, "hi", 1)
>>> format_number(None, "en")
>>> format_number(1, "xx")
>>> format_number(1, "en", 7)
>>> format_number(1, "en", -1)
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Style:
    separator: str
    point: str
    upper_group: int = 3
    min_digits: int = 4


def _style(locale: str) -> Style:
    if locale == "en":
        return Style(",", ".")
    if locale == "de":
        return Style(".", ",")
    if locale == "es":
        return Style(".", ",", min_digits=5)
    if locale == "hi":
        return Style(",", ".", upper_group=2)
    raise LookupError(f"unknown locale {locale}")


def _group(digits: str, style: Style) -> str:
    if len(digits) < style.min_digits:
        return digits
    rest, groups = digits[:-3], [digits[-3:]]
    while rest:
        groups.append(rest[-style.upper_group :])
        rest = rest[: -style.upper_group]
    return style.separator.join(reversed(groups))


def format_number(scaled: int | None, locale: str, places: int = 2) -> str:
    style = _style(locale)
    if not 0 <= places <= 6:
        raise ValueError("places out of range")
    if scaled is None:
        return ""
    whole, fraction = divmod(abs(scaled), 10**places)
    text = _group(str(whole), style)
    if places:
        text += style.point + str(fraction).zfill(places)
    return "-" + text if scaled < 0 else text
