"""The workers that run a repository's jobs: this machine's cores, or a cluster's."""

import subprocess
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from code_review_env.cluster import Cluster, connected
from code_review_env.mining.history import History
from code_review_env.mining.project import Project
from code_review_env.parallel import Workers, cores
from code_review_env.sandbox.runners import WARM

_SPARE_WORKERS = 2  # since some are always waiting for the package index

Work = Callable[[Project, Any], Any]
# Gives each result as soon as it is there. The project is of the one repository.
Mapper = Callable[[Project, Work, Iterable[Any]], Iterator[Any]]


class Crew:
    def __init__(self, workers: Workers | Cluster) -> None:
        self._workers = workers
        self.size = workers.size

    def mapper(self, history: History, tips: Sequence[str] = ("HEAD",)) -> Mapper:
        """For work on the commits that lead to those tips."""
        workers = self._workers
        if isinstance(workers, Workers):
            return lambda project, work, items: workers.map_unordered(partial(work, project), items)
        parcel = cache(lambda: workers.send(history.packed(tips), _unpack))
        return lambda project, work, items: workers.map_unordered(
            partial(_elsewhere, work, project), items, parcel()
        )


@contextmanager
def crew_of(cluster: str | None) -> Iterator[Crew]:
    if cluster:
        with connected(cluster) as remote:
            yield Crew(remote)
        return
    WARM.self_test()
    with Workers(cores() + min(cores(), _SPARE_WORKERS)) as workers:
        yield Crew(workers)


def _elsewhere(work: Work, project: Project, folder: Path, item: Any) -> Any:
    return work(replace(project, folder=folder), item)


def _unpack(data: bytes, folder: Path) -> None:
    head, _, objects = data.partition(b"\n")
    subprocess.run(["git", "init", "--quiet", "--bare", "--template=", folder], check=True)
    index = ["git", "--git-dir", str(folder), "index-pack", "--stdin"]
    subprocess.run(index, input=objects, capture_output=True, check=True)
    (folder / "HEAD").write_bytes(head + b"\n")
