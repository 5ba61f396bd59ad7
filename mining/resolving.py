"""Pins requirements as of a date, and gives way on one package at a time where it must."""

import hashlib
import json
import os
import re
import sysconfig
import time
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from filelock import FileLock
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from code_review_env.errors import UserError
from code_review_env.mining.wanted import Wanted
from code_review_env.repositories import dependencies
from code_review_env.repositories.dependencies import NotInstallable
from code_review_env.sandbox.common.interpreters import Interpreter

DAY = 86_400
_DAYS_LATER = (0, 91, 365, 730, 1460)  # than the commit, for a package with no wheel by then
_MOST_TRIES = 120
_MOST_TRIES_FOR_UNUSED = 8  # its name only suggests that it is unused, so it gets some
_MOST_UNDATED = 3  # after which the index is taken to have no dates

_NAME = r"([\w.-]+)"
_TOO_NEW = re.compile(rf"`{_NAME}` was filtered by")
_NO_WHEEL = re.compile(rf"(?:Wheels are required|[Ww]heels(?: are available)?) for `{_NAME}`")
_NOT_THERE = re.compile(rf"{_NAME}(?:\[\S*\])? was not found in")
_NO_VERSION = re.compile(rf"(?:there (?:is|are) no versions? of|[Bb]ecause only|and only) {_NAME}")
_UNDATED = re.compile(r"([\w.]+)-\d\S* is missing an upload date")


class IndexFailure(UserError):
    """It says nothing of the repository, so the same commit may be mined later."""


class Resolved(NamedTuple):
    pins: tuple[str, ...]
    left_out: dict[str, str]


def resolve(
    wanted: Wanted,
    python: Interpreter,
    as_of: int,
    commit_date: int,
    excluded: Collection[str] = (),
    dates: Mapping[str, int | None] = {},
    locked: Mapping[str, str] = {},
) -> Resolved:
    """`dates` are for single packages. A `locked` version is the newest allowed, whatever its date.

    Raises NotInstallable.
    """
    attempt = _Attempt(wanted, as_of, commit_date, excluded, dates, locked)
    for _ in range(_MOST_TRIES):
        pins, complaint = _compiled(*attempt.question(), python)
        if not complaint:
            return Resolved(pins, attempt.left_out)
        if not attempt.give_way(complaint):
            break
    raise NotInstallable(f"uv says: {_gist(complaint)}")


def name_of(requirement: str) -> str:
    return canonicalize_name(re.split(r"[^\w.-]", requirement.strip(), maxsplit=1)[0])


