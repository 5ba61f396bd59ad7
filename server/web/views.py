"""An episode as HTML. The templates escape all text, and are given nothing that is hidden."""

from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from code_review_env.environments.code import TRIES
from code_review_env.environments.review.prompt import review_rules
from code_review_env.graders import StageVerdict, Verdict, episodes, feedback, refactor
from code_review_env.graders.review import LADDER, Rung
from code_review_env.models import CodeFixObservation, CodeReviewObservation, RefactorObservation
from code_review_env.server.web.links import make_link
from code_review_env.server.web.listings import change_lines, coloured, diff_lines, prose
from code_review_env.server.web.plays import Play
from code_review_env.server.web.snippets import curl_snippet, python_snippet
from code_review_env.tasks import Case, FixTask, RefactorTask

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(
    TRIES=TRIES, RIGHT=episodes.RIGHT, CLEARING=refactor.CLEARING_REWARD, coloured=coloured
)
_TEMPLATES.filters.update(score="{:.2f}".format, prose=prose)

_SHORT_RUNGS = {
    Rung.EXPLAINED: "Bug flagged, rated and named",
    Rung.SEVERITY_ONLY: "Bug flagged and rated",
    Rung.COMMENT_ONLY: "Bug flagged and named",
    Rung.FLAGGED_ONLY: "Bug only flagged",
    Rung.SAFE_IGNORED: "Safe change ignored",
    Rung.TRIVIAL_APPROVED: "Trivial change approved",
}


class Panes(NamedTuple):
    status: str
    task: str
    result: str


class TestRow(NamedTuple):
    run: str
    expected: str
    actual: str | None = None
    passed: bool | None = None


def render(template: str, macro: str, /, **values: Any) -> str:
    return str(getattr(_TEMPLATES.get_template(f"{template}.html").module, macro)(**values))


def panes(play: Play, after_a_turn: bool) -> Panes:
    seen, state = play.observation, play.environment.state
    if isinstance(seen, CodeReviewObservation):
        values = _review(play, seen, judged=after_a_turn or seen.done)
    elif isinstance(seen, CodeFixObservation):
        values = _fix(play, seen)
    else:
        values = _refactor(play, seen)
    payment = episodes.train_payment(vars(state)) if state.done else None
    values.update(seen=seen, state=state, payment=payment, link=make_link(play.arguments))
    view = _TEMPLATES.get_template(f"{play.env}.html").make_module(values)
    return Panes(*(str(getattr(view, pane)()) for pane in Panes._fields))


def connect(play: Play, page_url: str, needs_token: bool) -> str:
    server = page_url.rpartition("/web")[0]
    return render(
        "parts",
        "connect",
        link=page_url + make_link(play.arguments),
        python=python_snippet(play, server),
        curl=curl_snippet(play, server, needs_token),
        needs_token=needs_token,
    )


def editor_text(play: Play) -> str:
    seen = play.observation
    if isinstance(seen, CodeFixObservation):
        return play.turns[-1].action["fixed_code"] if play.turns else seen.broken_code
    return seen.messy_code if isinstance(seen, RefactorObservation) else ""


def _review(play: Play, seen: CodeReviewObservation, judged: bool) -> dict[str, Any]:
    """A judged diff stays on the screen, beside its explanation."""
    turn = play.turns[-1] if judged and play.turns else None
    shown = turn.before if turn else seen
    assert isinstance(shown, CodeReviewObservation) and shown.current_diff
    rung = next((r for r in Rung if turn and seen.feedback.startswith(f"{r}. ")), None)
    ladder = [
        (_SHORT_RUNGS.get(r, r), rewards[shown.task_difficulty == "hard"], r is rung)
        for r, rewards in LADDER.items()
        if r is not Rung.FORFEIT
    ]
    groups = episodes.rewards_by("difficulty", vars(play.environment.state)) if seen.done else {}
    return {
        "shown": shown,
        "lines": diff_lines(shown.current_diff.diff_text),
        "answer": turn and turn.action,
        "rung": rung,
        "explanation": seen.feedback.removeprefix(f"{rung}. "),
        "ladder": sorted(ladder, key=lambda row: -row[1]),
        "rules": review_rules(),
        "score_parts": {
            name: episodes.review_score_parts(got, name) for name, got in groups.items()
        },
        "clamp": episodes.clamp,
    }


def _fix(play: Play, seen: CodeFixObservation) -> dict[str, Any]:
    task = play.pack[seen.task_id].task_as(FixTask)
    verdict = play.turns[-1].verdict if play.turns else None
    assert not isinstance(verdict, StageVerdict)
    change = change_lines(seen.broken_code, editor_text(play))
    return {"tests": _tests(task.cases, verdict), "verdict": verdict, "change": change}


def _refactor(play: Play, seen: RefactorObservation) -> dict[str, Any]:
    state = play.environment.state
    task = play.pack[seen.metadata["task_id"]].task_as(RefactorTask)
    stage = next(stage for stage in task.stages if stage.stage == seen.stage)
    last = play.turns[-1].verdict if play.turns else None
    assert not isinstance(last, Verdict)
    verdict = None if play.is_at_a_fresh_start else last
    findings = verdict.findings if verdict else play.first_findings
    return {
        "stages": [s.stage for s in task.stages if state.difficulty in ("all", s.stage)],
        "stage_rewards": episodes.rewards_by("stage", vars(state)),
        "cleared": {step["stage"] for step in state.history if step["cleared"]},
        "description": stage.description,
        "goal": str(stage.goal),
        "last": last,
        "verdict": verdict,
        "findings": findings,
        "tests": _tests(stage.cases, verdict.tests if verdict else None),
    }


def _tests(cases: tuple[Case, ...], verdict: Verdict | None) -> dict[str, Any]:
    public = [case for case in cases if not case.hidden]
    rows = [TestRow(case.run, feedback.expected_text(case)) for case in public]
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
