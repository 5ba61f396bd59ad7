"""`repair`: explore and edit one repository with tools, then submit the edits."""

import re
from typing import Any

from code_review_env.environments.episodes.answers import json_objects
from code_review_env.environments.episodes.base import StepOutcome
from code_review_env.environments.episodes.prompts import EPISODE_OVER
from code_review_env.environments.episodes.selection import Selection
from code_review_env.environments.episodes.tool_episode import ToolEnvironment
from code_review_env.environments.episodes.tools import Tool, unquoted
from code_review_env.environments.repair.editing import Edited
from code_review_env.environments.repair.prompt import MOST_STEPS, repair_prompt
from code_review_env.environments.repair.tools import TOOLS, EditFile, Submit, SubmitPatch
from code_review_env.environments.repository_tools.exploring import Look
from code_review_env.environments.repository_tools.spec import ready_to_play
from code_review_env.graders.repair import RepairVerdict, grade_repair
from code_review_env.models import RepairAction, RepairObservation
from code_review_env.repositories.patches import DoesNotApply, changes_in
from code_review_env.tasks.repairs import RepairTask

_DIFF_START = re.compile(r"(?m)^(diff --git |--- \S.*\n\+\+\+ )")
_FENCE = re.compile(r"(?m)^`{3,}")


class RepairEnvironment(ToolEnvironment[RepairAction, RepairObservation]):
    name, tools, most_steps = "repair", TOOLS, MOST_STEPS
    action_type, observation_type = RepairAction, RepairObservation
    tool_instruction = "You can call tools. Find the cause, edit it, and end by calling `submit`."

    verdict: RepairVerdict | None = None

    @classmethod
    def tool(cls, name: str) -> type[Tool]:
        return SubmitPatch if name == SubmitPatch.name else super().tool(name)

    @classmethod
    def read_action(
        cls, said: str, seen: RepairObservation | None = None
    ) -> tuple[RepairAction, bool]:
        if start := _DIFF_START.search(said):
            patch = _FENCE.split(said[start.start() :], maxsplit=1)[0]
            return RepairAction(**SubmitPatch.action({"patch": patch})), True
        for fields in json_objects(said):
            name = fields.get("tool", fields.get("name"))
            arguments = unquoted(fields.get("arguments") or {}, dict)
            if any(name == tool.name for tool in cls.tools) and isinstance(arguments, dict):
                named = {str(key): value for key, value in arguments.items()}
                return RepairAction(tool=str(name), arguments=named), True
        return RepairAction(tool=cls.FORFEIT), False

    @classmethod
    def rule_action(cls, seen: RepairObservation) -> RepairAction:
        """No rule can repair a repository, so this is the floor."""
        return RepairAction(**Submit.action({}))

    @property
    def task_id(self) -> str:
        return self._task.id

    def _begin(self, selection: Selection) -> None:
        self._task = task = ready_to_play(selection.entries[0], RepairTask, selection.pack)
        self._prompt, self._edited = repair_prompt(task), Edited(task, task.stored_tree("base"))
        self.verdict, self.result = None, ""

    def _use(self, call: Tool) -> str | StepOutcome:
        edited = self._edited
        if isinstance(call, Look):
            return edited.look(call)
        if isinstance(call, EditFile):
            self._edited, reply = edited.after(call)
            return reply
        if isinstance(call, SubmitPatch) and call.patch.strip():
            try:
                edited = edited.with_files(changes_in(call.patch, edited.tree))
            except DoesNotApply as error:
                return self._end(RepairVerdict(0.0, f"The patch doesn't apply: {error}."))
        outcome = self._end(grade_repair(self._task, edited.edits))
        self._edited = edited
        return outcome

    def _unanswered(self) -> StepOutcome:
        return self._end(RepairVerdict(0.0, "Nothing was submitted."))

    def _end(self, verdict: RepairVerdict) -> StepOutcome:
        self.verdict = verdict
        record = {"difficulty": self._task.difficulty}
        return StepOutcome(verdict.reward, verdict.feedback, record, True)

    def _observe(self, **shared: Any) -> RepairObservation:
        task, verdict = self._task, self.verdict
        return RepairObservation(
            repo=task.repo,
            difficulty=task.difficulty,
            problem=task.problem,
            diff=self._edited.diff,
            result=self.result,
            steps_left=self.steps_left,
            prompt=EPISODE_OVER if verdict else self._prompt,
            tests=dict(verdict.counts) if verdict and verdict.counts else None,
            **shared,
        )
