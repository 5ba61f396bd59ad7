"""`repair` in the playground. A visitor edits and runs without using steps, and submits once."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from code_review_env.environments.episodes.page import Draft, Episode, Page
from code_review_env.environments.episodes.tool_episode import Mistake
from code_review_env.environments.refusals import checked
from code_review_env.environments.repair.editing import Edited
from code_review_env.environments.repair.tools import SubmitPatch
from code_review_env.environments.repository_tools.exploring import tree_path
from code_review_env.environments.repository_tools.showing import matches_in, run_shown
from code_review_env.environments.repository_tools.tools import RunPython, RunTests, Search
from code_review_env.errors import UserError, quoted
from code_review_env.repositories.edits import is_binary
from code_review_env.repositories.patches import PATCH_CHARS, newline_of
from code_review_env.tasks.repairs import RepairTask

_MOST_SHOWN_CHARS = 60_000  # of a diff


class _Draft(BaseModel):
    files: dict[str, str] = Field({}, max_length=50)  # the whole text of each that was edited


class RepairPage(Page):
    template = Path(__file__).with_suffix(".html")
    tab, title = "Repair", "Mend a real bug in a repository"
    intro = "Find the cause and edit it. The tests of the real fix judge the result."
    asides = ("file", "changes", "matches", "runs", "tests")
    queued_asides = ("changes", "matches", "runs", "tests")

    def starting_draft(self, episode: Episode) -> Draft:
        return {"files": {}, "code": ""}

    def action(self, episode: Episode, draft: Draft, button: str) -> dict[str, Any]:
        if not (patch := _edited(episode, draft).diff):
            raise UserError("Nothing is edited yet, so nothing was submitted.")
        if len(patch) > PATCH_CHARS:
            raise UserError(f"The edits come to over {PATCH_CHARS:,} characters.")
        return SubmitPatch.action({"patch": patch})

    def values(self, episode: Episode, lingering: bool) -> dict[str, Any]:
        tree = _task(episode).stored_tree("base")
        is_source = _task(episode).layout().is_source
        paths = sorted(tree, key=lambda path: (not is_source(path), path))
        return {"paths": paths, "most": _MOST_SHOWN_CHARS}

    def aside_values(self, episode: Episode, name: str, asked: Draft) -> dict[str, Any]:
        edited = _edited(episode, asked)
        if name == "file":
            path = tree_path(edited.start, str(asked.get("path", ""))[:1000])
            if is_binary(edited.start.get(path, b"")) or not _can_hold(edited, path):
                raise UserError(f"{quoted(path)} can't be edited.")
            return {"path": path, "text": edited.start.text(path).replace("\r\n", "\n")}
        if name == "changes":
            return {"diff": edited.diff, "most": _MOST_SHOWN_CHARS}
        try:
            if name == "matches":
                return matches_in(edited.look(checked(Search, {"pattern": asked.get("pattern")})))
            call = (
                checked(RunPython, {"code": asked.get("code")})
                if name == "runs"
                else RunTests(select="")
            )
            return {"shown": run_shown(edited.look(call))}
        except Mistake as mistake:
            raise UserError(str(mistake)) from None


def _task(episode: Episode) -> RepairTask:
    return episode.pack[episode.observation.metadata["task_id"]].task_as(RepairTask)


def _can_hold(edited: Edited, path: str) -> bool:
    return path in edited.tree or edited.tree.has_room_for(path)


def _edited(episode: Episode, draft: Draft) -> Edited:
    """A text area has only one kind of line end, and each file gets its own back."""
    edited = Edited(task := _task(episode), task.stored_tree("base"))
    for path, text in checked(_Draft, {"files": draft.get("files") or {}}).files.items():
        if not _can_hold(edited, path):
            raise UserError(f"No file can be at {quoted(path)}.")
        text = text.replace("\n", newline_of(edited.start.text(path)))
        try:
            edited = edited.with_files({path: text.encode(errors="replace")})
        except Mistake as mistake:
            raise UserError(str(mistake)) from None
    return edited


PAGE = RepairPage()
