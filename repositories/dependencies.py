"""A repository's dependencies: wheels only, and none of their code runs outside the sandbox."""

import csv
import hashlib
import os
import re
import shutil
import subprocess
import sysconfig
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path
from uv import find_uv_bin

from code_review_env.errors import UserError
from code_review_env.sandbox.common.interpreters import OUR_PYTHON, Interpreter
from code_review_env.sandbox.common.seal import Seal

CACHE_VARIABLE = "CODE_REVIEW_ENV_CACHE"

_AT_ONCE = 4
_RECORDS = "*.dist-info/RECORD"
_LIES_ELSEWHERE = re.compile(r"\.\.|[^/]+-[^/]+\.data/")  # such as a command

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
    folder = _folder("dependencies", pins, python)
    return folder, _kept_whole(pins, folder, lambda partial: _link(pins, partial, python))


def files_of(pins: Sequence[str], python: Interpreter) -> dict[str, list[str]]:
    """The paths that each installs."""
    return {pin: [row[0] for row in _recorded(at)] for pin, at in _packages(pins, python).items()}


def cache_folder() -> Path:
    return Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("code-review-env")).resolve()


@contextmanager
def writing_to_the_cache() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        reason = error.strerror or "It can't be written to"
        raise UserError(f"{cache_folder()}: {reason}. Set {CACHE_VARIABLE}.") from None


def _folder(kind: str, pins: Sequence[str], python: Interpreter) -> Path:
    machine = f"cpython-{python.name.replace('.', '')} {sysconfig.get_platform()}"
    name = hashlib.sha256(" ".join([machine, *pins]).encode()).hexdigest()[:16]
    return cache_folder() / kind / name


def _kept_whole(pins: Sequence[str], folder: Path, fill: Callable[[Path], None]) -> Seal:
    if not ((seal := _seals.get(folder)) and seal.is_intact):
        with writing_to_the_cache():
            seal = _seals[folder] = _seal_if_whole(pins, folder) or _made_anew(pins, folder, fill)
    return seal


def _made_anew(pins: Sequence[str], folder: Path, fill: Callable[[Path], None]) -> Seal:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not _seal_if_whole(pins, folder):
            shutil.rmtree(partial := folder.with_suffix(".partial"), ignore_errors=True)
            fill(partial)
            shutil.rmtree(folder, ignore_errors=True)
            partial.rename(folder)
    if not (seal := _seal_if_whole(pins, folder)):
        raise OSError(0, "Files vanish from it as they are installed")
    return seal


def _packages(pins: Sequence[str], python: Interpreter) -> dict[str, Path]:
    """Each lies in a folder of its own, so that it is installed and compiled only once."""

    def package(pin: str) -> Path:
        folder = _folder("packages", [pin], python)
        _kept_whole([pin], folder, lambda partial: _install(pin, partial, python))
        return folder

    with ThreadPoolExecutor(_AT_ONCE) as pool:
        return dict(zip(pins, pool.map(package, pins)))


def _link(pins: Sequence[str], folder: Path, python: Interpreter) -> None:
    for pin in pins:
        # A file that was emptied through one of its links breaks no seal.
        _seals.pop(_folder("packages", [pin], python), None)
    for package in _packages(pins, python).values():
        shutil.copytree(package, folder, copy_function=_link_or_copy, dirs_exist_ok=True)


def _link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except FileExistsError:
        pass  # such as the `__init__.py` of a namespace that two packages share
    except OSError:
        shutil.copy2(source, target)


def _install(pin: str, folder: Path, python: Interpreter) -> None:
    # uv's own cache may have lost files too, and uv would then install what is left.
    for cache in ((), ("--no-cache",)):
        with suppress(NotInstallable) if not cache else nullcontext():
            options = ("--no-deps", "--link-mode=copy", f"--target={folder}", *cache)
            _uv("install", "-r", "-", *options, given=pin, python=python)
            if _has_its_records(folder, 1):
                break
        shutil.rmtree(folder, ignore_errors=True)
    else:
        raise NotInstallable(f"The wheel of {pin} lacks files that it lists.")
    # -I and -S, so that no .pth file or module of theirs is run. A package's own tests, which are
    # half of pandas and SciPy, are seldom imported.
    its_tests = f"^{re.escape(str(folder))}/.*/tests/"
    compile_all = [str(python.executable), "-IS", "-m", "compileall", "-qq", "-x", its_tests]
    subprocess.run([*compile_all, folder], stderr=subprocess.DEVNULL)


def _seal_if_whole(pins: Sequence[str], folder: Path) -> Seal | None:
    seal = Seal(place for place, _, _ in os.walk(folder))
    return seal if _has_its_records(folder, len(set(pins))) and seal.is_intact else None


def _has_its_records(folder: Path, count: int) -> bool:
    """Whether that many packages are there, with each file that they list, and none emptied."""
    try:
        return len([*folder.glob(_RECORDS)]) >= count and all(
            os.stat(folder / path).st_size or size in ("", "0")
            for path, _, size in _recorded(folder)
        )
    except OSError:
        return False


def _recorded(folder: Path) -> list[list[str]]:
    texts = (record.read_text("utf-8") for record in folder.glob(_RECORDS))
    rows = (row for text in texts for row in csv.reader(text.splitlines()))
    return [row for row in rows if len(row) == 3 and not _LIES_ELSEWHERE.match(row[0])]


def _uv(*arguments: str, given: str, python: Interpreter = OUR_PYTHON) -> str:
    done = uv_pip([*arguments, "--quiet"], given, python)
    if done.returncode:
        reason = " ".join(done.stderr.split())[:600]
        raise NotInstallable(f"The dependencies can't be installed as wheels. uv says: {reason}")
    return done.stdout


def uv_pip(
    arguments: Sequence[str], given: str, python: Interpreter, files: Mapping[str, str] = {}
) -> subprocess.CompletedProcess[str]:
    """It never builds. `files` are written beside it, for `arguments` to name."""
    command = [find_uv_bin(), "pip", *arguments, "--only-binary=:all:", "--color=never"]
    # Away from any project, whose settings uv would obey.
    with tempfile.TemporaryDirectory() as elsewhere:
        for name, text in files.items():
            Path(elsewhere, name).write_text(text, "utf-8")
        return subprocess.run(
            [*command, f"--python={python.executable}"],
            input=given,
            capture_output=True,
            encoding="utf-8",
            cwd=elsewhere,
        )
