"""Stands in for every way to start a process, and notes what was asked for.

A command "succeeds" and prints its own words.
"""

import io
import os
import shlex
import subprocess
import sys
from typing import Any

_commands: list[tuple[bool, list[str]]] = []


def recorded_commands() -> list[tuple[bool, list[str]]]:
    """Those since the last call: whether a shell was asked for, and the words."""
    commands = _commands[:]
    _commands.clear()
    return commands


def _record(command: Any, shell: bool, executable: Any = None) -> str:
    single = isinstance(command, (str, bytes, os.PathLike))
    words = [os.fsdecode(word) for word in ([command] if single else command)]
    if shell:
        words = shlex.split(words[0])
    elif executable is not None:
        words[0] = os.fsdecode(executable)
    _commands.append((bool(shell), words))
    # A full path to the program, or `--` before the input, changes nothing that it prints.
    return " ".join([os.path.basename(words[0]), *(w for w in words[1:] if w != "--")]) + "\n"


class _Process:
    returncode = pid = 0
    stdin = None

    def __init__(self, args: Any, *positional: Any, **options: Any) -> None:
        names = "bufsize executable stdin stdout stderr preexec_fn close_fds shell".split()  # noqa: SIM905
        options.update(zip(names, positional))
        self.args = args
        output = _record(args, options.get("shell", False), options.get("executable"))
        as_text = any(options.get(o) for o in ("text", "universal_newlines", "encoding", "errors"))

        def pipe(name: str, text: str) -> Any:
            if options.get(name) != subprocess.PIPE:
                return None
            return io.StringIO(text) if as_text else io.BytesIO(text.encode())

        self.stdout, self.stderr = pipe("stdout", output), pipe("stderr", "")

    def communicate(self, input: Any = None, timeout: Any = None) -> tuple[Any, Any]:
        return self.stdout and self.stdout.read(), self.stderr and self.stderr.read()

    def wait(self, timeout: Any = None) -> int:
        return 0

    poll = kill = terminate = wait

    def __enter__(self) -> "_Process":
        return self

    def __exit__(self, *error: object) -> None: ...


def _system(command: Any) -> int:
    _record(command, shell=True)
    return 0


def _note_other_ways(event: str, arguments: tuple[object, ...]) -> None:
    if event in ("os.system", "os.exec", "os.posix_spawn", "os.fork", "subprocess.Popen"):
        _commands.append((True, [event]))


vars(subprocess).update(Popen=_Process)
vars(os).update(system=_system)
sys.addaudithook(_note_other_ways)
