"""A warm process, which forks a child for each run.

It holds only code of ours, and never sees a job. A repository and its dependencies, its own pytest
among them, are loaded in the child, once that is confined.
"""

from __future__ import annotations

import contextlib
import gc
import importlib
import os
import random
import shutil
import signal
import socket
import sys
import tempfile

from code_review_env.sandbox.common import protocol, rights
from code_review_env.sandbox.warm import child, descriptors

_PRELOADED = """argparse ast asyncio base64 binascii bisect calendar codecs concurrent.futures
configparser contextvars copy csv dataclasses datetime decimal difflib doctest email.utils
encodings.ascii encodings.idna encodings.latin_1 encodings.utf_8_sig fractions gettext glob gzip
hashlib heapq hmac html http.cookies importlib.metadata importlib.resources inspect ipaddress json
locale logging mimetypes numbers pathlib pdb pickle pkgutil platform queue random secrets shlex
statistics string struct tempfile textwrap unicodedata unittest unittest.mock urllib.parse uuid
zlib zoneinfo _strptime"""


def main(orders_fd: int, root: str, standard_path: list[str], warm_up: list[str]) -> None:
    """With arguments to `warm_up` with, it holds our pytest."""
    # Moved to the lowest free number, since a child closes only the low ones.
    orders = socket.socket(fileno=os.dup(orders_fd))
    os.close(orders_fd)
    for name in _PRELOADED.split():
        with contextlib.suppress(ImportError):
            importlib.import_module(name)
    sys.modules["mimetypes"].knownfiles.clear()  # they differ by machine, and can't be read
    child.prepare()
    if warm_up:
        from code_review_env.sandbox.warm import direct, fixtures, testing  # noqa: F401

        testing.stand_ins.append(fixtures)
        with tempfile.TemporaryDirectory(dir=root) as folder:
            testing.warm_up(folder, warm_up)
    random.seed(0)
    sys.path[:] = standard_path
    gc.collect()
    gc.freeze()
    living: set[int] = set()
    try:
        while _obey(orders, living):
            pass
    finally:
        # The server is gone, perhaps killed, and can't tidy up.
        for pid in living:
            _kill(pid)
        shutil.rmtree(root, ignore_errors=True)
        os.killpg(0, signal.SIGKILL)


def _obey(orders: socket.socket, living: set[int]) -> bool:
    order, fds = descriptors.receive(orders, protocol.HEADER_BYTES, 4)
    kind, pid = protocol.read_header(order)
    if kind == protocol.FORK:
        if (pid := rights.fork()) == 0:
            child.run(*fds)
        if pid > 0:
            living.add(pid)
    elif order:
        _kill(pid)
        living.remove(pid)
        status = os.waitpid(pid, 0)[1]
        with contextlib.suppress(OSError):
            os.write(fds[0], protocol.header(kind, status))
    for fd in fds:
        os.close(fd)
    return bool(order)


def _kill(pid: int) -> None:
    os.kill(pid, signal.SIGKILL)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)  # a nursery's children
