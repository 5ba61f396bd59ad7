"""The file from which a long command resumes."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from code_review_env.tasks.files import write_lines


class Journal:
    """What is known so far, by key. A kill loses at most the last entry."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.entries: dict[str, Any] = {}
        for line in path.read_bytes().splitlines() if path.exists() else ():
            with suppress(ValueError, TypeError):
                self.entries.update(json.loads(line))

    def add(self, key: str, value: Any) -> None:
        self.entries[key] = value
        with self._path.open("ab", buffering=0) as file:  # in one write, since threads share it
            file.write(f"\n{json.dumps({key: value})}\n".encode())

    def rewrite(self) -> None:
        rows = sorted(self.entries.items())
        write_lines(self._path, (json.dumps({key: value}).encode() for key, value in rows))
