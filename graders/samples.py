"""Grades a file of submissions as a stream, in order."""

import json
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, BaseModel, Field, ValidationError, model_validator

from code_review_env.errors import UserError, describe
from code_review_env.graders.cases import grade_fix
from code_review_env.graders.completions import completed
from code_review_env.graders.feedback import grade_row
from code_review_env.graders.repair import grade_patch
from code_review_env.parallel import thread_map
from code_review_env.repositories.snapshots import DamagedArchive
from code_review_env.tasks import FixTask, Library, Pack
from code_review_env.tasks.field_types import Code, TaskId
from code_review_env.tasks.files import read_rows
from code_review_env.tasks.repairs import RepairTask

_ANSWERS = ("code", "solution", "completion")


class _Sample(BaseModel):
    """`solution` is EvalPlus's name for `code`, and `completion` is human-eval's."""

    task_id: TaskId
    code: Code | None = None
    solution: Code | None = None
    completion: Code | None = None

    @model_validator(mode="before")
    @classmethod
    def _only_the_first_answer_counts(cls, row: Any) -> Any:
        if not isinstance(row, dict):
            return row
        given = [name for name in _ANSWERS if row.get(name) is not None]
        return {name: value for name, value in row.items() if name not in given[1:]}

    def program(self, task: FixTask) -> str:
        if self.completion is not None:
            return completed(task, self.completion)
        code = self.solution if self.code is None else self.code
        if code is None:
            raise UserError("code: Field required, or else solution or completion")
        return code


class _Prediction(BaseModel):
    """As SWE-bench has them. Its harness also takes null for an empty patch."""

    task_id: TaskId = Field(validation_alias=AliasChoices("instance_id", "task_id"))
    patch: str | None = Field(validation_alias=AliasChoices("model_patch", "patch"))


def grade_samples(pack: Pack, path: Path) -> Iterator[dict[str, Any]]:
    """A row that can't be graded gives an `error` and no score, and the rest go on."""

    @lru_cache(maxsize=1024)
    def task(task_id: str) -> FixTask:
        return Library().entry(pack, task_id).task_as(FixTask)

    def graded(row: Any) -> dict[str, Any]:
        if isinstance(row, dict) and ("instance_id" in row or {"model_patch", "patch"} & {*row}):
            given = _Prediction.model_validate(row)
            repair = Library().entry(pack, given.task_id).task_as(RepairTask)
            verdict = grade_patch(repair, given.patch or "")
            return {"reward": verdict.reward, "reason": verdict.feedback, **(verdict.counts or {})}
        sample = _Sample.model_validate(row)
        asked = task(sample.task_id)
        return grade_row(grade_fix(asked, sample.program(asked)))

    def grade(placed: tuple[str, Any]) -> dict[str, Any]:
        place, row = placed
        if isinstance(row, UserError):
            return {"task_id": None, "error": str(row)}
        named = row.get("instance_id", row.get("task_id")) if isinstance(row, dict) else None
        try:
            return {"task_id": _if_valid_json(named), **graded(row)}
        except (UserError, ValidationError, DamagedArchive) as error:
            reason = describe(error) if isinstance(error, ValidationError) else error
            return {"task_id": _if_valid_json(named), "error": f"{place}: {reason}"}

    return thread_map(grade, read_rows(path))


def _if_valid_json(value: Any) -> Any:
    """Python reads NaN, 1e999 and half a surrogate pair, which other readers refuse."""
    try:
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        return None
    return value
