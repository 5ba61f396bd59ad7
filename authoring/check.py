"""Proves tasks by playing them through the real graders."""

from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from code_review_env.cluster import connected
from code_review_env.environments import Checked, spec_of
from code_review_env.parallel import cores, thread_map
from code_review_env.repositories.snapshots import archive_path
from code_review_env.sandbox import SandboxError
from code_review_env.sandbox.runners import WARM
from code_review_env.tasks import Entry, Pack, Task

__all__ = ["Checked", "check_pack", "check_task"]

_NURSERIES_A_CORE = 4  # two tasks at a time, each proved on two trees


def check_pack(pack: Pack, cluster: str | None = None) -> Iterator[Checked]:
    """`cluster` is the address of a Dask scheduler."""
    return _on_a_cluster(pack, cluster) if cluster else _here(pack)


def _here(pack: Pack) -> Iterator[Checked]:
    # Siblings one after another, since they share much of what is compiled and installed.
    entries = sorted(pack, key=lambda entry: (entry.repo, entry.program))
    with WARM.keeping_warm(_NURSERIES_A_CORE * cores()):
        yield from thread_map(lambda entry: check_task(entry.task()), entries)


def _on_a_cluster(pack: Pack, address: str) -> Iterator[Checked]:
    groups: dict[tuple[Path | None, str], list[Entry]] = defaultdict(list)
    for entry in pack:
        groups[entry.folder, entry.repo].append(entry)

    def checked(entries: list[Entry]) -> list[Checked]:
        folder, repo = entries[0].folder, entries[0].repo
        data = archive_path(folder, repo).read_bytes() if folder and repo else b""
        parcel = cluster.send(f"{repo}\n".encode() + data, _unpack)
        return sorted(cluster.map_unordered(_check_in, entries, parcel), key=lambda c: c.task_id)

    with connected(address) as cluster, ThreadPoolExecutor(cluster.size + 1) as threads:
        for results in threads.map(checked, groups.values()):
            yield from results


def _unpack(data: bytes, folder: Path) -> None:
    repo, _, archive = data.partition(b"\n")
    (path := archive_path(folder, repo.decode())).parent.mkdir()
    path.write_bytes(archive)


def _check_in(folder: Path, entry: Entry) -> Checked:
    return check_task(entry._replace(folder=folder).task())


def check_task(task: Task) -> Checked:
    spec, result = spec_of(task.env), Checked(task.id)
    try:
        spec.check(task, result)
    except SandboxError as error:
        # A machine that can run no code at all says nothing of the task.
        spec.self_test_sandbox()
        result.faults.append(str(error))
    return result
