"""Within a nursery: a confined child that stops part of the way through a job, and forks for runs.

It has run the repository's code, so the server trusts it no more than any child. It never sees the
code or the overlay of a run.
"""

from __future__ import annotations

import cProfile
import gc
import os
import socket
from types import CodeType, ModuleType

from code_review_env.sandbox.common import protocol, rights
from code_review_env.sandbox.warm import descriptors
from code_review_env.sandbox.warm.modules import Modules

ORDERS = 5


class Breeder:
    """It notes which code runs from now until the first fork."""

    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self._calls = cProfile.Profile(builtins=False, subcalls=False)
        self._calls.enable()

    def fork_for_each_run(self, imports: CodeType, beside: ModuleType | None) -> list[int]:
        names = {key: getattr(beside, key, None) for key in ("__name__", "__package__")}
        try:
            exec(imports, names)
            self._calls.disable()
            called = (entry.code for entry in self._calls.getstats())
            self._modules.take_stock(code for code in called if isinstance(code, CodeType))
            self._calls.clear()
        except BaseException:
            os._exit(1)
        return fork_for_each_run()


def fork_for_each_run() -> list[int]:
    """Returns only in a run's process, with its channel and output."""
    orders = socket.socket(fileno=ORDERS)
    try:
        gc.freeze()
        orders.send(protocol.READY)
        while fds := descriptors.receive(orders, 1, 2)[1]:
            if (pid := rights.fork()) == 0:
                rights.die_with_parent()
                orders.close()
                return fds
            for fd in fds:
                os.close(fd)
            orders.send(protocol.header(protocol.CHILD, os.wait4(pid, 0)[1]))
    except BaseException:
        os._exit(1)
    os._exit(0)
