"""The standard modules that submitted code may import.

A child can open no file, so its fork server loads them beforehand. Every loaded module makes
`fork` slower, so there are five sizes of fork server, and a job goes to the smallest that fits.
The last holds the whole standard library, so no lazy import on any Python can be missing from it.
"""

import pkgutil
import re
import sys
import sysconfig
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from pathlib import Path

_BARE = "__future__ abc io itertools math os os.path posixpath sys time types"

_SMALL = """bisect collections collections.abc contextlib copy enum functools heapq keyword operator
re string typing"""

_MEDIUM = """array ast base64 binascii calendar cmath csv dataclasses datetime decimal fnmatch
fractions hashlib hmac html inspect ipaddress json numbers queue random secrets shlex statistics
struct subprocess textwrap threading unicodedata urllib urllib.parse warnings weakref"""

_LARGE = """argparse asyncio atexit builtins bz2 codecs colorsys concurrent.futures configparser
contextvars ctypes difflib dis doctest email.message email.parser email.utils errno gc getopt
gettext glob graphlib gzip html.entities html.parser http http.cookies importlib locale logging
lzma marshal ntpath pathlib pickle platform pprint reprlib resource sched select shutil signal
socket sqlite3 stat tempfile timeit token tokenize tomllib traceback unittest unittest.mock uuid
xml.dom.minidom xml.etree.ElementTree xml.sax.saxutils zipfile zlib"""

TIERS = tuple(accumulate(names.split() for names in (_BARE, _SMALL, _MEDIUM, _LARGE)))
LARGEST = len(TIERS) - 1
WHOLE_LIBRARY = LARGEST + 1  # the tier after the listed ones
MODULES = frozenset(TIERS[LARGEST])
TOP_MODULES = frozenset(name.partition(".")[0] for name in MODULES)

# Programs, which act when they are imported, and Python's own tests.
_PROGRAMS = {"__main__", "antigravity", "idlelib", "turtledemo", "test", "tests"}

# What the modules above import only once they are used. It saves a job a run on a larger tier.
_LAZY_IMPORTS = {
    "concurrent.futures": ("concurrent.futures.thread",),
    "copy": ("copyreg",),
    "datetime": ("_strptime",),
    "hashlib": ("encodings.ascii", "encodings.latin_1"),
    "doctest": ("unittest.async_case", "importlib.abc", "importlib.util", "pkgutil"),
    "email.parser": ("email.generator", "email.policy", "email.header", "email.contentmanager"),
    "xml.dom.minidom": ("xml.dom.expatbuilder", "xml.parsers.expat"),
    "sqlite3": ("sqlite3.dump",),
}

_SMALLEST_TIER = {name: tier for tier in range(LARGEST, -1, -1) for name in TIERS[tier]}
_IMPORTED = re.compile(r"\b(?:import|from) ([\w.]+(?:, [\w.]+)*)")


def preloads(tier: int) -> list[str]:
    if tier == WHOLE_LIBRARY:
        return preloads(LARGEST) + _whole_library()
    listed = TIERS[tier]
    lazy = [lazy for name in listed for lazy in _LAZY_IMPORTS.get(name, ())]
    return listed + lazy + (list(_with_submodules("encodings")) if tier == LARGEST else [])


def next_tier(tier: int) -> int:
    """Where a job goes that found a module missing."""
    return max(tier + 1, LARGEST)


@cache
def _whole_library() -> list[str]:
    tops = sorted(sys.stdlib_module_names - _PROGRAMS)
    return [name for top in tops for name in _with_submodules(top)]


def _with_submodules(name: str) -> Iterator[str]:
    yield name
    folder = Path(sysconfig.get_path("stdlib"), *name.split("."))
    # lib2to3's parts write caches when they are imported.
    if name != "lib2to3" and folder.is_dir():
        for module in pkgutil.iter_modules([str(folder)]):
            if module.name not in _PROGRAMS:
                yield from _with_submodules(f"{name}.{module.name}")


def likely_tier(code: str) -> int:
    """A guess. A job that turns out to need more is run again on a larger fork server."""
    if "import" not in code:
        return 0
    names = (name for found in _IMPORTED.findall(code) for name in found.split(", "))
    return max((_SMALLEST_TIER.get(name, 0) for name in names), default=0)
