"""Reading users' text files with errors that name the place, and writing files whole."""

import gzip
import json
import lzma
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from code_review_env.errors import UserError

_OPENERS: dict[str, Any] = {".gz": gzip.open, ".xz": lzma.open}
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")


def content_suffix(path: Path) -> str:
    """`.jsonl` for both `a.JSONL` and `a.jsonl.gz`."""
    return (path.with_suffix("") if path.suffix.lower() in _OPENERS else path).suffix.lower()


def read_lines(path: Path) -> Iterator[str]:
    return (_checked(line, path, number) for number, line in _unchecked_lines(path))


def _checked(text: str, path: Path, number: int) -> str:
    if _NOT_TEXT.search(text):
        raise UserError(f"{path}:{number}: not UTF-8 text; save it as UTF-8")
    return text


def _unchecked_lines(path: Path) -> Iterator[tuple[int, str]]:
    """A byte that isn't UTF-8 comes as a surrogate, so that it spoils only its own line."""
    opener = _OPENERS.get(path.suffix.lower(), open)
    try:
        with opener(path, "rt", encoding="utf-8-sig", errors="surrogateescape") as file:
            yield from enumerate(file, 1)
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise UserError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def parse_json(text: str, path: Path, first_line: int = 1) -> Any:
    try:
        return json.loads(_checked(text, path, first_line))
    except json.JSONDecodeError as error:
        place = f"{path}:{first_line + error.lineno - 1}"
        raise UserError(f"{place}: not valid JSON: {error.msg}, column {error.colno}") from None
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path}:{first_line}: not valid JSON: {error}") from None


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """For `parse_json`, which refuses a line that isn't UTF-8. Blank lines are skipped."""
    return ((n, line.strip()) for n, line in _unchecked_lines(path) if line.strip())


def read_jsonl(path: Path) -> Iterator[tuple[int, Any]]:
    return ((number, parse_json(line, path, number)) for number, line in numbered_lines(path))


def read_rows(path: Path) -> Iterator[tuple[str, Any]]:
    """Each with its place. A line that isn't JSON gives its UserError in the place of a row.

    A `.json` file may also hold one list of rows, or one object with a row for each `instance_id`.
    """
    if content_suffix(path) == ".json":
        with suppress(
            json.JSONDecodeError
        ):  # then it has a row on each line, or says what is wrong
            whole = json.loads("".join(read_lines(path)))
            if isinstance(whole, dict) and all(isinstance(row, dict) for row in whole.values()):
                whole = [{"instance_id": key, **row} for key, row in whole.items()]
            rows = enumerate(whole if isinstance(whole, list) else [whole], 1)
            yield from ((f"{path}: row {number}", row) for number, row in rows)
            return
    for number, line in numbered_lines(path):
        try:
            row = parse_json(line, path, number)
        except UserError as error:
            row = error
        yield f"{path}:{number}", row


def _packer(path: Path, raw: IO[bytes]) -> Any:
    if path.suffix.lower() == ".gz":
        return gzip.GzipFile("", "wb", fileobj=raw, mtime=0)  # the same bytes every time
    return lzma.open(raw, "wb") if path.suffix.lower() == ".xz" else raw


def write_lines(path: Path, lines: Iterable[bytes]) -> None:
    """Replaces the file only once all is written, so that a failure loses nothing."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(partial, "wb") as raw, _packer(path, raw) as file:
            file.writelines(line + b"\n" for line in lines)
        partial.replace(path)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from None
    finally:
        if partial.exists():
            partial.unlink()
