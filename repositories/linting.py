"""What Ruff finds in a repository's files that points at a slip. Nothing of them is run."""

import json
import re
import subprocess
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from ruff import find_ruff_bin

# Undefined and unused names, and code that sets a thing against itself or can't be meant.
_RULES = "F,ARG,B002,B006,B007,B012,B015,B018,B020,PLE,PLR0124,PLR0133,PLW0127,SIM114,RUF034"
_COMMAND = f"check --isolated --ignore-noqa --exit-zero --output-format=json --select={_RULES} -"
_LINE_NUMBER = re.compile(r" from line \d+")


class Remark(NamedTuple):
    code: str
    message: str
    line: int

    @property
    def name(self) -> str:
        """The one that the message quotes first."""
        return self.message.partition("`")[2].partition("`")[0]


@lru_cache(maxsize=64)
def remarks(text: str) -> tuple[Remark, ...]:
    command = [find_ruff_bin(), *_COMMAND.split()]
    done = subprocess.run(command, input=text.encode(), capture_output=True, check=True)
    return tuple(
        Remark(row["code"] or "", _LINE_NUMBER.sub("", row["message"]), row["location"]["row"])
        for row in json.loads(done.stdout)
    )


def new_remarks(old: str, new: str) -> list[Remark]:
    """Those of the new text that it has more often than the old one."""
    known = Counter(remark[:2] for remark in remarks(old))
    more = Counter(remark[:2] for remark in remarks(new)) - known
    return [remark for remark in remarks(new) if remark[:2] in more]
