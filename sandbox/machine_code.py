"""Remaps a fork server's machine code, byte for byte, so that a child costs less to make and end.

`fork` copies each mapping, but not the page tables of mapped files, so a child faults their code
in anew. Hence a library's code and constants become one mapping, and the interpreter's go into huge
pages, which are passed on whole. None becomes writable. A step that the kernel refuses is left out.
"""

from __future__ import annotations

import ctypes
import sys

_HUGE = 2 << 20
_MOST_HUGE_PAGES = 3  # each is memory of this fork server's own
_PROT_READ, _PROT_WRITE, _PROT_EXEC = 1, 2, 4
_MAP_PRIVATE_ANONYMOUS = 0x22
_MADV_HUGEPAGE, _MADV_COLLAPSE = 14, 25
_MREMAP_TO_THERE = 3  # MREMAP_MAYMOVE | MREMAP_FIXED


def remap() -> None:
    if sys.platform != "linux":
        return
    try:
        with open("/proc/self/maps", "rb") as maps:
            spans = code_spans(maps.read())
    except OSError:
        return
    interpreter = ctypes.cast(ctypes.pythonapi.PyEval_EvalCode, ctypes.c_void_p).value or 0
    for start, end in spans:
        _call("mprotect", start, end - start, _PROT_READ | _PROT_EXEC)
        if start <= interpreter < end:
            pages = range(start + -start % _HUGE, end - _HUGE + 1, _HUGE)
            for page in sorted(pages, key=lambda at: abs(at - interpreter))[:_MOST_HUGE_PAGES]:
                _move_to_huge_page(page)


def code_spans(maps: bytes) -> list[tuple[int, int]]:
    """Each file's code, with the read-only mapping of that file on either side of it."""
    rows = [line.split()[:5] for line in maps.splitlines()]
    spans = []
    for number, (span, rights, _, *file) in enumerate(rows):
        if rights != b"r-xp" or file[1] == b"0":
            continue
        start, end = _bounds(span)
        for other in rows[max(number - 1, 0) : number + 2]:
            low, high = _bounds(other[0])
            if other[1] == b"r--p" and other[3:] == file and (high == start or low == end):
                start, end = min(start, low), max(end, high)
        spans.append((start, end))
    return spans


def _bounds(span: bytes) -> tuple[int, int]:
    low, high = span.split(b"-")
    return int(low, 16), int(high, 16)


def _move_to_huge_page(address: int) -> None:
    """The copy takes the place of the original in one step, so that code may be running."""
    room = _call("mmap", 0, 2 * _HUGE, _PROT_READ | _PROT_WRITE, _MAP_PRIVATE_ANONYMOUS, -1, 0)
    if room == -1:
        return
    copy = room + -room % _HUGE
    _call("munmap", room, copy - room)
    _call("munmap", copy + _HUGE, room + _HUGE - copy)
    _call("madvise", copy, _HUGE, _MADV_HUGEPAGE)
    ctypes.memmove(copy, address, _HUGE)
    if (
        _call("madvise", copy, _HUGE, _MADV_COLLAPSE)  # small pages would be worse than the file's
        or _call("mprotect", copy, _HUGE, _PROT_READ | _PROT_EXEC)
        or _call("mremap", copy, _HUGE, _HUGE, _MREMAP_TO_THERE, address) == -1
    ):
        _call("munmap", copy, _HUGE)


def _call(name: str, *numbers: int) -> int:
    function = ctypes.pythonapi[name]
    function.restype = ctypes.c_long if name in ("mmap", "mremap") else ctypes.c_int
    result: int = function(*map(ctypes.c_long, numbers))
    return result
