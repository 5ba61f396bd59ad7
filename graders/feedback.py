"""The one place where verdicts on code become words."""

from typing import Any

from code_review_env.graders.cases import PublicResult, Status, Verdict
from code_review_env.graders.compare import worth_reading
from code_review_env.graders.refactor import StageVerdict
from code_review_env.sandbox import CodecError, Raised
from code_review_env.sandbox.one_file.confinement import MEMORY_BYTES
from code_review_env.sandbox.one_file.jobs import wall_seconds
from code_review_env.tasks import Case
from code_review_env.tasks.literals import to_literal

_MAX_CHARS = 400
_MOST_FAILURES = 10
_MOST_FINDINGS = 50
_MANNER = {"exact": "", "approx": "about ", "unordered": "in any order "}


def expected_text(case: Case) -> str:
    if case.raises:
        return f"raises {case.raises}"
    if case.accept:
        return _short(f"a result for which {case.accept}")
    if case.compare == "truthy":
        return f"a value as true or false as {_short(case.expect or 'True')}"
    return _short(f"{_MANNER[case.compare]}{case.expect}")


def actual_text(result: PublicResult) -> str:
    if isinstance(result.outcome, Raised):
        return _short(f"raised {result.outcome}")
    if not worth_reading(result.case, result.outcome):
        return f"a value of {result.outcome.size >> 10} KiB"
    try:
        return _short(to_literal(result.outcome.value()))
    except (CodecError, RecursionError):
        return "something that is not a plain value"


def tests_feedback(verdict: Verdict) -> str:
    match verdict.status:
        case Status.PASSED:
            return f"All {verdict.total_tests} tests passed."
        case Status.SYNTAX_ERROR:
            advice = " It has a Markdown code fence: send only the code." if verdict.fenced else ""
            return f"The code does not compile: {_short(str(verdict.error))}.{advice}"
        case Status.TIMEOUT:
            return (
                f"The code timed out and was killed. It gets {verdict.time_limit:g} s of CPU time "
                f"and {wall_seconds(verdict.time_limit):.3g} s by the clock."
            )
        case _ if verdict.error:
            return f"The code crashed on load: {_short(str(verdict.error))}."
        case Status.CRASHED:
            return "The code crashed or ended the interpreter before the tests were over."

    lines = [f"{verdict.tests_passed} of {verdict.total_tests} tests passed."]
    failures = [result for result in verdict.public if not result.passed]
    for result in failures[:_MOST_FAILURES]:
        lines.append(f"FAILED {_short(result.case.run)}")
        lines.append(f"  expected: {expected_text(result.case)}")
        lines.append(f"  actual:   {actual_text(result)}")
    if len(failures) > _MOST_FAILURES:
        lines.append(f"{_count(len(failures) - _MOST_FAILURES, 'more public test')} failed.")
    if verdict.hidden_failed:
        lines.append(f"{_count(verdict.hidden_failed, 'hidden test')} failed.")
    if verdict.status == Status.MEMORY:
        lines.append(f"The code ran out of memory. It gets {MEMORY_BYTES >> 20} MiB.")
    return "\n".join(lines)


def stage_feedback(verdict: StageVerdict) -> str:
    lines = [tests_feedback(verdict.tests)]
    if verdict.findings is None:
        lines.append("Ruff can't read this code, so its quality is 0.")
    else:
        lines.append(f"Ruff: {_count(len(verdict.findings), 'finding')}.")
        for finding in verdict.findings[:_MOST_FINDINGS]:
            lines.append(f"  {finding.code} line {finding.line}: {_short(finding.message)}")
    missed = verdict.missed_goal
    lines.append(f"Goal missed: {_short(missed)}" if missed else "Goal met.")
    return "\n".join(lines)


def grade_row(verdict: Verdict) -> dict[str, Any]:
    """A verdict as `/grade` and the `grade` command give it."""
    return {
        "score": verdict.score,
        "tests_passed": verdict.tests_passed,
        "total_tests": verdict.total_tests,
        "status": verdict.status.value,
        "feedback": tests_feedback(verdict),
    }


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _short(text: str) -> str:
    """Cut to length, and free of the lone surrogates that JSON can't carry."""
    cut = text if len(text) <= _MAX_CHARS else f"{text[:_MAX_CHARS]}..."
    return cut.encode("utf-8", "backslashreplace").decode()
