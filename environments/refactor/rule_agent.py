"""The rule-based agent as a tidier of code."""

import re
import subprocess

from ruff import find_ruff_bin

from code_review_env.environments.code import mend_syntax


def refactor(code: str) -> str:
    code = re.sub(r'f"([^"\n]*)"(?=,[^()]*shell=True)', _as_argument_list, mend_syntax(code))
    code = re.sub(r",\s*shell=True", "", code)
    for command in (["check", "--fix-only", "--unsafe-fixes", "--select=E,W,F"], ["format"]):
        ruff = [find_ruff_bin(), *command, "--isolated", "--no-cache", "-"]
        done = subprocess.run(ruff, input=code, capture_output=True, encoding="utf-8")
        code = done.stdout if done.returncode == 0 else code
    return code


def _as_argument_list(command: re.Match[str]) -> str:
    words = (f'f"{word}"' if "{" in word else f'"{word}"' for word in command[1].split())
    return f"[{', '.join(words)}]"
