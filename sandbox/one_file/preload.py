"""Makes a fork server's interpreter look like a plain `python file.py` that has no disk."""

from __future__ import annotations

import builtins
import sys
import time
from types import SimpleNamespace

from code_review_env.sandbox.one_file import child

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _NoMoreModules:
    def __init__(self, is_largest: bool) -> None:
        self.is_largest = is_largest

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        top = name.partition(".")[0]
        is_standard = top in sys.stdlib_module_names or top.startswith("_sysconfigdata")
        if is_standard and not self.is_largest:
            child.ask_for_more_modules()
        raise ModuleNotFoundError(f"No module named {name!r} in the sandbox", name=name)


def preload(names: list[str], is_largest: bool, seed: int) -> None:
    for name in names:
        try:
            __import__(name)
        except Exception:
            continue  # it is for another system, or left out of this build of Python
    if is_largest:
        sys.modules["sysconfig"].get_config_vars()  # imports a module named after the build
    if "random" in sys.modules:
        sys.modules["random"].seed(seed)
    if "asyncio" in sys.modules:
        _give_asyncio_a_loop_without_sockets()
    vars(builtins).update(exit=sys.exit, quit=sys.exit)
    sys.argv = [child.FILENAME]
    sys.meta_path[:] = [_NoMoreModules(is_largest)]


def _give_asyncio_a_loop_without_sockets() -> None:
    asyncio: Any = sys.modules["asyncio"]

    class TimerLoop(asyncio.BaseEventLoop):
        _selector = SimpleNamespace(select=lambda wait: time.sleep(60 if wait is None else wait))

        def _process_events(self, events: object) -> None: ...

        def _write_to_self(self) -> None: ...

    asyncio.new_event_loop = asyncio.events.new_event_loop = TimerLoop
    asyncio.get_event_loop_policy()._loop_factory = TimerLoop
