"""`pr`: explore one pull request with tools, then submit one review."""

from functools import partial
from typing import Any

from code_review_env.environments.episodes.base import StepOutcome
from code_review_env.environments.episodes.prompts import EPISODE_OVER
from code_review_env.environments.episodes.selection import Selection
from code_review_env.environments.episodes.tool_episode import ToolEnvironment
from code_review_env.environments.episodes.tools import Tool
from code_review_env.environments.pr import rule_agent
from code_review_env.environments.pr.answers import read_review
from code_review_env.environments.pr.other_places import other_places
from code_review_env.environments.pr.prompt import MOST_STEPS, pull_request_prompt
from code_review_env.environments.pr.tools import TOOLS, Submit
from code_review_env.environments.repository_tools import exploring
from code_review_env.environments.repository_tools.spec import ready_to_play
from code_review_env.graders.findings import (
    Claim,
    PullRequestVerdict,
    grade_pull_request,
    mend_of,
    review_feedback,
)
from code_review_env.models import Judgement, PullRequestAction, PullRequestObservation
from code_review_env.sandbox.runners import REPOSITORY_SANDBOX
from code_review_env.tasks.disputes import Dispute
from code_review_env.tasks.pull_requests import PullRequestTask
from code_review_env.tasks.workspaces import workspace_of


class PullRequestEnvironment(ToolEnvironment[PullRequestAction, PullRequestObservation]):
    name, tools, most_steps = "pr", TOOLS, MOST_STEPS
    action_type, observation_type = PullRequestAction, PullRequestObservation
    tool_instruction = "You can call tools. Explore as you see fit, and end by calling `submit`."

    verdict: PullRequestVerdict | None = None

    @classmethod
    def read_action(
        cls, said: str, seen: PullRequestObservation | None = None
    ) -> tuple[PullRequestAction, bool]:
        review = read_review(said)
        action = Submit.action(review.model_dump()) if review else {"tool": cls.FORFEIT}
        return PullRequestAction(**action), review is not None

    @classmethod
    def rule_action(cls, seen: PullRequestObservation) -> PullRequestAction:
        return PullRequestAction(**rule_agent.next_call(seen))

    @property
    def task_id(self) -> str:
        return self._task.id

    def _begin(self, selection: Selection) -> None:
        self._task = ready_to_play(selection.entries[0], PullRequestTask, selection.pack)
        self._prompt = pull_request_prompt(self._task)
        self.verdict, self.result = None, ""

    def _use(self, call: Tool) -> str | StepOutcome:
        task = self._task
        if isinstance(call, exploring.Look):
            workspace = partial(workspace_of, task, call.version)
            return exploring.look(call, partial(task.tree, call.version), workspace)
        assert isinstance(call, Submit)
        # Whatever the findings, or an error would tell that one of them is near a defect.
        REPOSITORY_SANDBOX.self_test()
        head = task.tree("head")
        claims = [
            Claim(exploring.tree_path(head, finding.path), finding.line, finding.reproducer or "")
            for finding in call.findings
        ]
        outcome = self._end(grade_pull_request(task, call.verdict, claims))
        findings = [finding.model_dump(exclude={"reproducer"}) for finding in call.findings]
        review = {"verdict": call.verdict, "findings": findings}
        assert self.verdict is not None
        place: dict[str, Any] = {"task_id": task.id, "repo": task.repo, "commit": task.commit}
        self.disputes = [
            Dispute(**place, **judged.claim._asdict(), comment=written.comment or "")
            for judged, written in zip(self.verdict.findings, call.findings)
            if judged.is_disputed
        ]
        return outcome._replace(record=outcome.record | review)

    def _unanswered(self) -> StepOutcome:
        return self._end(grade_pull_request(self._task, None))

    def _end(self, verdict: PullRequestVerdict) -> StepOutcome:
        feedback = review_feedback(self._task, verdict)
        self.verdict = verdict
        return StepOutcome(verdict.reward, feedback, {"difficulty": self._task.difficulty}, True)

    def _observe(self, **shared: Any) -> PullRequestObservation:
        task, verdict = self._task, self.verdict
        return PullRequestObservation(
            repo=task.repo,
            difficulty=task.difficulty,
            title=task.title,
            description=task.description,
            diff=task.diff,
            files=list(task.files),
            result=self.result,
            steps_left=self.steps_left,
            prompt=EPISODE_OVER if verdict else self._prompt,
            review=verdict.counts if verdict else None,
            judgement=_judgement(task, verdict) if verdict else None,
            **shared,
        )


def _judgement(task: PullRequestTask, verdict: PullRequestVerdict) -> Judgement:
    findings = [
        {
            "path": claim.path,
            "line": claim.line,
            "defect": defect,
            "credit": match.credit,
            "why": why,
            "located": match.located,
            "loose": match.is_loose,
            "disputed": is_disputed,
        }
        for claim, defect, match, why, is_disputed in verdict.findings
    ]
    defects = [
        defect.model_dump(include={"path", "lines", "origin"})
        | {"also": other_places(task, defect)}
        for defect in task.defects
    ]
    fields = {"findings": findings, "defects": defects, "mend": mend_of(task)}
    return Judgement.model_validate({"verdict": verdict.decision, **fields})
