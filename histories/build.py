"""Brings the built-in pack `projects` up to date with these patch series, with `mine` itself.

A task that `mine` or `vet` replaces is kept as retired, so that a released id stays playable.

uv run python histories/build.py [--vetted FOLDER]
"""

import argparse
import os
import shutil
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from code_review_env.commands import progress
from code_review_env.mining.miner import mine
from code_review_env.mining.settings import RepositorySettings
from code_review_env.mining.store import Content, Store, stored
from code_review_env.tasks import Pack, open_pack, write_pack
from code_review_env.tasks.in_repositories import RepositoryTask

HERE = Path(__file__).resolve().parent
PACK = HERE.parent / "tasks/packs/projects"
# With a fixed committer and dates, the same patches give the same commits, and so the same ids.
_GIT = {
    "GIT_COMMITTER_NAME": "code-review-env",
    "GIT_COMMITTER_EMAIL": "projects@example.invalid",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
}


def repository(name: str, parent: Path) -> Path:
    folder = parent / name
    patches = map(str, sorted((HERE / name).glob("*.patch")))
    apply = ["am", "--quiet", "--keep-cr", "--committer-date-is-author-date", *patches]
    for command in (["init", "--quiet", str(folder)], ["-C", str(folder), *apply]):
        subprocess.run(["git", *command], env=os.environ | _GIT, check=True)
    return folder


def contents(tasks: Iterable[RepositoryTask]) -> dict[str, list[tuple[RepositoryTask, Content]]]:
    by_repo = defaultdict(list)
    for task in tasks:
        by_repo[task.repo].append((task, stored(task)))
    return by_repo


def tasks_in(pack: Pack) -> list[RepositoryTask]:
    return [task for entry in pack if isinstance(task := entry.task(), RepositoryTask)]


def mined(drawn: list[RepositoryTask], work: Path) -> Path:
    store = Store(work / "pack")
    for name, own in contents(drawn).items():
        store.put(name, own)
    shutil.copytree(PACK / "plans", store.folder / "plans")
    names = sorted({patch.parent.name for patch in HERE.glob("*/*.patch")})
    repositories = [str(repository(name, work)) for name in names]
    # So that the pack needs no interpreter or package beyond the server's own.
    settings = dict.fromkeys(names, RepositorySettings(python="server"))
    for outcome in mine(repositories, store.folder, progress=progress, settings=settings):
        print(outcome.summary())
        if outcome.error or outcome.failed:
            raise SystemExit(1)
    return store.folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--vetted", type=Path, help="take what `vet projects` wrote, and don't mine"
    )
    vetted = parser.parse_args().vetted
    old = open_pack(PACK)
    with tempfile.TemporaryDirectory() as work:
        drawn = [task for task in tasks_in(old) if not old[task.id].retired]
        new = open_pack(folder := vetted or mined(drawn, Path(work)))
        gone = (task for task in tasks_in(old) if task.id not in new and task.env == "pr")
        tasks = [*tasks_in(new), *(task.model_copy(update={"retired": True}) for task in gone)]
        for name, own in contents(tasks).items():
            Store(Path(work, "whole")).put_archive(name, own)
        shutil.copytree(Path(work, "whole"), PACK, dirs_exist_ok=True)
        shutil.copytree(folder / "plans", PACK / "plans", dirs_exist_ok=True)
        write_pack(PACK / "tasks.jsonl.xz", sorted(tasks, key=lambda task: task.id))
        if vetted:
            shutil.copy(vetted / "vetting.json", PACK)


if __name__ == "__main__":
    main()
