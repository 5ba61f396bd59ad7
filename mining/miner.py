"""Makes a pack of tasks from git repositories, several at a time."""

import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import replace
from functools import partial
from pathlib import Path

from code_review_env.errors import UserError
from code_review_env.mining import store
from code_review_env.mining.harvest import Harvest, Scope, Turn
from code_review_env.mining.history import local_copy, name_of, shown_source
from code_review_env.mining.jobs import told
from code_review_env.mining.learning import Learner, Progress
from code_review_env.mining.outcomes import Outcome, counted
from code_review_env.mining.project import Project
from code_review_env.mining.settings import RepositorySettings
from code_review_env.mining.store import Store
from code_review_env.mining.workers import Crew, crew_of
from code_review_env.repositories.snapshots import archive_path, open_archive

__all__ = ["Outcome", "Progress", "Scope", "counted", "mine"]


def mine(
    sources: Sequence[str],
    out: Path,
    scope: Scope | None = None,
    progress: Progress = lambda results, unit, total, title: results,
    settings: Mapping[str, RepositorySettings] | None = None,
    cluster: str | None = None,
) -> Iterator[Outcome]:
    """Each repository's tasks are in the pack by the time that its outcome is given.

    `settings` are by the repositories' names. `cluster` is the address of a Dask scheduler.
    """
    names = list(map(name_of, sources))
    have_splits = [threading.Event() for _ in sources]
    outcomes: list[Future[Outcome]] = []

    def turn_has_come(place: int, waits: bool) -> bool:
        return all(event.wait(None if waits else 0) for event in have_splits[:place])

    def one(place: int, namesakes: list[Future[Outcome]]) -> Outcome:
        outcome, started = Outcome(shown_source(sources[place])), time.monotonic()
        to_come = len({*names[place:]} - pack.plans.keys() | {names[place]})
        turn = Turn(partial(turn_has_come, place), have_splits[place].set, to_come)
        try:
            wait(namesakes)
            with local_copy(sources[place]) as folder:
                own = (settings or {}).get(names[place], RepositorySettings())
                project = Project(names[place], folder, (scope or Scope()).seed, settings=own)
                _mine_one(pack, project, scope or Scope(), crew, progress, turn, outcome)
        except UserError as error:
            outcome.error = str(error)
        except BrokenPipeError:
            raise
        except Exception as error:
            outcome.error = f"It failed unexpectedly. The next run resumes it. {told(error)}"
        finally:
            turn.end()
        outcome.seconds = time.monotonic() - started
        return outcome

    with store.opened(out) as pack:
        threads = None
        try:
            with crew_of(cluster) as crew:
                # One more than there are workers, so that none waits while a suite is surveyed.
                threads = ThreadPoolExecutor(crew.size + 1)
                for place, name in enumerate(names):
                    namesakes = [done for done, other in zip(outcomes, names) if other == name]
                    outcomes.append(threads.submit(one, place, namesakes))
                yield from (outcome.result() for outcome in outcomes)
        finally:
            if threads:
                threads.shutdown(cancel_futures=True)


def _mine_one(
    pack: Store,
    project: Project,
    scope: Scope,
    crew: Crew,
    progress: Progress,
    turn: Turn,
    outcome: Outcome,
) -> None:
    history = project.history
    if not (commits := [c for c in history.commits(scope.commits) if c.date >= scope.since]):
        raise UserError("It has no commit since that date. Give an earlier --since.")
    name, journal = pack.journal(project.name, history.root())
    if pack.tasks_of(name):
        open_archive(archive_path(pack.folder, name))  # no work goes into a damaged pack
    project = replace(project, name=name)
    learner = Learner(project, commits, journal, crew.mapper(history), progress)
    Harvest(pack, project, commits, journal, learner, scope, turn).run(outcome)
