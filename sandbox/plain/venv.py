"""The virtual environment that is made for each run, and through which it learns what to do."""

import marshal
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from code_review_env.sandbox.common.arguments import VARIABLES, pytest_arguments
from code_review_env.sandbox.common.checkout import DATE, Checkout, bundle
from code_review_env.sandbox.common.compiler import PLAIN_DATA
from code_review_env.sandbox.common.layers import bare_environment
from code_review_env.sandbox.common.reproducer import FILENAME
from code_review_env.sandbox.common.runs import Run
from code_review_env.sandbox.plain.inside.startup import FIRST

# Our modules get another package there, so that no repository's own can clash with them.
PACKAGE = "_sandbox"
_COPIED = """common/recorder common/records common/refusals common/reproducer common/rights
plain/inside/launcher plain/inside/plugin plain/inside/probes plain/inside/startup"""
_OUR_PACKAGES = re.compile(r"code_review_env\.sandbox\.(common|plain\.inside)")
_ENTRY_POINT = re.compile(r"([\w.]+)\s*:\s*([\w.]+)")
_COMMAND = """#!{python}
import sys
from {module} import {first}
if __name__ == "__main__":
    sys.exit({function}())
"""
_WITH_FIXTURES = ("-pno:cacheprovider", "-pno:doctest", "-pno:junitxml")


class Places(NamedTuple):
    """As the run sees them."""

    venv: Path
    tree: Path
    scratch: Path
    bytecode: Path
    site: Path
    dependencies: Path | None
    probes: str = ""  # a file, where there can be other processes

    @property
    def python(self) -> str:
        return f"{self.venv}/bin/python"


def site_packages(checkout: Checkout) -> str:
    return f"lib/python{checkout.python.name}/site-packages"


def write_venv(folder: Path, checkout: Checkout, run: Run, places: Places) -> list[Path]:
    """Gives the files that Python reads as it starts."""
    python, packages = checkout.python, site_packages(checkout)
    files = {
        "pyvenv.cfg": f"home = {python.executable.parent}\n"
        "include-system-site-packages = false\n".encode(),
        f"{packages}/run.pth": f"import {PACKAGE}.startup; {PACKAGE}.startup.begin()\n".encode(),
        **{f"{packages}/{PACKAGE}/{name}": source for name, source in _our_modules().items()},
        "overlay": bundle(run.overlay),
        "settings": marshal.dumps(_settings(checkout, run, places), PLAIN_DATA),
    }
    if run.tests:
        files["job"] = marshal.dumps(_job(run, places), PLAIN_DATA)
    else:
        files[FILENAME] = (run.code or "").encode(errors="surrogatepass")
    for inner in ("bin", f"{packages}/{PACKAGE}"):
        (folder / inner).mkdir(parents=True)
    for name, data in files.items():
        (folder / name).write_bytes(data)
    for name in ("python", "python3", f"python{python.name}"):
        (folder / "bin" / name).symlink_to(python.executable)
    lent = {} if checkout.has_own_pytest else {"pytest": "pytest:console_main"}
    write_commands(folder / "bin", lent | checkout.commands, places.python)
    return [folder / name for name in files]


def write_commands(folder: Path, commands: Mapping[str, str], python: str) -> None:
    """The scripts that an installer makes of `console_scripts` entry points."""
    for name, target in commands.items():
        found = _ENTRY_POINT.match(target)
        if found and re.fullmatch(r"\w[\w.+-]{0,60}", name) and not (folder / name).exists():
            module, function = found.groups()
            first = function.partition(".")[0]
            text = _COMMAND.format(python=python, module=module, first=first, function=function)
            (folder / name).write_text(text, "utf-8")
            (folder / name).chmod(0o755)


def command(checkout: Checkout, run: Run, places: Places) -> list[str]:
    if not run.tests:
        return [places.python, "-u", f"{places.venv}/{FILENAME}"]
    arguments = pytest_arguments(checkout, run, places.tree, places.scratch)
    if not checkout.has_own_pytest:
        arguments = [word for word in arguments if word not in _WITH_FIXTURES]
        arguments.append(f"-ocache_dir={places.scratch}/.pytest_cache")
    return [
        *(places.python, "-u", "-m", "pytest", "-p", f"{PACKAGE}.plugin", *arguments),
        "--assert=plain",  # rewriting would read a module's source, and miss its overlay
        *([] if run.code is None else ["--capture=no"]),
        *(f"./{target}" for target in run.tests.targets),
    ]


def variables(checkout: Checkout, places: Places) -> dict[str, str]:
    bare = bare_environment(0)
    del bare["LD_BIND_NOW"]  # which pays only in a process that is forked many times
    return {
        **bare,
        **VARIABLES,
        **({} if checkout.has_own_pytest else {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}),
        "PATH": f"{places.venv}/bin:/usr/bin:/bin",
        "HOME": str(places.scratch),
        "TMPDIR": str(places.scratch),
        "HYPOTHESIS_STORAGE_DIRECTORY": f"{places.scratch}/.hypothesis",
        FIRST: "1",
    }


def _settings(checkout: Checkout, run: Run, places: Places) -> dict[str, Any]:
    installed = [str(places.dependencies)] if places.dependencies else []
    roots = [str(places.tree / root) for root in checkout.roots]
    return {
        "tree": str(places.tree),
        "date": DATE,
        "bytecode": str(places.bytecode),
        "import_path": [*roots, *installed, str(places.site)],
        "site_folders": installed * checkout.has_own_pytest,
        "probes": places.probes,
        "traceable": run.traceable,
        "is_quiet": bool(run.tests and run.tests.quiet),
    }


def _job(run: Run, places: Places) -> dict[str, Any]:
    assert run.tests is not None
    only = None if run.tests.only is None else frozenset(run.tests.only)
    tests = {**vars(run.tests), "only": only, "dropped": frozenset(run.tests.dropped)}
    return {"tree": str(places.tree), "code": run.code, "tests": tests, "probes": places.probes}


@cache
def _our_modules() -> dict[str, bytes]:
    sources = (Path(__file__).parents[1] / f"{name}.py" for name in _COPIED.split())
    copies = {s.name: _OUR_PACKAGES.sub(PACKAGE, s.read_text("utf-8")).encode() for s in sources}
    return {"__init__.py": b"", **copies}
