"""A repository's dependencies: wheels only, and none of their code runs outside the sandbox."""

import hashlib
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path
from uv import find_uv_bin

from code_review_env.errors import UserError

CACHE_VARIABLE = "CODE_REVIEW_ENV_CACHE"


class NotInstallable(UserError):
    pass


def resolve(requirements: Iterable[str]) -> list[str]:
    """Pins for them and all that they need. Raises NotInstallable."""
    text = _uv("compile", "-", "--no-header", "--no-annotate", given="\n".join(requirements))
    return [line.strip() for line in text.splitlines() if "==" in line]


def installed(pins: Sequence[str]) -> Path | None:
    """The folder that holds them. They are installed now, if this machine has never had them."""
    if not pins:
        return None
    machine = f"{sys.implementation.cache_tag} {sysconfig.get_platform()}"
    name = hashlib.sha256(" ".join([machine, *pins]).encode()).hexdigest()[:16]
    cache = Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("code-review-env"))
    folder = cache.resolve() / "dependencies" / name
    if not folder.exists():
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(folder.with_suffix(".lock")):
                if not folder.exists():
                    _install(pins, folder)
        except OSError as error:
            raise UserError(f"{cache}: {error.strerror}. Set {CACHE_VARIABLE}.") from None
    return folder


def _install(pins: Sequence[str], folder: Path) -> None:
    partial = folder.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    options = ("--no-deps", "--link-mode=copy", f"--target={partial}")
    _uv("install", "-r", "-", *options, given="\n".join(pins))
    # -I and -S, so that no .pth file or module of theirs is run.
    compile_all = [sys.executable, "-IS", "-m", "compileall", "-qq"]
    subprocess.run([*compile_all, partial], stderr=subprocess.DEVNULL)
    partial.rename(folder)


def _uv(*arguments: str, given: str) -> str:
    command = [find_uv_bin(), "pip", *arguments, "--only-binary=:all:", "--color=never", "--quiet"]
    # Away from any project, whose settings uv would obey.
    with tempfile.TemporaryDirectory() as elsewhere:
        done = subprocess.run(
            [*command, f"--python={sys.executable}"],
            input=given,
            capture_output=True,
            encoding="utf-8",
            cwd=elsewhere,
        )
    if done.returncode:
        reason = " ".join(done.stderr.split())[:600]
        raise NotInstallable(f"The dependencies can't be installed as wheels. uv says: {reason}")
    return done.stdout
