"""Appends to a run file, so that neither a kill nor a second process can spoil it."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout
from pydantic import BaseModel

from code_review_env.errors import Conflict, UserError, quoted
from code_review_env.evaluation.runs import Episode, Header, Run, RunSettings, read_run_so_far


@contextmanager
def appending(
    path: Path, settings: RunSettings, new_header: Callable[[], Header]
) -> Iterator[tuple[Run, Callable[[Episode], None]]]:
    """The run so far, and a function that adds to it. One process at a time may hold a file."""
    if path.suffix.lower() in (".gz", ".xz"):
        raise UserError(f"{path}: a run is written as plain text. Compress it once it is done.")
    with _locked(path):
        run = read_run_so_far(path) if path.exists() else None
        if run:
            if run.header.format == 1 and settings.tools is None:
                settings = settings.model_copy(update={"tools": False})  # as that release played
            _require_same(path, run.header.settings, settings)
            if run.torn:
                print(f"{path}: dropping the last line, which is damaged.", file=sys.stderr)
        header = run.header if run else new_header()
        with _file_errors(path):
            # Unbuffered, so that a kill loses nothing that was appended.
            file = path.open("a+b", buffering=0)
        with file:

            def append(line: BaseModel) -> None:
                data = f"{json.dumps(line.model_dump())}\n".encode()
                with _file_errors(path):
                    while data:
                        data = data[file.write(data) :]

            with _file_errors(path):
                _end_on_a_whole_line(file, torn=run.torn if run else True)
            if not run:
                append(header)
            yield run or Run(header, {}), append


def _require_same(path: Path, old: RunSettings, new: RunSettings) -> None:
    differences = [
        f"{name} was {quoted(was)}, now {quoted(getattr(new, name))}"
        for name, was in old
        if was != getattr(new, name)
    ]
    if differences:
        raise Conflict(
            f"{path} was started with other settings: {'; '.join(differences)}. "
            "Give the same ones to go on with it, or another --out."
        )


def _end_on_a_whole_line(file: BinaryIO, torn: bool) -> None:
    file.seek(0)
    data = file.read()
    if torn:
        file.truncate(data.rstrip().rfind(b"\n") + 1)
    elif not data.endswith(b"\n"):
        file.write(b"\n")


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    real = path.resolve()
    with _file_errors(path):
        try:
            held = FileLock(real.parent / f".{real.name}.lock").acquire(timeout=0)
        except Timeout:
            raise Conflict(f"{path}: another eval is writing this run.") from None
    with held:
        yield


@contextmanager
def _file_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from None
