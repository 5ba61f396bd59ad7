"""One set of pins for all of a history, for a repository that runs under the server's pytest."""

import re
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from code_review_env.mining.metadata import read_metadata
from code_review_env.repositories.dependencies import NotInstallable, resolve
from code_review_env.repositories.layout import is_aside
from code_review_env.repositories.snapshots import Tree
from code_review_env.sandbox.common.access import TOOLS

_IMPORT = re.compile(r"""(?m)^[ \t]*(?:import|from) (\w+(?:\.\w+)?)|importorskip\(["'](\w+)""")
_FACTORS = re.compile(r"^[\w!{},.-]+: +")  # as in tox's `py311: name`
# Plugins that give tests fixtures or marks. Others report, reorder, repeat or start processes.
_PLUGINS = re.compile(
    "pytest-(mock|asyncio|trio|freez.*|lazy-fixtures|datadir|datafiles|regressions|snapshot|cases"
    "|unordered|check|describe|relaxed|httpx|responses|env)"
    "|syrupy|pyfakefs|time-machine|requests-mock|anyio"
)
_MODULES = {
    "attrs": "attr",
    "beautifulsoup4": "bs4",
    "factory-boy": "factory",
    "pillow": "pil",
    "pyjwt": "jwt",
    "scikit-learn": "sklearn",
}
# Tests often take these for granted. No other name is guessed, as a stranger may own it on PyPI.
_UNDECLARED = ("mock", "six", "pytz", "hypothesis", "typing-extensions", "freezegun")
_WITH_PKG_RESOURCES = "setuptools<81"  # which every environment used to have


def pin_requirements(
    trees: Sequence[Tree], own: set[str], given: Sequence[str] = ()
) -> tuple[list[str], list[str]]:
    """For these versions, the newest first. And the names left out for want of a wheel."""
    versions = [read_metadata(tree) for tree in trees]
    imported = set().union(*map(_imported, trees)) - own - sys.stdlib_module_names

    def is_used(requirement: Requirement) -> bool:
        name = canonicalize_name(requirement.name)
        return bool(_PLUGINS.fullmatch(name) or _likely_modules(name) & imported)

    def is_ours(name: str) -> bool:
        """The sandbox has its own pytest, and another version of the project tells answers."""
        name = canonicalize_name(name)
        is_project = name == canonicalize_name(versions[0].name) or name.replace("-", "_") in own
        is_backport = name.removesuffix("34") in sys.stdlib_module_names
        return is_project or is_backport or name in (*TOOLS, "python")

    needed = _parsed(line for version in versions for line in version.needed)
    needed[:0] = _parsed([_WITH_PKG_RESOURCES] * ("pkg_resources" in imported))
    optional = _parsed([*(line for v in versions for line in v.optional), *_UNDECLARED])
    wanted: dict[str, Requirement] = {}
    for requirement in [*_parsed(given), *needed, *filter(is_used, optional)]:
        if not is_ours(requirement.name):
            wanted.setdefault(canonicalize_name(requirement.name), requirement)
    pins, left_out = _resolved(list(wanted.values()))
    return [pin for pin in pins if not is_ours(pin.partition("==")[0])], left_out


def _resolved(wanted: list[Requirement]) -> tuple[list[str], list[str]]:
    with suppress(NotInstallable):
        return resolve(map(str, wanted)) if wanted else [], []
    # Old pins have no wheels for this Python, so each is tried as it is written, and then bare.
    kept: list[str] = []
    pins, left_out = [], []
    for requirement in wanted:
        for attempt in dict.fromkeys([str(requirement), requirement.name]):
            with suppress(NotInstallable):
                pins = resolve([*kept, attempt])
                kept.append(attempt)
                break
        else:
            left_out.append(requirement.name)
    return pins, left_out


def _parsed(lines: Iterable[str]) -> list[Requirement]:
    """Never one that names a URL or a folder, which only a build could install."""
    requirements = []
    for line in lines:
        with suppress(InvalidRequirement, KeyError, ValueError):
            requirement = Requirement(_FACTORS.sub("", line))
            applies = not requirement.marker or requirement.marker.evaluate()
            if (
                applies
                and not requirement.url
                and not requirement.name.endswith((".whl", ".zip", ".gz"))
            ):
                requirement.marker = None
                requirements.append(requirement)
    return requirements


def _imported(tree: Tree) -> set[str]:
    texts = (tree.text(path) for path in tree if path.endswith(".py") and not is_aside(path))
    dotted = {"".join(names).lower() for text in texts for names in _IMPORT.findall(text)}
    # `ruamel.yaml` comes from ruamel-yaml, and `dateutil.tz` from python-dateutil.
    return {name for path in dotted for name in (path.replace(".", "_"), path.partition(".")[0])}


def _likely_modules(name: str) -> set[str]:
    bare = re.sub(r"^(python-|pytest-|py)|-(python|py|binary)$", "", name)
    return {module.replace("-", "_") for module in (_MODULES.get(name, name), bare)}
