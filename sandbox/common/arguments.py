"""The command line and the variables with which either runner starts pytest."""

import os
from pathlib import Path

from code_review_env.sandbox.common.checkout import Checkout
from code_review_env.sandbox.common.runs import Run

VARIABLES = {
    "CI": "true",  # with which Hypothesis draws the same examples every time
    "USER": "user",
    "LANG": "C.UTF-8",
    "COLUMNS": "100",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MPLBACKEND": "agg",
}

_ALWAYS = """--continue-on-collection-errors --maxfail=0 --disable-warnings --color=no
-olog_cli=false -oconsole_output_style=classic"""
# By their entry points: plugins that would shuffle, spread, repeat, measure or restyle the tests.
# They stay loaded where they can, since a repository's settings may use their options.
_TAMED = {
    "xdist": "--numprocesses=0 --dist=no",
    "pytest_cov": "--no-cov",
    "randomly": "-pno:randomly",
    "random_order": "--random-order-bucket=none",
    "rerunfailures": "--reruns=0",
    "timeout": "--timeout=0",  # it goes by the wall clock, and so by the machine's load
    "sugar": "-pno:sugar",
    "pretty": "-pno:pretty",
}
# A task with no runtime of its own runs under our pytest, for which its settings weren't written.
_OFF_UNDER_OURS = """cacheprovider stepwise faulthandler pastebin junitxml doctest setupplan
unraisableexception threadexception"""
_SETTINGS_UNDER_OURS = """addopts= filterwarnings= required_plugins= minversion=0 strict=false
strict_config=false strict_markers=false log_file="""
UNDER_OURS = [
    *(f"-pno:{name}" for name in _OFF_UNDER_OURS.split()),
    *(f"-o{setting}" for setting in _SETTINGS_UNDER_OURS.split()),
    "--no-header",
]


def pytest_arguments(checkout: Checkout, run: Run, tree: Path, scratch: Path) -> list[str]:
    """All but the targets. `tree` and `scratch` are as the run sees them."""
    assert run.tests is not None
    if checkout.has_own_pytest:
        own = [word for name in checkout.plugin_names for word in _TAMED.get(name, "").split()]
        own += [f"-ocache_dir={scratch}/.pytest_cache"]
        # A reproducer has no marks and must still be run, and fails for no mere warning.
        own += [] if run.code is None else ["-m", "", "-k", "", "-ofilterwarnings="]
    else:
        own = [*UNDER_OURS, *(f"-p{plugin}" for plugin in checkout.plugins)]
    return [
        *_ALWAYS.split(),
        "--verbosity=-1",
        *own,
        *run.tests.options,
        *(f"--rootdir={tree}", f"--confcutdir={tree}", f"--basetemp={scratch}/pytest"),
        f"--tb={'no' if run.tests.quiet else 'short'}",
        *([] if checkout.configured else ["-c", os.devnull]),
    ]
