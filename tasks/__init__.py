"""Tasks as frozen models, and the packs that hold them."""

from code_review_env.tasks.library import Library, open_pack
from code_review_env.tasks.loading import PackError, write_pack
from code_review_env.tasks.models import (
    Case,
    FixTask,
    RefactorTask,
    ReviewTask,
    Stage,
    Task,
)
from code_review_env.tasks.pack import Entry, Pack

__all__ = [
    "Case",
    "Entry",
    "FixTask",
    "Library",
    "Pack",
    "PackError",
    "RefactorTask",
    "ReviewTask",
    "Stage",
    "Task",
    "open_pack",
    "write_pack",
]
