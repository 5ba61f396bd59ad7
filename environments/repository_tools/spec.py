"""What the environments that are played in a repository share."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

from pydantic import BaseModel

from code_review_env.environments.episodes.spec import Spec
from code_review_env.errors import UserError, quoted
from code_review_env.registry import Trajectory
from code_review_env.repositories import runtimes
from code_review_env.repositories.snapshots import DamagedArchive, archive_path, open_archive
from code_review_env.sandbox import SandboxError
from code_review_env.sandbox.runners import WARM, Need, RunnerName, require_layers, runner_for
from code_review_env.tasks import Entry, Pack
from code_review_env.tasks.field_types import DifficultyOrAll
from code_review_env.tasks.in_repositories import RepositoryTask
from code_review_env.tasks.integrity import misfits

# Past these, each is checked or installed when it is first played, so that a pack opens quickly.
_MOST_TASKS_AT_ONCE, _MOST_RUNTIMES_AT_ONCE = 2000, 8

TaskT = TypeVar("TaskT", bound=RepositoryTask)


class _Needs(BaseModel, frozen=True):
    python: str | None = None
    runner: RunnerName = "warm"
    needs: tuple[Need, ...] = ()
    requirements: tuple[str, ...] = ()


class RepositorySpec(Spec[TaskT]):
    default_pack = "projects"

    def episode_score(self, trajectory: Trajectory) -> float:
        return float(trajectory["rewards"][-1])

    def payment(self, trajectory: Trajectory) -> float:
        return self.episode_score(trajectory)

    def self_test_sandbox(self) -> None:
        WARM.self_test()

    def prepare(self, pack: Pack) -> None:
        entries = pack.select(self.name)
        for entry in {(entry.folder, entry.repo): entry for entry in entries}.values():
            assert entry.folder is not None
            path = archive_path(entry.folder, entry.repo)
            if len(entries) <= _MOST_TASKS_AT_ONCE or not path.is_file():
                with _needed_by(entry):
                    open_archive(path)
        for entry in entries if len(entries) <= _MOST_TASKS_AT_ONCE else ():
            task = entry.task_as(self.task_type)
            for misfit in misfits(task, task.archive):
                raise UserError(f"{task.archive_file}: task {quoted(task.id)}: {misfit}")
        wanted = {_Needs.model_validate_json(entry.json): entry for entry in entries[::-1]}
        # What is quick to find missing comes before any download.
        for (python, runner, needs), entry in {
            (n.python, n.runner, n.needs): entry for n, entry in wanted.items()
        }.items():
            with _needed_by(entry):
                runtimes.interpreter(python)
                if runner != "warm":
                    runner_for(runner, needs).self_test()
        for runtime, entry in wanted.items() if len(wanted) <= _MOST_RUNTIMES_AT_ONCE else ():
            with _needed_by(entry):
                runtimes.install(runtime.python, runtime.requirements)

    def baseline_episodes(
        self, pack: Pack, difficulty: DifficultyOrAll
    ) -> dict[str, Mapping[str, Any]]:
        return {first.id: {"task_id": first.id} for first in pack.select(self.name, difficulty)[:1]}


def ready_to_play(entry: Entry, kind: type[TaskT], pack: Pack) -> TaskT:
    """Raises now, and not in the midst of an episode."""
    require_layers()
    _ = WARM.root
    task = entry.task_as(kind)
    if len(pack.select(entry.env)) > _MOST_TASKS_AT_ONCE:
        for misfit in misfits(task, task.archive):
            raise DamagedArchive(f"Task {quoted(task.id)} can't be played. {misfit}")
    return task


@contextmanager
def _needed_by(entry: Entry) -> Iterator[None]:
    try:
        yield
    except (UserError, SandboxError) as error:
        kind = type(error) if isinstance(error, UserError) else UserError
        raise kind(f"{error} Task {quoted(entry.id)} needs it.") from None
