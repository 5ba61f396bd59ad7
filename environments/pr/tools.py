"""The tools of `pr`: those that explore, and `submit`."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, model_validator

from code_review_env.environments.episodes.tools import Cost, Tool
from code_review_env.environments.repository_tools.tools import (
    ListFiles,
    ReadFile,
    RepoPath,
    RunPython,
    RunTests,
    Search,
)
from code_review_env.graders.findings import MOST_FINDINGS, Decision
from code_review_env.models import MAX_COMMENT_CHARS
from code_review_env.tasks.field_types import Code, Folded

_REMARKS = ("category", "comment", "confidence", "severity", "suggestion", "summary", "title")


class _WithRemarks(BaseModel):
    """Leaves out what reviewers add by habit. Any other field may be a slip, and is refused."""

    @model_validator(mode="before")
    @classmethod
    def _without_remarks(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {k: v for k, v in given.items() if k in cls.model_fields or k not in _REMARKS}


class Finding(_WithRemarks):
    model_config = ConfigDict(extra="forbid", frozen=True)

    path: RepoPath
    line: int = Field(ge=1, lt=1 << 31, description="In head.")
    comment: str | None = Field("", max_length=MAX_COMMENT_CHARS)
    reproducer: Code | None = Field(
        "", description="Code as for run_python, which fails because of the defect."
    )


class Submit(Tool, _WithRemarks):
    """Submit your review. It ends the episode."""

    name, cost = "submit", Cost.VERDICT

    verdict: Annotated[Decision, Folded] = Field(description="Whether the change may be merged.")
    findings: list[Finding] = Field(
        [],
        max_length=MOST_FINDINGS,
        description="One for each defect, as an object with path, line, comment and reproducer.",
    )


TOOLS: tuple[type[Tool], ...] = (ListFiles, ReadFile, Search, RunPython, RunTests, Submit)
