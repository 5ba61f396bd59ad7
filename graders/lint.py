"""Real Ruff, kept running as a language server, since starting it costs more than linting."""

import atexit
import io
import json
import os
import re
import select
import signal
import socket
import subprocess
import sys
import tokenize
from contextlib import suppress
from functools import cache
from queue import Empty, LifoQueue
from typing import Any, NamedTuple

from ruff import find_ruff_bin

from code_review_env.sandbox import SandboxError
from code_review_env.sandbox.common.clock import Clock

RULES = ("E", "W", "F", "E301", "E302", "E303", "E304", "E305", "E306", "S602", "S604", "S605")

_SETTINGS = {
    "configurationPreference": "editorOnly",
    "configuration": {
        "line-length": 88,
        "target-version": "py311",
        "lint": {
            "select": RULES,
            "ignore": ["W292"],
            # E301-E306 are preview rules. No other preview rule is wanted.
            "preview": True,
            "explicit-preview-rules": True,
        },
    },
}
_DOCUMENT = {"uri": "file:///submission/submission.py"}
_TRIES = 4
_PATIENCE_SECONDS = 30
# A finding may quote its whole statement, so a reply can be the square of the code's size.
_MOST_REPLY_BYTES = 4 << 20
_MEMORY_BYTES = 512 << 20
# Python 3.11's `tokenize` takes 600 bytes for each digit of a number and each escape in a string.
_COSTLY = re.compile(r"(?<!\w)\w{1000,}|\\[^\n{}]")
_LETTER = re.compile("[A-Za-z]")


class Violation(NamedTuple):
    line: int
    code: str
    message: str


Finding = Violation  # its released name


class _Gone(Exception):
    pass


class _TooMuch(Exception):
    pass


def lint(code: str) -> list[Violation] | None:
    """The violations by line, or None if this code crashes Ruff or has thousands."""
    text = _mask_comments(code)
    for failures in range(_TRIES):
        try:
            # Whatever ended one idle server may have ended them all.
            server = _RuffServer() if failures else _idle.get_nowait()
        except Empty:
            server = _RuffServer()
        try:
            findings = server.check(text)
        except _TooMuch:
            server.close()
            return None
        except _Gone:
            if server.close() in (-signal.SIGABRT, -signal.SIGSEGV, -signal.SIGILL):
                return None
        else:
            _idle.put(server)
            return findings
    raise SandboxError(f"Ruff failed {_TRIES} times in a row.")


def _mask_comments(code: str) -> str:
    """Every letter of every comment becomes `x`, so no directive works, however it is spelt."""
    if "#" not in code:
        return code
    lines = code.split("\n")
    masked_to = 0

    def mask(row: int, column: int) -> None:
        lines[row] = lines[row][:column] + _LETTER.sub("x", lines[row][column:])

    plain = _COSTLY.sub(lambda found: "x" * len(found[0]), code)
    try:
        for token in tokenize.generate_tokens(io.StringIO(plain).readline):
            masked_to = token.start[0] - 1
            if token.type == tokenize.ERRORTOKEN:  # each of which scans the rest of its line
                raise tokenize.TokenError
            if token.type == tokenize.COMMENT:
                mask(masked_to, token.start[1])
    except (SyntaxError, tokenize.TokenError, SystemError):
        for row in range(masked_to, len(lines)):
            if "#" in lines[row]:
                mask(row, lines[row].index("#"))
    return "\n".join(lines)


@cache
def _codes_by_name() -> dict[str, str]:
    """In preview, the server names a rule instead of giving its code."""
    command = [find_ruff_bin(), "rule", "--all", "--output-format=json"]
    rules = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return {rule["name"]: rule["code"] for rule in rules}


