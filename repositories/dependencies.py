"""A repository's dependencies: wheels only, and none of their code runs outside the sandbox."""

import csv
import hashlib
import os
import shutil
import subprocess
import sysconfig
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path
from uv import find_uv_bin

from code_review_env.errors import UserError
from code_review_env.sandbox.common.interpreters import OUR_PYTHON, Interpreter
from code_review_env.sandbox.common.seal import Seal

CACHE_VARIABLE = "CODE_REVIEW_ENV_CACHE"

_seals: dict[Path, Seal] = {}


class NotInstallable(UserError):
    pass


def resolve(requirements: Iterable[str]) -> list[str]:
    """Pins for them and all that they need. Raises NotInstallable."""
    text = _uv("compile", "-", "--no-header", "--no-annotate", given="\n".join(requirements))
    return [line.strip() for line in text.splitlines() if "==" in line]


def installed(pins: Sequence[str]) -> Path | None:
    """The folder that holds them. They are installed now, unless all their files are there."""
    return sealed(pins)[0]


def sealed(pins: Sequence[str], python: Interpreter = OUR_PYTHON) -> tuple[Path | None, Seal]:
    """As `installed`, with a seal that shows later whether the folder is still whole."""
    if not pins:
        return None, Seal(())
    machine = f"cpython-{python.name.replace('.', '')} {sysconfig.get_platform()}"
    name = hashlib.sha256(" ".join([machine, *pins]).encode()).hexdigest()[:16]
    cache = Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("code-review-env"))
    folder = cache.resolve() / "dependencies" / name
    if not ((seal := _seals.get(folder)) and seal.is_intact):
        try:
            seal = _seals[folder] = _seal_if_whole(pins, folder) or _installed_anew(
                pins, folder, python
            )
        except OSError as error:
            raise UserError(f"{cache}: {error.strerror}. Set {CACHE_VARIABLE}.") from None
    return folder, seal


def _installed_anew(pins: Sequence[str], folder: Path, python: Interpreter) -> Seal:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not _seal_if_whole(pins, folder):
            _install(pins, folder, python)
    if not (seal := _seal_if_whole(pins, folder)):
        raise OSError(0, "Files vanish from it as they are installed")
    return seal


def _install(pins: Sequence[str], folder: Path, python: Interpreter) -> None:
    partial = folder.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    # uv's own cache may have lost files too, and uv would then install what is left.
    for cache in ((), ("--no-cache",)):
        with suppress(NotInstallable) if not cache else nullcontext():
            options = ("--no-deps", "--link-mode=copy", f"--target={partial}", *cache)
            _uv("install", "-r", "-", *options, given="\n".join(pins), python=python)
            if _has_its_records(partial, len(set(pins))):
                break
        shutil.rmtree(partial, ignore_errors=True)
    # -I and -S, so that no .pth file or module of theirs is run.
    compile_all = [str(python.executable), "-IS", "-m", "compileall", "-qq"]
    subprocess.run([*compile_all, partial], stderr=subprocess.DEVNULL)
    shutil.rmtree(folder, ignore_errors=True)
    partial.rename(folder)


def _seal_if_whole(pins: Sequence[str], folder: Path) -> Seal | None:
    seal = Seal(place for place, _, _ in os.walk(folder))
    return seal if _has_its_records(folder, len(set(pins))) and seal.is_intact else None


def _has_its_records(folder: Path, count: int) -> bool:
    """Whether that many packages are there, with each file that they list, and none emptied."""
    records = list(folder.glob("*.dist-info/RECORD"))
    try:
        rows = (row for r in records for row in csv.reader(r.read_text("utf-8").splitlines()))
        files = [row for row in rows if len(row) == 3 and not row[0].startswith("..")]
        return len(records) >= count and all(
            os.stat(folder / path).st_size or size in ("", "0") for path, _, size in files
        )
    except OSError:
        return False


def _uv(*arguments: str, given: str, python: Interpreter = OUR_PYTHON) -> str:
    command = [find_uv_bin(), "pip", *arguments, "--only-binary=:all:", "--color=never", "--quiet"]
    # Away from any project, whose settings uv would obey.
    with tempfile.TemporaryDirectory() as elsewhere:
        done = subprocess.run(
            [*command, f"--python={python.executable}"],
            input=given,
            capture_output=True,
            encoding="utf-8",
            cwd=elsewhere,
        )
    if done.returncode:
        reason = " ".join(done.stderr.split())[:600]
        raise NotInstallable(f"The dependencies can't be installed as wheels. uv says: {reason}")
    return done.stdout
