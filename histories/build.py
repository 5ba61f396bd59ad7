"""Makes the built-in pack `projects` from these patch series, with `mine` itself.

uv run python histories/build.py [NAME...] [--out FOLDER]
"""

import argparse
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from code_review_env.commands import progress
from code_review_env.mining.miner import mine
from code_review_env.mining.settings import RepositorySettings
from code_review_env.tasks import open_pack, write_pack

HERE = Path(__file__).resolve().parent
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="default: all")
    parser.add_argument("--out", type=Path, default=HERE.parent / "tasks/packs/projects")
    arguments = parser.parse_args()
    names = arguments.names or sorted({patch.parent.name for patch in HERE.glob("*/*.patch")})
    with tempfile.TemporaryDirectory() as work:
        pack = Path(work, "pack")
        repositories = [str(repository(name, Path(work))) for name in names]
        # So that the pack needs no interpreter or package beyond the server's own.
        settings = dict.fromkeys(names, RepositorySettings(python="server"))
        for outcome in mine(repositories, pack, progress=progress, settings=settings):
            print(outcome.summary())
            if outcome.error:
                raise SystemExit(1)
        shutil.copytree(pack / "snapshots", arguments.out / "snapshots", dirs_exist_ok=True)
        write_pack(arguments.out / "tasks.jsonl.xz", (entry.task() for entry in open_pack(pack)))


if __name__ == "__main__":
    main()
