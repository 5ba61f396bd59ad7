"""Format byte counts for display.

`size_label(count, binary=False)` uses steps of 1000 (kB, MB, GB), or of 1024 (KiB,
MiB, GiB) if `binary`. Counts below one step read like "999 B". Others are rounded
half up to one decimal, in the smallest unit where the rounded figure is below one
step, or failing that the largest unit: "1.5 kB". A ".0" is omitted. None gives
"unknown" and a negative count raises ValueError.

`progress_label(done, total, binary=False)` gives "1 kB of 4 kB (25%)", the percentage
rounded down. `done` is capped at `total`, and a total of 0 is 100%. If `total` is
None, the result is just the label of `done`. Negative counts raise ValueError.

>>> size_label(1500)
>>> progress_label(1000, 4000)
>>> size_label(5300000, True)
>>> size_label(0), size_label(999), size_label(1000)
>>> size_label(1023, True), size_label(1024, True)
>>> size_label(1049), size_label(1050), size_label(999949), size_label(999950)
>>> size_label(2500000000000), size_label(None)
>>> size_label(-1)
>>> progress_label(2047, 2048, True), progress_label(9, 5)
>>> progress_label(0, 0), progress_label(2048, None, True)
>>> progress_label(-1, 5)
"""

DECIMAL_UNITS = ("kB", "MB", "GB")
BINARY_UNITS = ("KiB", "MiB", "GiB")


def size_label(count: int | None, binary: bool = False) -> str:
    if count is None:
        return "unknown"
    if count < 0:
        raise ValueError("negative size")
    step = 1024 if binary else 1000
    if count < step:
        return f"{count} B"
    units = BINARY_UNITS if binary else DECIMAL_UNITS
    for power, unit in enumerate(units, start=1):
        divisor = step**power
        tenths = (count * 10 + divisor // 2) // divisor
        whole, decimal = divmod(tenths, 10)
        label = f"{whole}.{decimal} {unit}" if decimal else f"{whole} {unit}"
        if whole < step:
            break
    return label


def progress_label(done: int, total: int | None, binary: bool = False) -> str:
    if total is None:
        return size_label(done, binary)
    done = min(done, total)
    percent = done * 100 // total if total else 100
    return f"{size_label(done, binary)} of {size_label(total, binary)} ({percent}%)"
