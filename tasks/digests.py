"""The file in a pack's folder that lets a copy of it be checked."""

import hashlib
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field

from code_review_env.repositories.snapshots import is_file_path
from code_review_env.tasks.files import write_lines

NAME = "digests.json"


def _inside(path: str) -> str:
    if not is_file_path(path):
        raise ValueError("a path leads out of the pack")
    return path


class Digests(BaseModel):
    format: Literal[1] = 1
    # The SHA-256 of each file.
    files: dict[Annotated[str, AfterValidator(_inside)], Annotated[str, Field(max_length=64)]] = {}


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_part_of_a_pack(path: str) -> bool:
    return path != NAME and not any(part.startswith(".") for part in path.split("/"))


def renew_digests(folder: Path) -> None:
    """Reads only the files that are newer than it. One that isn't here keeps its digest."""
    own = folder / NAME
    try:
        files, date = Digests.model_validate_json(own.read_bytes()).files, own.stat().st_mtime_ns
    except (OSError, ValueError):
        files, date = {}, 0
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        is_own = is_part_of_a_pack(name) and path.is_file()
        if is_own and (name not in files or path.stat().st_ctime_ns >= date):
            files[name] = digest_of(path)
    if files:
        write_lines(
            own, [Digests(files=dict(sorted(files.items()))).model_dump_json(indent=1).encode()]
        )
