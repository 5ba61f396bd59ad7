"""The peer of `pull_requests.py`: a new Python process for every run.

Mined code never runs unconfined, so the process first takes the sandbox's restrictions on itself.
It keeps its bytecode between runs, and loads only the repository's own pytest plugins.
"""

import inspect
import marshal
import os
import subprocess
from pathlib import Path

from harness import seconds

from code_review_env.repositories import runtimes
from code_review_env.sandbox.common import access, rights
from code_review_env.sandbox.runners import REPOSITORY_SANDBOX, Checkout, Limits
from code_review_env.sandbox.warm import old_names
from code_review_env.sandbox.warm.jobs import confinement_plan

BOOT = """import marshal, sys
plan, ruleset, folder, path, code = marshal.loads(sys.stdin.buffer.read())
sys.path[0] = folder
from rights import confine
confine(plan, ruleset)
sys.path[:1] = path
exec(code)
"""
PYTEST = "import pytest; sys.exit(pytest.main({}))"
OPTIONS = ["-q", "-pno:cacheprovider", "-oaddopts=", "-ofilterwarnings=", "--capture=sys"]


class ColdPython:
    def __init__(self, tree, setup, requirements, python=None) -> None:
        self._setup, root = setup, REPOSITORY_SANDBOX.root
        installed = runtimes.install(python, requirements).folder
        own = python and runtimes.interpreter(python), setup.entry_points
        self._checkout = Checkout(
            root, tree, {}, setup.roots, installed, setup.metadata, False, *own
        )
        self._scratch = root / "cold"
        self._scratch.mkdir(exist_ok=True)

    def pytest(self, files: list[str], status: int | None = None) -> None:
        own = [*self._setup.options, *(f"-p{plugin}" for plugin in self._checkout.plugins)]
        own += [f"--rootdir={self._checkout.tree}", f"--confcutdir={self._checkout.tree}"]
        own += [] if self._checkout.configured else [f"--config-file={os.devnull}"]
        own += [f"--deselect={name}" for name in self._setup.dropped]
        ended = self._run(PYTEST.format([*OPTIONS, *own, *files]))
        assert ended == status or (status is None and ended in (0, 1)), ended

    def script(self) -> None:
        assert self._run("exec(open('file.py').read(), {})") == 0

    def unconfined_seconds(self) -> float:
        """Of the script, less what confining takes, which a real `python file.py` doesn't pay."""
        bare = seconds(lambda: subprocess.run([self._checkout.python.executable, "-Sc", ""]))
        return seconds(self.script) - seconds(lambda: self._run("")) + bare

    def _run(self, code: str) -> int:
        ruleset = access.ruleset(self._checkout.readable, self._scratch, self._checkout.python)
        folder, plan = str(Path(rights.__file__).parent), confinement_plan(Limits(300, 600))
        variables = dict.fromkeys(("TMPDIR", "HOME"), str(self._scratch))
        variables |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "USER": "user", "CI": "true"}
        keep_bytecode = f"sys.pycache_prefix = {str(self._scratch)!r}\n"
        if self._setup.old_names:
            code = f"exec({inspect.getsource(old_names)!r}, old := {{}}); old['restore']()\n{code}"
        given = (plan, ruleset, folder, self._checkout.import_path, keep_bytecode + code)
        try:
            return subprocess.run(
                [self._checkout.python.executable, "-S", "-c", BOOT],
                input=marshal.dumps(given),
                stdout=subprocess.DEVNULL,
                cwd=self._checkout.tree,
                env=variables,
                pass_fds=[ruleset],
                timeout=300,
            ).returncode
        finally:
            os.close(ruleset)
