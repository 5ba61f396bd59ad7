"""Starts the runtime's own Python for each run, from any number of threads."""

import os
import re
import signal
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal

from code_review_env.sandbox.common.checkout import Checkout, remove_folder
from code_review_env.sandbox.common.faults import Lost, SandboxError
from code_review_env.sandbox.common.layers import require_layers
from code_review_env.sandbox.common.pacing import keep_pace
from code_review_env.sandbox.common.results import result_of
from code_review_env.sandbox.common.runs import Limits, Result, Run
from code_review_env.sandbox.plain import bubblewrap, processes
from code_review_env.sandbox.plain.canaries import canary
from code_review_env.sandbox.plain.venv import PACKAGE, Places, site_packages, write_venv

_TRIES = 5
_SECONDS_TO_START = 0.05  # what a run is taken to cost beyond what its clock saw


class PlainRunner:
    """In namespaces, a run has subprocesses, a writable tree and a loopback of its own."""

    name: Literal["warm", "plain"] = "plain"

    def __init__(self, in_namespaces: bool) -> None:
        self.needs: tuple[Literal["bubblewrap"], ...] = ("bubblewrap",) if in_namespaces else ()
        self._in_namespaces, self._is_tested = in_namespaces, False

    def self_test(self) -> None:
        """Raise SandboxError unless a run is really confined."""
        if self._is_tested:
            return
        require_layers()
        cure = f" {bubblewrap.CURE}" * self._in_namespaces
        try:
            result = self._fly_canary()
        except OSError as error:
            raise SandboxError(f"The sandbox's self-test failed: {error.strerror}.") from None
        except SandboxError as error:
            raise SandboxError(f"{str(error).rstrip('.')}.{cure}") from None
        if not result.passed:
            why = result.stopped or result.output
            raise SandboxError(f"The sandbox's self-test failed: {why}{cure}")
        if result.output:
            raise SandboxError(f"The sandbox is not safe: a run could {result.output.strip()}")
        self._is_tested = True

    def run(self, checkout: Checkout, run: Run) -> Result:
        self.self_test()
        keep_pace(_SECONDS_TO_START)
        return self._run(checkout, run)

    def _fly_canary(self) -> Result:
        with tempfile.TemporaryDirectory(prefix="code-review-env-") as folder:
            root = Path(folder).resolve()
            (decoy := root / "decoy").touch()
            code = canary(str(decoy), os.stat("/proc/self/ns/net").st_ino, self._in_namespaces)
            return self._run(Checkout(root, {}, {}), Run(Limits(10, 60), code))

    def _run(self, checkout: Checkout, run: Run) -> Result:
        was_killed = False
        cause: object = "it ran out of memory, or was killed"
        for failures in range(_TRIES):
            try:
                kills = _kills_for_memory()
                result, is_killed = self._run_once(checkout, run)
                if self._in_namespaces and result.failed and _kills_for_memory() != kills:
                    continue  # the victim may have been a subprocess
                # In namespaces it can kill itself. If it is killed twice, we take it that it did.
                if was_killed or not is_killed:
                    return result
                was_killed = True
            except (Lost, OSError) as error:
                cause = getattr(error, "strerror", None) or error
                time.sleep(0.05 * failures)
        cause = str(cause).replace(str(checkout.home.parent), "..")
        raise SandboxError(f"The sandbox failed {_TRIES} times in a row: {cause}")

    def _run_once(self, checkout: Checkout, run: Run) -> tuple[Result, bool]:
        """Also says whether it died of a SIGKILL that wasn't ours."""
        folder = Path(tempfile.mkdtemp(os.urandom(12).hex(), dir=checkout.home.parent))
        venv, scratch = folder / "venv", folder / "tmp"
        places = Places(
            venv, checkout.tree, scratch, checkout.bytecode, checkout.site, checkout.dependencies
        )
        if self._in_namespaces:
            places = bubblewrap.places(checkout)
        try:
            scratch.mkdir()
            written = write_venv(venv, checkout, run, places)
            if self._in_namespaces:
                ended = processes.run_in_namespaces(checkout, run, places, venv)
            else:
                ended = processes.run_alone(checkout, run, places)
            if not all(map(os.path.exists, written)):
                raise Lost("files vanish from the temporary folder")
        finally:
            remove_folder(folder)
        result = result_of(ended, run, checkout, scratch, _shown(checkout, places))
        return result, ended.status == signal.SIGKILL and not ended.stopped


def _shown(checkout: Checkout, places: Places) -> dict[str, str]:
    packages = places.venv / site_packages(checkout)
    major, minor = checkout.python.version
    folders = {
        packages / PACKAGE: "sandbox",
        **{p: "site-packages" for p in (packages, places.site, places.dependencies) if p},
    }
    return {
        **{f"{os.path.relpath(path, places.tree)}/": f"{name}/" for path, name in folders.items()},
        **{str(path): name for path, name in folders.items()},
        places.python: "python",
        f"{places.venv}/": "",
        str(places.venv): "venv",
        f"{places.tree}/": "",
        str(places.tree): ".",
        f"{os.path.relpath(checkout.python.stdlib, places.tree)}/": "lib/",
        f"{checkout.python.stdlib.parent}/python{major}{minor}.zip": "lib.zip",
    }


def _kills_for_memory() -> list[str]:
    """How often the kernel has killed a process of this machine for lack of memory."""
    with suppress(OSError):
        return re.findall(r"oom_kill (\d+)", Path("/proc/vmstat").read_text())
    return []


PLAIN, PLAIN_IN_BUBBLEWRAP = PlainRunner(False), PlainRunner(True)
