"""A tree with an agent's edits, which are all the state that a repair has."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial

from code_review_env.environments.episodes.tool_episode import Mistake
from code_review_env.environments.repair.tools import EditFile
from code_review_env.environments.repository_tools import exploring
from code_review_env.environments.repository_tools.tools import ReadFile
from code_review_env.errors import quoted
from code_review_env.repositories.edits import is_binary, rough_hunks, tree_diff
from code_review_env.repositories.patches import newline_of
from code_review_env.repositories.snapshots import Tree
from code_review_env.tasks.in_repositories import RepositoryTask
from code_review_env.tasks.workspaces import workspace_at

EDITED_BYTES = 4 << 20  # of all the files that have an edit

_LINES_AROUND = 3
_MOST_SHOWN_LINES = 40


@dataclass(frozen=True)
class Edited:
    task: RepositoryTask
    start: Tree
    edits: Mapping[str, bytes | None] = field(default_factory=dict)

    @cached_property
    def tree(self) -> Tree:
        return self.start.with_files(self.edits)

    @cached_property
    def diff(self) -> str:
        return tree_diff(self.start, self.tree, False, rough_hunks) if self.edits else ""

    def look(self, call: exploring.Look) -> str:
        tree, edits = (self.tree, self.edits) if call.version == "head" else (self.start, {})
        return exploring.look(call, lambda: tree, partial(workspace_at, self.task, tree, edits))

    def with_files(self, changes: Mapping[str, bytes | None]) -> "Edited":
        """Raises Mistake."""
        edits = {p: d for p, d in {**self.edits, **changes}.items() if d != self.start.get(p)}
        if sum(len(data or b"") for data in edits.values()) > EDITED_BYTES:
            raise Mistake(f"The edited files may hold {EDITED_BYTES >> 20} MiB in all.")
        return Edited(self.task, self.start, edits)

    def after(self, call: EditFile) -> tuple["Edited", str]:
        """And what to tell the agent. Raises Mistake."""
        path = exploring.tree_path(self.tree, call.path)
        if call.old:
            text, line = self._replaced(path, call)
        elif self.tree.get(path):
            raise Mistake(f"{path} is there already. Give the text to replace as old.")
        elif path in self.tree or self.tree.has_room_for(path):
            text, line = call.new, 1
        else:
            raise Mistake(f"No file can be at {quoted(call.path)}.")
        edited = self.with_files({path: text.encode(errors="surrogateescape")})
        last = line + min(call.new.count("\n"), _MOST_SHOWN_LINES) + _LINES_AROUND
        around = ReadFile(path=path, start=max(1, line - _LINES_AROUND), end=last)
        shown = "" if is_binary(edited.tree[path]) else exploring.read_file(edited.tree, around)
        return edited, f"{'Edited' if call.old else 'Made'} {path}.\n{shown}"

    def _replaced(self, path: str, call: EditFile) -> tuple[str, int]:
        """The new text, and the line of the edit. The file keeps its own kind of line end."""
        first_line = ReadFile(path=call.path, start=1, end=1)
        exploring.read_file(self.tree, first_line)  # says why it is no file
        text = self.tree[path].decode(errors="surrogateescape")
        old, new = (
            x.replace("\r\n", "\n").replace("\n", newline_of(text)) for x in (call.old, call.new)
        )
        if old not in text and call.old in text:  # in a file with line ends of both kinds
            old, new = call.old, call.new
        if (at := text.find(old)) < 0:
            raise Mistake(f"old is nowhere in {path}. Give it exactly, with its indentation.")
        if text.find(old, at + 1) >= 0:
            raise Mistake(f"old is in {path} more than once. Give more of the lines around it.")
        return text[:at] + new + text[at + len(old) :], text.count("\n", 0, at) + 1
