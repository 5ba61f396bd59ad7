"""The repositories that a command is given, some of them perhaps in a file that lists them."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from code_review_env.errors import UserError
from code_review_env.mining.history import is_remote
from code_review_env.tasks.files import read_lines


def listed(given: Iterable[str]) -> list[str]:
    return [
        source for one in given for source in (_in(Path(one)) if Path(one).is_file() else [one])
    ]


def _in(file: Path) -> Iterator[str]:
    """One on each line. A relative path starts at the file's folder."""
    lines = [line.strip() for line in read_lines(file)]
    if not (sources := [line for line in lines if line and not line.startswith("#")]):
        raise UserError(f"{file}: lists no repository")
    return (s if is_remote(s) else str(file.parent / Path(s).expanduser()) for s in sources)
