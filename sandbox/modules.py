"""The standard modules that submitted code may import.

A child can open no file, so its fork server loads them beforehand. Every loaded module makes
`fork` slower, so there are four sizes of fork server, and a job goes to the smallest that fits.
"""

import re
from functools import lru_cache
from itertools import accumulate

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
MODULES = frozenset(TIERS[LARGEST])
TOP_MODULES = frozenset(name.partition(".")[0] for name in MODULES)

# What the modules above import only once they are used.
_LAZY_IMPORTS = {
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
    return TIERS[tier] + [lazy for name in TIERS[tier] for lazy in _LAZY_IMPORTS.get(name, ())]


@lru_cache(maxsize=64)
def likely_tier(code: str) -> int:
    """A guess. A job that turns out to need more is run again on the largest fork server."""
    names = (name for found in _IMPORTED.findall(code) for name in found.split(", "))
    return max((_SMALLEST_TIER.get(name, 0) for name in names), default=0)
