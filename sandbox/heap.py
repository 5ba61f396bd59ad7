"""Lays out a fork server's heap so that a child writes to few pages, each of which it must copy.

Start-up leaves free blocks all over the heap, and both allocators hand those out first. Nothing
here changes what code does: on an allocator that works another way, it only gains less.
"""

from __future__ import annotations

import ctypes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

_STEP = 16  # between the sizes of block that either allocator keeps apart
_LARGEST_POOLED = 512  # Python's allocator leaves larger blocks to malloc
_POOL_BYTES, _POOL_HEADER_BYTES = 16 << 10, 48
_LARGEST_CACHED = 1032  # malloc keeps freed blocks up to this size for requests of the same size
_LARGER_THAN_HOLES = 100 << 10  # and too small for a mapping of its own
_MOST_BYTES = 2 << 20  # from each allocator, since they count against a child's memory


def fill_holes() -> None:
    """Take the scattered free blocks for good, so that what is allocated next lies together."""
    from_pools, from_malloc = _allocator("PyObject_Malloc"), _allocator("PyMem_RawMalloc")
    pooled = range(_STEP, _LARGEST_POOLED + 1, _STEP)
    _take(from_pools, pooled, until=lambda block: block % _POOL_BYTES == _POOL_HEADER_BYTES)
    end = from_malloc(_LARGER_THAN_HOLES)
    _take(from_malloc, (4096, *range(_LARGEST_CACHED, 0, -_STEP)), until=lambda block: block > end)


def _take(allocate: Any, sizes: Iterable[int], until: Callable[[int], bool]) -> None:
    """Blocks of each size, until one lies where the unused memory starts."""
    left = _MOST_BYTES
    for size in sizes:
        while left > 0 and not until(allocate(size)):
            left -= size


def _allocator(name: str) -> Any:
    function = ctypes.pythonapi[name]
    function.restype, function.argtypes = ctypes.c_size_t, [ctypes.c_size_t]
    return function
