"""Parse and order semantic versions.

`parse(text)` returns ((major, minor, patch), identifiers). One leading "v" and
everything from the first "+" are ignored. The identifiers are the dot-separated
strings after the first "-", or an empty list. ValueError is raised unless there are
exactly three numbers, all digits and without leading zeros, and no identifier is
empty.

`ordered(versions)` returns a new list, oldest first, keeping equal versions in input
order. Numbers compare first; a prerelease precedes its release. Identifiers compare
left to right: all-digit ones numerically and before the others, the others as
strings; a list precedes any longer list it begins.

`latest(versions, prerelease=False)` gives the last of that order, skipping
prereleases unless asked for them, or None if none is left. Both raise like `parse`.

>>> parse("v1.12.0-rc.2+build5")
>>> ordered(["1.10.0", "1.2.0", "1.2.0-rc.1"])
>>> latest(["1.4.0", "2.0.0-beta", "1.3.9"])
>>> latest(["1.4.0", "2.0.0-beta"], True), latest(["2.0.0-beta"]), latest([])
>>> ordered(["1.0.0-a.x", "1.0.0-a.10", "1.0.0-a.9", "1.0.0-a", "1.0.0-7"])
>>> tags = ["1.0.0+b", "1.0.0+a", "0.9.0"]; ordered(tags), latest(tags), tags
>>> parse("0.0.3-pre-x"), parse("1.0.0+a-b")
>>> parse("1.2")
>>> parse("1.02.3")
>>> parse("1.2. 3")
>>> parse("1.2.3-")
>>> latest(["1.2.3-a..b"])
"""


def parse(text: str) -> tuple[tuple[int, ...], list[str]]:
    body = text.removeprefix("v").partition("+")[0]
    core, dash, tail = body.partition("-")
    numbers = core.split(".")
    identifiers = tail.split(".") if dash else []
    if len(numbers) != 3:
        raise ValueError("expected major.minor.patch")
    if not all(number.isdecimal() for number in numbers):
        raise ValueError("version numbers must be digits")
    if any(len(number) > 1 and number[0] == "0" for number in numbers):
        raise ValueError("leading zero")
    if "" in identifiers:
        raise ValueError("empty identifier")
    return tuple(int(number) for number in numbers), identifiers


def _precedence(text: str) -> tuple:
    numbers, identifiers = parse(text)
    ranks = [(0, int(part)) if part.isdecimal() else (1, part) for part in identifiers]
    return numbers, not identifiers, ranks


def ordered(versions: list[str]) -> list[str]:
    return sorted(versions, key=_precedence)


def latest(versions: list[str], prerelease: bool = False) -> str | None:
    for version in reversed(ordered(versions)):
        _, identifiers = parse(version)
        if prerelease or not identifiers:
            return version
    return None
