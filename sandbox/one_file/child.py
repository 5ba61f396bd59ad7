"""What a confined child does: load one submission, then evaluate the expressions it is sent.

The submission shares this process and can change anything in it. That gains it nothing, since
no expected value ever comes here.

Using an object writes to its count, and so copies its page. Hence the way of a passing submission
uses few objects: names are imported one by one, and operators stand in for methods.
"""

from __future__ import annotations

import marshal
from marshal import loads
from os import _exit, read, write
from sys import modules
from types import CodeType, ModuleType

from code_review_env.sandbox.common import protocol
from code_review_env.sandbox.common.protocol import HEADER_BYTES, RETURNED, frame, payload_size
from code_review_env.sandbox.one_file.codec import decode, encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

CHANNEL = 3
FILENAME = "submission.py"
MAX_MESSAGE_CHARS = 300

_READY, _LOADED = frame(protocol.READY), frame(protocol.LOADED)

_FIRST_READ_BYTES = 4096
_REHEARSALS = 20  # enough for Python to specialise our functions
_SAMPLE = """
def sample(count, least=1):
    for number in range(count):
        if number > least:
            return [number, {"a": 1.5}]
    return None, True, "b"
"""


class _Scope(dict[str, "Any"]):
    """An expression's own variables, in front of the submission's."""

    __slots__ = ("__missing__",)  # holds the `__getitem__` of the submission's variables
    __missing__: Any


def serve() -> NoReturn:
    _send(_READY)
    code, setup, batch = _receive(CHANNEL)
    tools: dict[str, Any] = {}
    if setup is not None:
        exec(loads(setup), tools)
    names = _load(code)
    _send(_answers(_LOADED, names, tools, batch))
    while True:
        _send(_answers(b"", names, tools, _receive(CHANNEL)))


def rehearse(ours: int, theirs: int) -> None:
    """For the fork server, so that no child pays for what Python does only the first few times.

    The first `compile` alone builds every class of `ast`, which adds half to a small job's cost.
    `ours` and `theirs` are the two ends of a socket.
    """
    sources = ("sample(1)", "sample(5)", "sample(len([]))")
    batch = [(marshal.dumps((None, compile(s, "<case>", "eval"))), None) for s in sources]
    for _ in range(_REHEARSALS):
        _send(frame(protocol.WORK, marshal.dumps(batch)), theirs)
        _answers(b"", _load(_SAMPLE), {}, _receive(ours))
    del modules["submission"]


def ask_for_more_modules() -> NoReturn:
    _stop(protocol.NEEDS_MODULE, b"")


def _load(code: str) -> dict[str, Any]:
    try:
        program = compile(code, FILENAME, "exec", 0, True)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        _stop(protocol.BAD_SYNTAX, _describe(error))
    # Not `__main__`, since models append demo blocks.
    module = modules["submission"] = ModuleType("submission")
    names = module.__dict__
    names["__file__"] = FILENAME
    try:
        exec(program, names)
    except BaseException as error:
        _stop(protocol.RAISED, _describe(error))
    return names


def _answers(start: bytes, names: dict[str, Any], tools: dict[str, Any], batch: Any) -> bytearray:
    replies = bytearray(start)
    for compiled, result in batch:
        replies += _evaluate(names, tools, compiled, result)
    return replies


def _evaluate(
    names: dict[str, Any], tools: dict[str, Any], compiled: bytes, result: bytes | None
) -> bytes:
    steps: tuple[CodeType | None, CodeType] = loads(compiled)
    scope = _Scope(tools)
    scope.__missing__ = names.__getitem__
    try:
        if result is not None:
            scope["result"] = decode(result, plain_only=True)
        if steps[0] is not None:
            exec(steps[0], scope)
        return frame(RETURNED, encode(eval(steps[1], scope)))
    except BaseException as error:
        return frame(protocol.RAISED, _describe(error))


def _describe(error: BaseException) -> bytes:
    line, trace = 0, error.__traceback__
    while trace is not None:
        if trace.tb_frame.f_code.co_filename == FILENAME:
            line = trace.tb_lineno or 0
        trace = trace.tb_next
    error.__traceback__ = None  # frees the frames' memory, which a MemoryError needs
    try:
        message = str(error)
    except BaseException:
        message = ""
    if isinstance(error, SyntaxError) and error.filename == FILENAME:
        line, message = error.lineno or 0, str(error.msg)
    classes = [kind.__name__[:60] for kind in type(error).__mro__[:20]]
    return encode((" ".join(classes), message[:MAX_MESSAGE_CHARS], line))


def _receive(channel: int) -> Any:
    data = read(channel, _FIRST_READ_BYTES)
    if _is_whole(data):
        return loads(data[HEADER_BYTES:])
    gathered = bytearray(data)
    while data and not _is_whole(gathered):
        gathered += (data := read(channel, 1 << 16))
    return loads(gathered[HEADER_BYTES:]) if data else _exit(0)


def _is_whole(data: bytes | bytearray) -> bool:
    return len(data) >= HEADER_BYTES and len(data) >= HEADER_BYTES + payload_size(data)


def _send(data: bytes | bytearray, channel: int = CHANNEL) -> None:
    while data:
        data = data[write(channel, data) :]


def _stop(kind: bytes, payload: bytes) -> NoReturn:
    _send(frame(kind, payload))
    _exit(0)
