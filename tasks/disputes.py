"""A finding that the labels may lack, and the file that collects such findings for `vet`."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from code_review_env.errors import UserError
from code_review_env.tasks.field_types import Code


class Dispute(BaseModel, frozen=True):
    kind: Literal["dispute"] = "dispute"
    format: Literal[1] = 1
    task_id: str
    repo: str = ""
    commit: str = ""  # or its start
    path: str
    line: int
    comment: str = ""
    reproducer: Code

    @property
    def id(self) -> str:
        """The same for one reproducer on any sibling."""
        named = f"{self.repo} {self.commit[:12]} {self.reproducer.strip()}"
        return hashlib.sha256(named.encode(errors="replace")).hexdigest()[:10]


def append_disputes(path: str | os.PathLike[str], disputes: Iterable[Dispute]) -> None:
    """In one write, so that many processes can share the file. Raises UserError."""
    data = "".join(f"{dispute.model_dump_json()}\n" for dispute in disputes).encode()
    try:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        with open(path, "a+b", buffering=0) as file:
            size = file.seek(0, os.SEEK_END)
            file.seek(max(0, size - 1))
            is_torn = data and size and file.read(1) != b"\n"
            file.write(b"\n" + data if is_torn else data)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from None
