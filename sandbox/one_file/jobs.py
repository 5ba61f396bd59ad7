"""What the sandbox is asked, and what it answers."""

import ast
import marshal
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from typing import Any, NamedTuple

from code_review_env.parsing import compile_quietly, parse_quietly
from code_review_env.sandbox.one_file.codec import MAX_BYTES, decode

CPU_SECONDS = 3.0
WALL_SECONDS = 10.0
RESULT_BYTES = 8 << 20  # of all that a job returns
_LEAST_WALL_SECONDS = 2.0


class Expression(NamedTuple):
    """Python whose last expression is its value. `result` is an encoded value that it can read."""

    source: str
    result: bytes | None = None


@dataclass(frozen=True)
class Job:
    """Code to load, and batches of expressions to evaluate with it.

    A batch is sent only once the one before has been answered. `setup` is our own code; it runs
    first, and the expressions see its names.
    """

    code: str
    batches: Sequence[Sequence[Expression]]
    setup: str = ""
    cpu_seconds: float = CPU_SECONDS
    result_bytes: int = RESULT_BYTES
    longest_result: int = MAX_BYTES  # of a longer one, only this much is kept


def wall_seconds(cpu_seconds: float) -> float:
    """The backstop for code that sleeps. It shrinks with a task's own time limit."""
    return max(_LEAST_WALL_SECONDS, WALL_SECONDS * cpu_seconds / CPU_SECONDS)


class Returned(NamedTuple):
    encoded: bytes
    unread: int = 0  # bytes past the job's `longest_result`

    @property
    def size(self) -> int:
        return len(self.encoded) + self.unread

    def value(self) -> Any:
        """Raises CodecError if the child sent nonsense."""
        return decode(self.encoded)


class Raised(NamedTuple):
    classes: tuple[str, ...]  # the exception's class, then its bases
    message: str
    line: int  # the submission's last line in the traceback, or 0

    def __str__(self) -> str:
        text = ": ".join(filter(None, (self.classes[0], self.message)))
        return f"{text} (line {self.line})" if self.line else text


Outcome = Returned | Raised


class Ending(StrEnum):
    FINISHED = "finished"
    BAD_SYNTAX = "bad_syntax"
    FAILED_TO_LOAD = "failed_to_load"
    CRASHED = "crashed"
    TIMEOUT = "timeout"


@dataclass(frozen=True)
class Report:
    """How a job ended, with the outcomes that arrived before it did."""

    ending: Ending
    outcomes: Sequence[Outcome] = ()
    error: Raised | None = None  # why the code did not compile or load


@lru_cache(maxsize=1 << 15)
def compile_expression(source: str) -> bytes:
    """Marshalled code for the statements and the last expression. Raises SyntaxError."""
    *statements, last = parse_quietly(source.strip()).body or [ast.Pass()]
    if not isinstance(last, ast.Expr):
        raise SyntaxError("it must end in an expression")
    before = compile_quietly(ast.Module(statements, []), "<case>") if statements else None
    return marshal.dumps((before, compile_quietly(ast.Expression(last.value), "<case>")))


@lru_cache(maxsize=16)
def compile_setup(source: str) -> bytes | None:
    return marshal.dumps(compile(source, "<setup>", "exec")) if source else None
