"""Derive a release from commit subjects.

A conventional subject is "type(scope)!: text": a lower-case type, an optional
non-empty scope, an optional "!", and non-empty text. `impact(subject)` is 3 with "!",
else 2 for "feat", 1 for "fix" or "perf", and 0 for other types or shapes.

`next_version(current, subjects)` takes a (major, minor, patch) tuple. The highest
impact, 3, 2 or 1, raises major, minor or patch by one and zeroes the later parts; while
major is 0, impact 3 raises minor instead. With no impact the result is None.

`notes(subjects)` lists the text of subjects with any impact, highest impact first and
otherwise in input order. Each is prefixed by "scope: " if scoped, and before that by
"BREAKING " for impact 3. Repeated notes appear only the first time.

>>> next_version((1, 4, 2), ["fix: crash", "feat(ui): tabs"])
>>> notes(["fix: crash", "docs: typo", "feat(ui): tabs", "chore(api)!: drop v1"])
>>> [impact(s) for s in ("feat: a", "perf(db): b", "ci: c", "fix!: d")]
>>> next_version((1, 4, 2), ["fix!: a"]), next_version((0, 4, 2), ["fix!: a"])
>>> next_version((1, 4, 2), ["fix: a", "perf: b"])
>>> next_version((1, 4, 2), ["docs: a"]), next_version((1, 4, 2), [])
>>> impact("Feat: a"), impact("feat:a"), impact("feat(): a"), impact("fix: ")
>>> notes(["fix: b", "fix: a", "perf: b"])
>>> log = ["fix: a", "feat: b"]; notes(log), log
>>> notes(["wip"])
"""

import re

SUBJECT = re.compile(
    r"(?P<type>[a-z]+)(\((?P<scope>[^)]+)\))?(?P<bang>!)?: (?P<text>.+)"
)


def impact(subject: str) -> int:
    match = SUBJECT.fullmatch(subject)
    if match is None:
        return 0
    if match["bang"]:
        return 3
    if match["type"] == "feat":
        return 2
    return 1 if match["type"] in ("fix", "perf") else 0


def next_version(current: tuple, subjects: list[str]) -> tuple | None:
    major, minor, patch = current
    level = max(map(impact, subjects), default=0)
    if level == 0:
        return None
    if level == 3 and major > 0:
        return major + 1, 0, 0
    if level >= 2:
        return major, minor + 1, 0
    return major, minor, patch + 1


def notes(subjects: list[str]) -> list[str]:
    lines = []
    for subject in sorted(subjects, key=impact, reverse=True):
        if impact(subject) == 0:
            break
        match = SUBJECT.fullmatch(subject)
        line = match["text"]
        if match["scope"]:
            line = f"{match['scope']}: {line}"
        if match["bang"]:
            line = f"BREAKING {line}"
        if line not in lines:
            lines.append(line)
    return lines
