"""The six tools of `pr`."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

from code_review_env.environments.tools import Cost, Tool
from code_review_env.graders.findings import MOST_FINDINGS, Decision
from code_review_env.models import MAX_COMMENT_CHARS
from code_review_env.tasks.field_types import Code, Folded

Version = Annotated[
    Literal["head", "base"],
    Folded,
    Field(description="head is after the change, and base before it."),
]
RepoPath = Annotated[str, Field(max_length=1000)]
_REMARKS = ("category", "comment", "confidence", "severity", "suggestion", "summary", "title")


class ListFiles(Tool):
    """List the paths below a folder."""

    name, cost = "list_files", Cost.QUICK

    path: RepoPath = Field("", description="A folder. By default, the whole repository.")
    version: Version = "head"


class ReadFile(Tool):
    """Read a file, with line numbers."""

    name, cost = "read_file", Cost.QUICK

    path: RepoPath = Field(description="From the repository's root.")
    start: int = Field(1, ge=1, description="The first line, counted from 1.")
    end: int | None = Field(None, ge=1, description="The last line.")
    version: Version = "head"


class Search(Tool):
    """Find the lines that match a regular expression."""

    name, cost = "search", Cost.RUN

    pattern: str = Field(max_length=1000, description="In the syntax of Python's re.")
    path: RepoPath = Field("", description="A file or folder. By default, the whole repository.")
    version: Version = "head"


class RunPython(Tool):
    """Run Python in the repository. Code that defines test_* functions runs under pytest."""

    name, cost = "run_python", Cost.RUN

    code: Code = Field(description="A script, or tests, which may use the repository's fixtures.")
    version: Version = "head"


class RunTests(Tool):
    """Run the repository's tests."""

    name, cost = "run_tests", Cost.RUN

    select: RepoPath = Field("", description="A path or a pytest node id. By default, all tests.")
    version: Version = "head"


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
