"""The playground's table of a task's cases, with how the last try did on them."""

from typing import Any, NamedTuple

from code_review_env.graders import Verdict, feedback
from code_review_env.tasks import Case


class CaseRow(NamedTuple):
    run: str
    expected: str
    actual: str | None = None
    passed: bool | None = None


def case_table(cases: tuple[Case, ...], verdict: Verdict | None) -> dict[str, Any]:
    public = [case for case in cases if not case.hidden]
    rows = [CaseRow(case.run, feedback.expected_text(case)) for case in public]
    ran = verdict is not None and bool(verdict.public or verdict.hidden_passed)
    for number, result in enumerate(verdict.public if verdict else ()):
        actual = feedback.actual_text(result)
        rows[number] = rows[number]._replace(actual=actual, passed=result.passed)
    return {
        "rows": rows,
        "hidden": len(cases) - len(public),
        "hidden_passed": verdict.hidden_passed if verdict and ran else None,
        "summary": _summary(verdict) if verdict else "",
    }


def _summary(verdict: Verdict) -> str:
    """The feedback without the failures, which the table shows."""
    text = feedback.tests_feedback(verdict)
    if not verdict.public:
        return text
    first, *rest = text.split("\n")
    return f"{first} {rest[-1]}" if verdict.status == "memory" else first
