"""Runs a submission against cases. Expected values stay here, outside the sandbox."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from code_review_env.graders.compare import longest_read, satisfies
from code_review_env.sandbox import (
    CPU_SECONDS,
    SANDBOX,
    Ending,
    Expression,
    Job,
    Outcome,
    Raised,
    Report,
    Returned,
    Sandbox,
    SandboxError,
)
from code_review_env.sandbox.one_file.codec import MAX_BYTES
from code_review_env.sandbox.one_file.jobs import RESULT_BYTES
from code_review_env.tasks import Case, FixTask


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    SYNTAX_ERROR = "syntax_error"
    CRASHED = "crashed"
    TIMEOUT = "timeout"
    MEMORY = "memory"


_STATUS_OF = {
    Ending.BAD_SYNTAX: Status.SYNTAX_ERROR,
    Ending.FAILED_TO_LOAD: Status.CRASHED,
    Ending.CRASHED: Status.CRASHED,
    Ending.TIMEOUT: Status.TIMEOUT,
}


class PublicResult(NamedTuple):
    case: Case
    outcome: Outcome
    passed: bool


@dataclass(frozen=True)
class Verdict:
    """Of hidden cases it holds only counts, so nothing made from it can reveal one."""

    status: Status
    total_tests: int
    public: Sequence[PublicResult] = ()
    hidden_passed: int = 0
    error: Raised | None = None  # why the code did not compile or load
    fenced: bool = False  # it did not compile, and has a Markdown fence
    time_limit: float = CPU_SECONDS

    @property
    def tests_passed(self) -> int:
        return sum(result.passed for result in self.public) + self.hidden_passed

    @property
    def hidden_failed(self) -> int:
        return self.total_tests - len(self.public) - self.hidden_passed

    @property
    def score(self) -> float:
        return self.tests_passed / self.total_tests


@dataclass(frozen=True)
class Suite:
    cases: Sequence[Case]
    solution: str = ""  # for `accept`
    time_limit: float = CPU_SECONDS
    setup: str = ""

    def run(
        self, code: str, probes: Sequence[str] = (), sandbox: Sandbox = SANDBOX
    ) -> tuple[Verdict, Sequence[Outcome]]:
        """The verdict, and the outcomes of `probes`, which are evaluated last."""
        public = [case for case in self.cases if not case.hidden]
        hidden = _in_drawn_order([case for case in self.cases if case.hidden], code)
        # Hidden inputs go in a later batch, or public results could carry them out.
        batches = [
            [Expression(case.run) for case in public],
            [Expression(source) for source in (*(case.run for case in hidden), *probes)],
        ]
        room = RESULT_BYTES + 4 * sum(len(case.expect or "") for case in self.cases)
        longest = max(
            (MAX_BYTES if c.accept else longest_read(c) for c in self.cases), default=MAX_BYTES
        )
        report = sandbox.run(Job(code, batches, self.setup, self.time_limit, room, longest))
        if report.ending != Ending.FINISHED:
            return self._unfinished(report, code), ()

        total = len(self.cases)
        outcomes = report.outcomes[:total]
        passes = self._judge(public + hidden, outcomes, sandbox)
        status = Status.PASSED
        if not all(passes):
            status = Status.MEMORY if any(map(_out_of_memory, outcomes)) else Status.FAILED
        results = [*map(PublicResult, public, outcomes, passes)]
        return Verdict(status, total, results, sum(passes[len(public) :])), report.outcomes[total:]

    def _unfinished(self, report: Report, code: str) -> Verdict:
        status = _STATUS_OF[report.ending]
        if status == Status.CRASHED and _out_of_memory(report.error):
            status = Status.MEMORY
        fenced = status == Status.SYNTAX_ERROR and ("```" in code or "~~~" in code)
        return Verdict(
            status, len(self.cases), error=report.error, fenced=fenced, time_limit=self.time_limit
        )

    def _judge(
        self, cases: list[Case], outcomes: Sequence[Outcome], sandbox: Sandbox
    ) -> list[bool]:
        passes = [not c.accept and satisfies(c, outcome) for c, outcome in zip(cases, outcomes)]
        questions = {
            number: Expression(case.accept, outcome.encoded)
            for number, (case, outcome) in enumerate(zip(cases, outcomes))
            if case.accept and isinstance(outcome, Returned)
        }
        if questions:
            # One batch each: a result that stalls `accept` fails its case and those after it.
            batches = [[], *([question] for question in questions.values())]
            report = sandbox.run(Job(self.solution, batches, self.setup, self.time_limit))
            if report.error:
                raise SandboxError("The task's solution, which `accept` needs, does not load.")
            for number, answer in zip(questions, report.outcomes):
                passes[number] = satisfies(_ACCEPTED, answer)
        return passes


_ACCEPTED = Case(run="result", compare="truthy")


def grade_fix(task: FixTask, code: str, sandbox: Sandbox = SANDBOX) -> Verdict:
    return Suite(task.cases, task.solution, task.time_limit).run(code, sandbox=sandbox)[0]


def _in_drawn_order(cases: list[Case], code: str) -> list[Case]:
    """An order that depends on the submission, so that answers can't be replayed by count."""
    draws = hashlib.shake_128(code.encode("utf-8", "surrogatepass")).digest(4 * len(cases))
    return [cases[i] for i in sorted(range(len(cases)), key=lambda i: draws[4 * i : 4 * i + 4])]


def _out_of_memory(outcome: Outcome | None) -> bool:
    return isinstance(outcome, Raised) and "MemoryError" in outcome.classes