class _Channel(io.RawIOBase):
    """Our end of Ruff's socket. A socket's own time-out would run on through a pause."""

    def __init__(self, link: socket.socket, pid: int) -> None:
        self._link, self._pid = link, pid
        link.setblocking(False)

    def readable(self) -> bool:
        return True

    def writable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._wait_for(select.POLLIN)
        return self._link.recv_into(buffer)

    def write(self, data: Any) -> int:
        self._wait_for(select.POLLOUT)
        return self._link.send(data)

    def close(self) -> None:
        self._link.close()
        super().close()

    def _wait_for(self, event: int) -> None:
        clock = Clock(self._pid, wall_seconds=_PATIENCE_SECONDS)
        if not clock.wait_for(self._link.fileno(), event):
            raise TimeoutError


class _RuffServer:
    def __init__(self) -> None:
        ours, theirs = socket.socketpair()
        with ours, theirs:
            # It ends when its input closes, so it never outlives us.
            self._process = subprocess.Popen(
                [find_ruff_bin(), "server"],
                stdin=theirs.fileno(),
                stdout=theirs.fileno(),
                stderr=subprocess.DEVNULL,
                env={"MALLOC_ARENA_MAX": "1", "RAYON_NUM_THREADS": "1"},
                cwd=os.path.dirname(__file__),
                start_new_session=True,
            )
            channel = _Channel(ours.dup(), self._process.pid)
        _limit_memory(self._process.pid)
        self._input, self._output = io.BufferedWriter(channel), io.BufferedReader(channel)
        self._version = 0

    def check(self, text: str) -> list[Violation] | None:
        if not self._version:
            self._start()
        self._version += 1
        document = {**_DOCUMENT, "version": self._version}
        self._tell("textDocument/didChange", textDocument=document, contentChanges=[{"text": text}])
        answer = self._ask("textDocument/diagnostic", textDocument=_DOCUMENT)
        if "error" in answer:  # a panic that the server caught
            return None
        return sorted(map(_violation, answer["result"]["items"]))

    def close(self) -> int:
        self._process.kill()
        for stream in (self._input, self._output):
            with suppress(OSError):
                stream.close()
        return self._process.wait()

    def _start(self) -> None:
        self._ask(
            "initialize",
            capabilities={"textDocument": {"diagnostic": {}}},
            initializationOptions={"settings": _SETTINGS},
        )
        self._tell("initialized")
        document = {**_DOCUMENT, "languageId": "python", "version": 0, "text": ""}
        self._tell("textDocument/didOpen", textDocument=document)

    def _tell(self, method: str, request_id: int | None = None, **params: Any) -> None:
        message = {"jsonrpc": "2.0", "method": method, "params": params}
        body = json.dumps(message if request_id is None else {**message, "id": request_id}).encode()
        try:
            self._input.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        except OSError:
            raise _Gone from None

    def _ask(self, method: str, **params: Any) -> dict[str, Any]:
        self._tell(method, self._version, **params)
        try:
            self._input.flush()
            while True:
                size = int(self._output.readline().partition(b":")[2])
                if size > _MOST_REPLY_BYTES:
                    raise _TooMuch
                self._output.readline()
                message: dict[str, Any] = json.loads(self._output.read(size))
                if "method" not in message:
                    return message
        except (OSError, ValueError):
            raise _Gone from None


def _limit_memory(pid: int) -> None:
    """Past the limit Ruff aborts, as on any other code that crashes it."""
    if sys.platform == "linux":
        import resource

        with suppress(OSError):  # it has ended, or has a lower limit already
            resource.prlimit(pid, resource.RLIMIT_DATA, (_MEMORY_BYTES, _MEMORY_BYTES))


def _violation(item: dict[str, Any]) -> Violation:
    name = item.get("code") or "invalid-syntax"
    message = item["message"].partition("\n")[0]
    return Violation(item["range"]["start"]["line"] + 1, _codes_by_name().get(name, name), message)


_idle: LifoQueue[_RuffServer] = LifoQueue()


@atexit.register
def _close_idle_servers() -> None:
    while not _idle.empty():
        _idle.get().close()


def _forget_parents_servers() -> None:
    global _idle
    _idle = LifoQueue()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_parents_servers)
