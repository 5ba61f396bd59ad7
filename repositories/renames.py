"""Which new files of a tree are old ones under another name."""

import posixpath
from collections import Counter, defaultdict

from code_review_env.repositories.snapshots import Tree

_LEAST_SHARED = 0.5  # of the larger file's bytes, as in git
_MOST_COMPARED_PAIRS = 2500


def renames(old: Tree, new: Tree) -> dict[str, str]:
    """The old path of each, by its new one."""
    gone, added = old.ids.keys() - new.ids.keys(), new.ids.keys() - old.ids.keys()
    found = _unchanged(old, new, gone, added)
    gone, added = gone - {*found.values()}, added - found.keys()
    if not 0 < len(gone) * len(added) <= _MOST_COMPARED_PAIRS:
        return found
    before, after = {p: _weights(old[p]) for p in gone}, {p: _weights(new[p]) for p in added}
    pairs = ((-_shared(before[was], after[path]), path, was) for was in gone for path in added)
    for share, path, was in sorted(pairs):
        if -share >= _LEAST_SHARED and path not in found and was in gone:
            found[path] = was
            gone.remove(was)
    return found


def _unchanged(old: Tree, new: Tree, gone: set[str], added: set[str]) -> dict[str, str]:
    """Namesakes are paired first. Empty files are all alike, so only namesakes are."""
    found: dict[str, str] = {}
    for name_of in (posixpath.basename, lambda path: ""):
        waiting = defaultdict(list)
        for was in sorted(gone - {*found.values()}, reverse=True):
            waiting[old.ids[was], name_of(was)].append(was)
        for path in sorted(added - found.keys()):
            if (alike := waiting[new.ids[path], name_of(path)]) and (name_of(path) or new[path]):
                found[path] = alike.pop()
    return found


def _weights(data: bytes) -> Counter[bytes]:
    """The bytes that each distinct line takes up. A binary file has no lines."""
    lines = Counter(() if b"\0" in data else data.splitlines())
    return Counter({line: count * (len(line) + 1) for line, count in lines.items()})


def _shared(one: Counter[bytes], other: Counter[bytes]) -> float:
    return (one & other).total() / max(one.total(), other.total(), 1)
