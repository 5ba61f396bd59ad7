"""The workers that run a repository's jobs: this machine's cores, or a cluster's."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from code_review_env.mining.project import Project
from code_review_env.parallel import Workers, cores
from code_review_env.sandbox.runners import WARM

_SPARE_WORKERS = 2  # since some are always waiting for the package index


class Crew:
    def __init__(self, workers: Workers) -> None:
        self._workers, self.size = workers, workers.count

    def map_in(
        self, project: Project, function: Callable[[Project, Any], Any], items: Iterable[Any]
    ) -> Iterator[Any]:
        """Gives each result as soon as it is there."""
        return self._workers.map_unordered(partial(function, project), items)


@contextmanager
def crew_of(cluster: str | None) -> Iterator[Crew]:
    WARM.self_test()
    with Workers(cores() + min(cores(), _SPARE_WORKERS)) as workers:
        yield Crew(workers)
