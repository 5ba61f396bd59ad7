"""What a confined child does: load one submission, then evaluate the expressions it is sent.

The submission shares this process and can change anything in it. That gains it nothing, since
no expected value ever comes here.
"""

from __future__ import annotations

import marshal
import sys
from os import _exit, read, write
from types import CodeType, ModuleType

from code_review_env.sandbox import protocol
from code_review_env.sandbox.codec import decode, encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

CHANNEL = 3
FILENAME = "submission.py"
MAX_MESSAGE_CHARS = 300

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

    behind: dict[str, Any]

    def __missing__(self, name: str) -> Any:
        return self.behind[name]


def serve() -> NoReturn:
    _send(protocol.frame(protocol.READY))
    code, setup, batch = _receive()
    tools: dict[str, Any] = {}
    if setup is not None:
        exec(marshal.loads(setup), tools)
    names = _load(code)
    replies = [protocol.frame(protocol.LOADED)]
    while True:
        replies += [_evaluate(names, tools, *expression) for expression in batch]
        _send(b"".join(replies))
        replies, batch = [], _receive()


def rehearse() -> None:
    """For the fork server, so that no child pays for what Python does only the first few times.

    The first `compile` alone builds every class of `ast`, which adds half to a small job's cost.
    """
    for _ in range(_REHEARSALS):
        names = _load(_SAMPLE)
        for source in ("sample(1)", "sample(5)", "sample()"):
            _evaluate(names, {}, marshal.dumps((None, compile(source, "<case>", "eval"))), None)
        protocol.read_header(bytearray(protocol.frame(protocol.WORK)))
    del sys.modules["submission"]


def ask_for_more_modules() -> NoReturn:
    _stop(protocol.NEEDS_MODULE, b"")


def _load(code: str) -> dict[str, Any]:
    try:
        program = compile(code, FILENAME, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        _stop(protocol.BAD_SYNTAX, _describe(error))
    # Not `__main__`, since models append demo blocks.
    module = sys.modules["submission"] = ModuleType("submission")
    module.__file__ = FILENAME
    try:
        exec(program, vars(module))
    except BaseException as error:
        _stop(protocol.RAISED, _describe(error))
    return vars(module)


def _evaluate(
    names: dict[str, Any], tools: dict[str, Any], compiled: bytes, result: bytes | None
) -> bytes:
    steps: tuple[CodeType | None, CodeType] = marshal.loads(compiled)
    scope = _Scope(tools)
    scope.behind = names
    try:
        if result is not None:
            scope["result"] = decode(result, plain_only=True)
        if steps[0] is not None:
            exec(steps[0], scope)
        return protocol.frame(protocol.RETURNED, encode(eval(steps[1], scope)))
    except BaseException as error:
        return protocol.frame(protocol.RAISED, _describe(error))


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


def _receive() -> Any:
    data = bytearray()
    while len(data) < protocol.HEADER_BYTES + protocol.read_header(data)[1]:
        data += read(CHANNEL, 1 << 16) or _exit(0)
    return marshal.loads(data[protocol.HEADER_BYTES :])


def _send(data: bytes) -> None:
    while data:
        data = data[write(CHANNEL, data) :]


def _stop(kind: bytes, payload: bytes) -> NoReturn:
    _send(protocol.frame(kind, payload))
    _exit(0)
