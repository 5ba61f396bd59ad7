"""The five tools that explore a repository."""

from typing import Annotated, Literal

from pydantic import Field

from code_review_env.environments.episodes.tools import Cost, Tool
from code_review_env.tasks.field_types import Code, Folded

Version = Annotated[
    Literal["head", "base"],
    Folded,
    Field(description="head is after the change, and base before it."),
]
RepoPath = Annotated[str, Field(max_length=1000)]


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
