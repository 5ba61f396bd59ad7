"""The tools of `repair`: those that explore, `edit_file` and `submit`."""

from pydantic import ConfigDict, Field

from code_review_env.environments.episodes.tools import Cost, Tool
from code_review_env.environments.repository_tools.tools import (
    ListFiles,
    ReadFile,
    RepoPath,
    RunPython,
    RunTests,
    Search,
)
from code_review_env.repositories.patches import PATCH_CHARS
from code_review_env.tasks.field_types import Code


class EditFile(Tool):
    """Replace the one place in a file where old stands. With an empty old, make a new file."""

    name, cost = "edit_file", Cost.SLOW

    path: RepoPath = Field(description="From the repository's root.")
    old: Code = Field(description="The text as it is, without line numbers.")
    new: Code = Field(description="What takes its place.")


class Submit(Tool):
    """Submit your edits. It ends the episode."""

    model_config = ConfigDict(extra="ignore")  # such as a summary, which is no slip

    name, cost = "submit", Cost.VERDICT


class SubmitPatch(Tool):
    """Apply a unified diff, and submit. It is no model's tool, but stands for a written answer."""

    name, cost = "submit_patch", Cost.VERDICT

    patch: str = Field(max_length=PATCH_CHARS)


TOOLS: tuple[type[Tool], ...] = (ListFiles, ReadFile, Search, RunPython, RunTests, EditFile, Submit)