class _Attempt:
    def __init__(
        self,
        wanted: Wanted,
        as_of: int,
        commit_date: int,
        excluded: Collection[str],
        dates: Mapping[str, int | None],
        locked: Mapping[str, str],
    ) -> None:
        self.left_out = dict(wanted.left_out)
        self._needed, self._for_tests = [*wanted.needed], [*wanted.for_tests]
        self._constraints, self._locked = [*wanted.constraints], dict(locked)
        self._excluded, self._undated = set(excluded), set[str]()
        self._unused, self._tries_spent_on = wanted.unused, Counter[str]()
        self._as_of = as_of
        self._later = [commit_date + days * DAY for days in _DAYS_LATER]
        self._first_dates = dates
        self._dates: dict[str, int | None] = dict(dates)  # None is any date

    def question(self) -> tuple[list[str], str, dict[str, str]]:
        options = ["--constraints=limits.txt", "--excludes=excluded.txt"]
        if len(self._undated) < _MOST_UNDATED:
            options.append(f"--exclude-newer={_moment(self._as_of)}")
            for name, date in sorted((self._dates | dict.fromkeys(self._locked)).items()):
                options.append(f"--exclude-newer-package={name}={_moment(date)}")
        limits = [*self._constraints, *(f"{n}<={version}" for n, version in self._locked.items())]
        files = {"limits.txt": "\n".join(limits), "excluded.txt": "\n".join(sorted(self._excluded))}
        return options, "\n".join(self._needed + self._for_tests), files

    def give_way(self, complaint: str) -> bool:
        """Whether anything was changed, so that another try may succeed."""
        cause = complaint[complaint.index("No solution found") :]
        words = {canonicalize_name(word) for word in re.findall(r"\w[\w.-]*\w", cause)}
        too_new, no_wheel, not_there, no_version = (
            _names(pattern, cause) for pattern in (_TOO_NEW, _NO_WHEEL, _NOT_THERE, _NO_VERSION)
        )
        if undated := ({*_names(_UNDATED, complaint)} & words) - self._undated:
            self._undated |= undated
            self._dates |= dict.fromkeys(undated)
            return True
        return (
            self._give_up_on(words & self._unused, _gist(cause))
            or self._leave_out(not_there, "the package index doesn't have it")
            or any([self._unlock(name) for name in too_new + no_wheel + no_version])
            or any([self._postpone(name) for name in no_wheel])
            or any([self._unlock(name) for name in words if no_wheel or not too_new])
            or any(self._lift_limit(name) for name in no_wheel)
            # uv also names the packages that only depend on one with no wheel.
            or any([self._postpone(name) for name in too_new])
            or self._leave_out(no_wheel[:1], "it has no wheel for this Python, and none is built")
            or any(self._postpone(name) for name in no_version)
            or self._drop_one_of(words, _gist(cause))
            or any(self._lift_limit(name) for name in no_version)
        )

    def _give_up_on(self, unused: Collection[str], why: str) -> bool:
        """A tool's chain of old packages can take a hundred tries, of seconds each."""
        self._tries_spent_on.update(unused)
        costly = [name for name in unused if self._tries_spent_on[name] > _MOST_TRIES_FOR_UNUSED]
        if was_dropped := self._drop_one_of(costly, why):
            self._take_back_delays()
        return was_dropped

    def _unlock(self, name: str) -> bool:
        return self._locked.pop(name, None) is not None

    def _postpone(self, name: str) -> bool:
        if (date := self._dates.get(name, self._as_of)) is None:
            return False
        lines = (*self._needed, *self._for_tests, *self._constraints)
        is_pinned = any(name_of(x) == name and "==" in x.partition(";")[0] for x in lines)
        later = () if is_pinned else self._later  # only one version can be had, whatever the date
        self._dates[name] = next((d for d in later if date < d < time.time()), None)
        return True

    def _lift_limit(self, name: str) -> bool:
        """Turns `==1.4` into `>=1.4`. The dates then lead to the first later one with a wheel."""
        was_lifted = False
        for lines in (self._needed, self._for_tests, self._constraints):
            for at, line in enumerate(lines):
                limits = Requirement(line).specifier if name_of(line) == name else ()
                if all(limit.operator in (">=", ">", "!=") for limit in limits):
                    continue
                floors = (s.version for s in limits if s.operator in ("==", "~=", ">=", ">"))
                lowest = ",".join(f">={v.removesuffix('.*').split('+')[0]}" for v in floors)
                lines[at], was_lifted = re.split(r"[<>=!~]", line)[0] + lowest, True
                self.left_out[name] = f"{line} has no wheel for this Python, so a later one is used"
                self._dates.pop(name, None)
        return was_lifted

    def _leave_out(self, names: Iterable[str], why: str) -> bool:
        new = [name for name in names if name not in self._excluded]
        self._excluded.update(new)
        self.left_out |= dict.fromkeys(new, why)
        if new:
            self._take_back_delays()
        return bool(new)

    def _take_back_delays(self) -> None:
        """Others may have been put off for the sake of a package that is now left out."""
        self._dates = {**self._first_dates, **dict.fromkeys(self._undated)}

    def _drop_one_of(self, names: Collection[str], why: str) -> bool:
        for lines in (self._for_tests, self._constraints):
            for line in reversed(lines):
                if name_of(line) in names:
                    lines.remove(line)
                    self.left_out[line] = why
                    return True
        return False


def _compiled(
    options: Sequence[str], given: str, files: Mapping[str, str], python: Interpreter
) -> tuple[tuple[str, ...], str]:
    """Pins, or why there are none. uv is asked once, however many processes want to know."""
    index = sorted(item for item in os.environ.items() if re.match("UV_.*(INDEX|LINKS)", item[0]))
    question = json.dumps([options, given, files, python.name, sysconfig.get_platform(), index])
    name = hashlib.sha256(question.encode()).hexdigest()[:24]
    path = dependencies.cache_folder() / "resolutions" / f"{name}.json"
    with dependencies.writing_to_the_cache():
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            with suppress(FileNotFoundError, ValueError):
                pins, complaint = json.loads(path.read_bytes())
                # What an index lacks today it may have tomorrow.
                if not complaint or time.time() - path.stat().st_mtime < DAY:
                    return tuple(pins), complaint
            command = ["compile", "-", "--no-header", "--no-annotate", *options]
            done = dependencies.uv_pip(command, given, python, files)
            complaint = " ".join(done.stderr.split()) if done.returncode else ""
            if "Couldn't parse" in complaint:
                raise NotInstallable(f"uv says: {complaint[:400]}")
            # uv also says "not found" when it is offline, or is refused.
            is_unanswered = re.search("network was disabled|could not be queried|403 F", complaint)
            if done.returncode and (is_unanswered or "No solution found" not in complaint):
                raise IndexFailure(f"The package index can't be used. uv says: {complaint[-500:]}")
            pins = [line.strip() for line in done.stdout.splitlines() if "==" in line]
            path.write_text(json.dumps([pins, complaint]))
            return tuple(pins), complaint


def _names(pattern: re.Pattern[str], text: str) -> list[str]:
    return [*dict.fromkeys(map(canonicalize_name, pattern.findall(text)))]


def _gist(complaint: str) -> str:
    return complaint[max(0, complaint.find("Because")) :].partition(" hint:")[0][:400]


def _moment(date: int | None) -> str:
    return "false" if date is None else f"{datetime.fromtimestamp(date, UTC):%Y-%m-%dT%H:%M:%SZ}"
