"""The rule-based agent as a tidier of code."""

import re
import subprocess

from ruff import find_ruff_bin

from code_review_env.environments.episodes.code import mend_syntax

# Only a command that is written out in the call can be split into its words.
_SHELL_CALL = re.compile(r'f"([^"\n]*)"([^()]*?),\s*shell=True')


def refactor(code: str) -> str:
    code = _SHELL_CALL.sub(_without_a_shell, mend_syntax(code))
    for command in (["check", "--fix-only", "--unsafe-fixes", "--select=E,W,F"], ["format"]):
        ruff = [find_ruff_bin(), *command, "--isolated", "--no-cache", "-"]
        done = subprocess.run(ruff, input=code, capture_output=True, encoding="utf-8")
        code = done.stdout if done.returncode == 0 else code
    return code


def _without_a_shell(call: re.Match[str]) -> str:
    words = (f'f"{word}"' if "{" in word else f'"{word}"' for word in call[1].split())
    return f"[{', '.join(words)}]{call[2]}"
