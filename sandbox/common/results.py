"""Turns what a child said into a result that is the same on every machine."""

import os
import re
import signal
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from pydantic import BaseModel, ValidationError

from code_review_env.sandbox.common.access import tool_paths
from code_review_env.sandbox.common.checkout import Checkout
from code_review_env.sandbox.common.room import require_room
from code_review_env.sandbox.common.runs import Result, Run, TestResult
from code_review_env.sandbox.common.watch import Ended

# Each starts with plain text, which keeps the search quick on megabytes of output.
_ADDRESS = re.compile(r"0x(?<!\w0x)[0-9a-f]{10,12}\b")
_OBJECT_ID = re.compile(r"( (?:id='|started |stopped |daemon ))\d{12,}")
_TEST_TIME = re.compile(
    r" in(?<=(?:passed|failed|kipped|errors| error|ts ran| tests|1 test|lected|arning|rnings) in)"
    r" [\d.]+ ?s.*"
)
# What a script says that calls `unittest.main()`, whose status is 0 all the same.
_UNITTEST_HAS_GAPS = re.compile(r"\nRan (0 tests.{0,20}\n\nOK|\d+ tests?.{0,20}\n\nOK \()")
_KEPT_BYTES = 256 << 10
LEFT_OUT = "\n[...]\n"
# Every line is the child's word, so reading them must not cost what it likes.
_RECORD = re.compile(rb'^\{"name".*', re.MULTILINE)
_MOST_RECORDS = 500_000
_PACKAGE = str(Path(__file__).parents[2])
_ENDINGS = ("skipped", "passed", "failed")
_WORST_LAST = (*_ENDINGS, "unfinished")


class _Record(BaseModel):
    name: str
    outcome: str
    error: str = ""
    defined_in: str = ""
    seconds: float = 0
    probes: frozenset[int]


def result_of(
    ended: Ended, run: Run, checkout: Checkout, scratch: Path, shown: Mapping[str, str] = {}
) -> Result:
    """`shown` has more paths to hide, each with what is shown for it."""
    stopped = ended.stopped
    if not stopped and os.WIFSIGNALED(ended.status):
        stopped = f"It crashed: {signal.strsignal(os.WTERMSIG(ended.status))}."
    tests: dict[str, TestResult] = {}
    probes: dict[str, set[int]] = {}
    outside: set[int] = set()
    running, heard = None, set[str]()
    for record in _records(ended.records):
        heard.add(record.outcome)
        running = record.name if record.outcome == "unfinished" else None
        if not record.defined_in:
            outside |= record.probes
        if not running and record.outcome in _ENDINGS:
            tests[record.name] = _merged(tests.get(record.name), TestResult(**vars(record)))
            probes.setdefault(record.name, set()).update(record.probes)
    tests = {name: test._replace(probes=frozenset(probes[name])) for name, test in tests.items()}
    if running:
        tests[running] = TestResult(running, "unfinished")
    output = _ends_of(ended.output).decode(errors="replace")
    for path, name in shown.items():
        output = output.replace(path, name)
    output = _anonymous(output, checkout, scratch)
    failed = bool(ended.status or stopped)
    if run.tests:
        failed |= bool(running) or "failed" in heard or "ended" not in heard
        has_gaps = "skipped" in heard or "passed" not in heard
    else:
        has_gaps = bool(_UNITTEST_HAS_GAPS.search(output))
    result = Result(
        passed=not (failed or has_gaps),
        output=output,
        stopped=stopped,
        tests=tests,
        probes_outside_tests=frozenset(outside),
        reached_the_end="ended" in heard,
        inconclusive=has_gaps and not failed,
        seconds=ended.seconds,
    )
    require_room(result, ended.least_room)
    return result


def _ends_of(output: bytes) -> bytes:
    """As text, and with its copies, all of it could take ten times its size."""
    if len(output) <= 2 * _KEPT_BYTES:
        return output
    return output[:_KEPT_BYTES] + LEFT_OUT.encode() + output[-_KEPT_BYTES:]


def _records(data: bytes) -> Iterator[_Record]:
    for line in islice(_RECORD.finditer(data), _MOST_RECORDS):
        with suppress(ValidationError):
            yield _Record.model_validate_json(line[0])


def by_function(result: Result) -> Result:
    """Of a run `by_case`, as it would have been without."""
    tests: dict[str, TestResult] = {}
    for case in result.tests.values():
        name = function_of(case.name)
        tests[name] = _merged(tests.get(name), case._replace(name=name))
    return replace(result, tests=tests)


def function_of(node_id: str) -> str:
    path, separator, test = node_id.partition("::")
    return path + separator + test.partition("[")[0]


def _merged(old: TestResult | None, new: TestResult) -> TestResult:
    if old is None:
        return new
    worse = max(old, new, key=lambda test: _WORST_LAST.index(test.outcome))
    return worse._replace(seconds=old.seconds + new.seconds)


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
        f"{_PACKAGE}/sandbox": "sandbox",
        **{str(path.parent): "site-packages" for path in tool_paths().values()},
        str(checkout.home): "..",
        str(checkout.home.parent): "../..",
        str(checkout.python.stdlib): "lib",
        str(checkout.python.executable): "python",
    }
    for path, shown in places.items():
        if path.startswith("/") and not path.startswith(str(checkout.tree)):
            output = output.replace(os.path.relpath(path, checkout.tree) + "/", f"{shown}/")
        output = output.replace(path, shown)
    return _TEST_TIME.sub("", _OBJECT_ID.sub(r"\1...", _ADDRESS.sub("0x...", output)))
