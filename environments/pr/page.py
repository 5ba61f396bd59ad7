"""`pr` in the playground. A visitor explores without using steps, and only submits for good."""

import posixpath
from collections import defaultdict
from pathlib import Path
from typing import Any, Literal

from code_review_env.environments.episodes.base import MISTAKE
from code_review_env.environments.episodes.page import Draft, Episode, Page
from code_review_env.environments.pr.tools import Submit
from code_review_env.environments.pr.trial import outlook
from code_review_env.environments.refusals import checked
from code_review_env.environments.repository_tools.exploring import tree_path
from code_review_env.environments.repository_tools.showing import matches_in, run_shown
from code_review_env.environments.repository_tools.tools import RunPython, RunTests, Search
from code_review_env.errors import NotFound, UserError, quoted
from code_review_env.graders import findings
from code_review_env.models import JudgedFinding, OtherPlace, PullRequestObservation
from code_review_env.repositories.edits import changed_lines, is_binary
from code_review_env.tasks.origins import REAL
from code_review_env.tasks.pull_requests import MOST_DEFECTS, PullRequestTask

_VERSIONS: tuple[Literal["base", "head"], ...] = ("base", "head")


class PullRequestPage(Page):
    template = Path(__file__).with_suffix(".html")
    tab, title = "Pull request", "Review a pull request, and prove what you find"
    intro = f"Its tests pass. It may be sound, or hide up to {MOST_DEFECTS} defects."
    is_first = True
    asides = ("browser", "matches", "runs", "tests")
    queued_asides = ("runs",)

    def action(self, episode: Episode, draft: Draft, button: str) -> dict[str, Any]:
        review = checked(Submit, {"verdict": button, "findings": draft.get("findings")})
        return Submit.action(review.model_dump(exclude_defaults=True))

    def starting_draft(self, episode: Episode) -> Draft:
        return {"findings": []}

    def values(self, episode: Episode, lingering: bool) -> dict[str, Any]:
        seen: PullRequestObservation = episode.observation
        setup = (task := _task(episode)).read_setup()
        modules = {
            path: setup.module_of(path) for path in filter(task.layout().is_source, seen.files)
        }
        values: dict[str, Any] = {"modules": modules, "rules": findings, "notes": {}, "faulty": ()}
        values["real"] = REAL
        values |= {version: task.tree(version) for version in _VERSIONS}
        return values | (_revealed(episode) if seen.judgement else {})

    def aside_actions(self, name: str, asked: Draft) -> list[dict[str, Any]]:
        if name == "runs":
            code = checked(RunPython, {"code": asked.get("code")}).code
            return [RunPython.action({"code": code, "version": v}) for v in _VERSIONS]
        if name == "matches":
            search = checked(Search, {"pattern": asked.get("pattern")})
            return [Search.action({"pattern": search.pattern})]
        return [RunTests.action({})] if name == "tests" else []

    def aside_values(self, episode: Episode, name: str, asked: Draft) -> dict[str, Any]:
        if name == "browser":
            version = "base" if asked.get("version") == "base" else "head"
            return {"version": version, **_place(episode, version, str(asked.get("path", "")))}
        seen = [*(step.before for step in episode.steps[1:]), episode.observation]
        outputs = [observation.result for observation in seen]
        if outputs[0].startswith(MISTAKE):
            no_tests = "This repository has no tests that can run here."
            raise UserError(no_tests if name == "tests" else outputs[0].removeprefix(MISTAKE))
        if name == "matches":
            return matches_in(outputs[0])
        shown = list(map(run_shown, outputs))
        if name == "tests":
            return {"outputs": shown}
        return {"outputs": shown, "outlook": outlook(_task(episode), asked["code"], *outputs)}


def _task(episode: Episode) -> PullRequestTask:
    return episode.pack[episode.observation.metadata["task_id"]].task_as(PullRequestTask)


def _place(episode: Episode, version: Any, given: str) -> dict[str, Any]:
    """A file's text, or what a folder holds."""
    task = _task(episode)
    path = tree_path(tree := task.tree(version), given)
    if path in tree:
        text = None if is_binary(tree[path]) else tree.text(path)
        module = task.read_setup().module_of(path) if task.layout().is_source(path) else ""
        return {"path": path, "text": text, "module": module}
    below = (
        posixpath.relpath(p, path or ".") for p in tree if p.startswith(f"{path}/".lstrip("/"))
    )
    names = {"".join(name.partition("/")[:2]) for name in below}
    if not names:
        raise NotFound(f"There is no {quoted(given)} in {version}.")
    return {"path": path, "names": sorted(names, key=lambda name: (name[-1] != "/", name))}


def _revealed(episode: Episode) -> dict[str, Any]:
    """Only what the last observation tells any agent."""
    judgement = episode.observation.judgement
    sent = episode.steps[-1].action.get("arguments", {}).get("findings", [])
    judged = [dict(written) | dict(paid) for written, paid in zip(sent, judgement.findings)]
    changed = changed_lines(episode.observation.diff)
    for finding in judged:  # whose line may then be nowhere on view
        finding["is_outside"] = finding["line"] not in changed.get(finding["path"], ())
    notes = defaultdict(list)  # by path and line
    reached = [  # for each defect, those of its other places that have a finding
        [place for place in defect.also if any(_is_at(place, f) for f in judgement.findings)]
        for defect in judgement.defects
    ]
    for number, (defect, places) in enumerate(zip(judgement.defects, reached), 1):
        notes[defect.path, defect.lines[-1]].append({"number": number, "origin": defect.origin})
        for place in places:
            notes[place.path, place.lines[-1]].append({"number": number, "place": place})
    marked = [*judgement.defects, *(place for places in reached for place in places)]
    for number, finding in enumerate(judged, 1):
        notes[finding["path"], finding["line"]].append({"number": number, **finding})
    return {
        "notes": dict(notes),
        "faulty": {(place.path, line) for place in marked for line in place.lines},
        "reached": reached,
        "judged": judged,
        "ignored": 0 if judged else len(sent),
    }


def _is_at(place: OtherPlace, finding: JudgedFinding) -> bool:
    is_near = any(abs(finding.line - line) <= findings.NEAR_LINES for line in place.lines)
    first, last = place.function or (0, 0)
    return finding.path == place.path and (is_near or first <= finding.line <= last)


PAGE = PullRequestPage()
