"""Lets whoever asked for a step follow its runs, and slow them down or call them off."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar

# Is told the seconds that were used since it was last called, and says whether the run should now
# give way to others. If it raises, the run ends with no result.
Pacer = Callable[[float], bool]

NICENESS = 10  # a tenth of the share of a run that doesn't give way

_pacer: ContextVar[Pacer] = ContextVar("pacer", default=lambda seconds: False)


@contextmanager
def paced_by(pacer: Pacer) -> Iterator[None]:
    token = _pacer.set(pacer)
    try:
        yield
    finally:
        _pacer.reset(token)


def must_give_way(seconds: float) -> bool:
    return _pacer.get()(seconds)


def keep_pace(seconds: float, pids: Iterable[int] = ()) -> None:
    """Of a run that has these processes."""
    for pid in pids if must_give_way(seconds) else ():
        with suppress(OSError):
            for thread in os.listdir(f"/proc/{pid}/task"):
                os.setpriority(os.PRIO_PROCESS, int(thread), NICENESS)
