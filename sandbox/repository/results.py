"""Turns what a child said into a result that is the same on every machine."""

import os
import re
import signal
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from code_review_env.sandbox.repository.access import tool_paths
from code_review_env.sandbox.repository.checkout import Checkout
from code_review_env.sandbox.repository.jobs import Result, TestResult
from code_review_env.sandbox.repository.processes import Ended

_ADDRESS = re.compile(r"\b0x[0-9a-f]{10,12}\b")
_MOCK_ID = re.compile(r"(?<= id=')\d{9,}")
_TEST_TIME = re.compile(
    r"(?<=passed|failed|kipped|errors| error|ts ran| tests|1 test) in [\d.]+s.*"
)
_WORST_LAST = ("skipped", "passed", "failed")


class _Record(BaseModel):
    name: str
    outcome: str
    error: str = ""
    defined_in: str = ""
    seconds: float = 0
    probes: frozenset[int]


def result_of(ended: Ended, checkout: Checkout, scratch: Path) -> Result:
    stopped = ended.stopped
    if not stopped and os.WIFSIGNALED(ended.status):
        stopped = f"It crashed: {signal.strsignal(os.WTERMSIG(ended.status))}."
    tests: dict[str, TestResult] = {}
    outside: set[int] = set()
    running, outcome = None, ""
    for record in _records(ended.records):
        outcome = record.outcome
        running = record.name if record.outcome == "unfinished" else None
        if not record.defined_in:
            outside |= record.probes
        if not running and record.outcome in _WORST_LAST:
            tests[record.name] = _merged(tests.get(record.name), TestResult(**vars(record)))
    if running:
        tests[running] = TestResult(running, "unfinished")
    output = _anonymous(ended.output.decode(errors="replace"), checkout, scratch)
    passed = ended.status == 0 and not stopped
    return Result(passed, output, stopped, tests, frozenset(outside), outcome == "ended")


def _records(data: bytes) -> Iterator[_Record]:
    for line in data.splitlines():
        with suppress(ValidationError):
            yield _Record.model_validate_json(line)


def _merged(old: TestResult | None, new: TestResult) -> TestResult:
    if old is None:
        return new
    worse = max(old, new, key=lambda test: _WORST_LAST.index(test.outcome))
    return worse._replace(seconds=old.seconds + new.seconds, probes=old.probes | new.probes)


def _anonymous(output: str, checkout: Checkout, scratch: Path) -> str:
    """Without our paths, addresses and timings."""
    if not output:
        return output
    places = {
        f"{checkout.tree}/": "",
        str(checkout.tree): ".",
        str(scratch): "/tmp",
        **{
            path: "site-packages"
            for path in checkout.import_path
            if not Path(path).is_relative_to(checkout.tree)
        },
        **{str(path.parent): "site-packages" for path in tool_paths().values()},
        str(checkout.home): "..",
        sysconfig.get_path("stdlib"): "lib",
    }
    for path, shown in places.items():
        if path.startswith("/") and not path.startswith(str(checkout.tree)):
            output = output.replace(os.path.relpath(path, checkout.tree) + "/", f"{shown}/")
        output = output.replace(path, shown)
    return _TEST_TIME.sub("", _MOCK_ID.sub("...", _ADDRESS.sub("0x...", output)))
