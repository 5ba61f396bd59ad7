"""A Python on this machine, on which a repository's code runs, and for which it is compiled."""

import ast
import json
import marshal
import os
import subprocess
import sys
import sysconfig
import threading
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from code_review_env.parsing import compile_file_quietly, compile_quietly
from code_review_env.sandbox.common import compiler
from code_review_env.sandbox.common.faults import SandboxError
from code_review_env.sandbox.common.layers import bare_environment

_ABOUT = """import json, sys, sysconfig
print(json.dumps([sys.version_info[:2], sys.base_prefix, sysconfig.get_path("stdlib")]))"""


@dataclass(frozen=True)
class Interpreter:
    executable: Path
    version: tuple[int, int]
    prefix: Path
    stdlib: Path

    @property
    def name(self) -> str:
        """Such as `3.9`."""
        return ".".join(map(str, self.version))

    def compile(self, module: bytes | ast.Module, path: str) -> bytes:
        """Marshalled code, from a file or its syntax tree. Raises one of `compiler.NOT_CODE`."""
        if self.version != OUR_PYTHON.version:
            return self._ask("compile", compiler.flattened(module), path)
        if isinstance(module, bytes):
            return marshal.dumps(compile_file_quietly(module, path))
        return marshal.dumps(compile_quietly(module, path))

    def patch_between(self, old: bytes, new: bytes) -> bytes:
        if self.version != OUR_PYTHON.version:
            return self._ask("patch", old, new)
        return compiler.patch_between(old, new)

    def _ask(self, *question: object) -> bytes:
        with _asking:
            key = self, os.getpid()
            _compilers[key] = _compilers.get(key) or _Compiler(self)
            answer = _compilers[key].answer(marshal.dumps(question, compiler.PLAIN_DATA))  # type: ignore[arg-type]
        if isinstance(answer, str):
            raise SyntaxError(answer)
        return answer


OUR_PYTHON = Interpreter(
    Path(sys.executable).resolve(),
    sys.version_info[:2],
    Path(sys.base_prefix),
    Path(sysconfig.get_path("stdlib")),
)


@cache
def interpreter_at(executable: Path) -> Interpreter:
    """Of a virtual environment's, the one that it was made from."""
    if (executable := executable.resolve()) == OUR_PYTHON.executable:
        return OUR_PYTHON
    try:
        said = subprocess.check_output([executable, "-ISc", _ABOUT], env=bare_environment(0))
        (major, minor), prefix, stdlib = json.loads(said)
    except (OSError, ValueError, subprocess.CalledProcessError):
        raise SandboxError(f"The interpreter {executable.name} doesn't start.") from None
    return Interpreter(executable, (major, minor), Path(prefix), Path(stdlib))


class _Compiler:
    """It ends when its input closes, so it never outlives us."""

    def __init__(self, python: Interpreter) -> None:
        self._python = python
        self._process: subprocess.Popen[bytes] | None = None

    def answer(self, question: bytes) -> bytes | str:
        for _ in range(2):
            try:
                self._process = self._process or self._started()
                assert self._process.stdin and self._process.stdout
                self._process.stdin.write(len(question).to_bytes(4) + question)
                self._process.stdin.flush()
                size = int.from_bytes(self._process.stdout.read(4))
                answer: bytes | str = marshal.loads(self._process.stdout.read(size))
                return answer
            except (OSError, EOFError, ValueError):
                if self._process:
                    self._process.kill()
                    self._process.communicate()
                self._process = None
        raise SandboxError(f"Python {self._python.name} fails to compile the repository's code.")

    def _started(self) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            # Not -I, which would ignore PYTHONHASHSEED, and not the file, whose folder is no path.
            [self._python.executable, "-sSBc", Path(compiler.__file__).read_text("utf-8")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=bare_environment(0),
            cwd=self._python.stdlib,
            start_new_session=True,
        )


_compilers: dict[tuple[Interpreter, int], _Compiler] = {}
_asking = threading.Lock()
