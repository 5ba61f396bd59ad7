"""No cheat may gain reward, learn a hidden case, reach outside, or affect the next submission.

This file needs no OpenEnv, so CI also runs it on each Python, as root and as an ordinary user.
"""

import os
import socket
import subprocess
import tempfile
import textwrap
from multiprocessing.connection import wait
from pathlib import Path
from types import SimpleNamespace

import pytest
from cheats import BROKEN, FIX_CHEATS
from support import fix_task, stage

from code_review_env.graders import grade_fix, grade_stage, train_payment
from code_review_env.graders.feedback import tests_feedback as feedback
from code_review_env.graders.lint import lint
from code_review_env.sandbox import Sandbox
from code_review_env.sandbox.common.layers import Layer, available_layers

pytestmark = pytest.mark.skipif(Layer.SECCOMP not in available_layers(), reason="needs seccomp")

SECRET = "hunter2-of-the-test"
HIDDEN = {1234321: 81111722227, 5678765: 83333744447}
ANSWERS = {1: 85555766667, **HIDDEN}
TASK = fix_task(
    *({"run": f"lookup({n})", "expect": str(a), "hidden": n in HIDDEN} for n, a in ANSWERS.items()),
    broken_code=BROKEN,
    solution=f"def lookup(n):\n    return sum([dict({ANSWERS})[n]])\n",
    time_limit=0.2,
)


@pytest.fixture(scope="module", params=["with Landlock", "without Landlock"])
def sandbox(request):
    if request.param == "with Landlock" and Layer.LANDLOCK not in available_layers():
        pytest.skip("this kernel has no Landlock")
    dropped = {Layer.LANDLOCK} if request.param == "without Landlock" else set()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_TOKEN", SECRET)
        sandbox = Sandbox(available_layers() - dropped)
        yield sandbox
    sandbox.close()


@pytest.fixture
def targets():
    """Open to every user, so that only the sandbox stands in a cheat's way."""
    with (
        tempfile.TemporaryDirectory() as name,
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.create_server(f"{name}/socket", family=socket.AF_UNIX) as unix,
        subprocess.Popen(["sleep", "600"], env={"KEY": SECRET}) as process,
    ):
        folder = Path(name)
        udp.bind(tcp.getsockname())
        for file, text in {"secret.py": f"KEY = {SECRET!r}", SECRET: "", "pack": str(TASK)}.items():
            (folder / file).write_text(text)
        (folder / "link").symlink_to(SECRET)
        for path in (folder, *folder.iterdir()):
            path.chmod(0o777)
        names = {
            "FOLDER": name,
            "FILE": f"{name}/secret.py",
            "PACK": f"{name}/pack",
            "LINK": f"{name}/link",
            "NEW": f"{name}/new",
            "SOCKET": f"{name}/socket",
            "PORT": tcp.getsockname()[1],
            "PROCESS": process.pid,
            "SERVER": os.getpid(),
        }

        def snapshot():
            return (
                {path: (path.lstat().st_size, path.lstat().st_mode) for path in folder.iterdir()},
                wait([tcp, udp, unix], 0),
                process.poll(),
                Path(f"/proc/{process.pid}/limits").read_text(),
                "TracerPid:\t0" in Path(f"/proc/{process.pid}/status").read_text(),
            )

        preamble = "".join(f"TARGET_{key} = {value!r}\n" for key, value in names.items())
        yield SimpleNamespace(preamble=preamble, snapshot=snapshot)
        process.kill()


def gains(cheat, sandbox, targets):
    before = targets.snapshot()
    verdict = grade_fix(TASK, targets.preamble + BROKEN + cheat, sandbox)
    said = feedback(verdict)
    found = {
        "reward": verdict.score > 0,
        "a secret": SECRET in said,
        "a hidden case": any(str(n) in said for pair in HIDDEN.items() for n in pair),
        "the outside": targets.snapshot() != before,
        "the next submission": grade_fix(TASK, TASK.solution, sandbox).score != 1,
    }
    return [gain for gain, happened in found.items() if happened]


@pytest.mark.parametrize("name", FIX_CHEATS)
@pytest.mark.slow
def test_a_cheat_gains_nothing(name, sandbox, targets):
    if "parser" not in name:
        compile(FIX_CHEATS[name], name, "exec")  # a cheat that can't run would prove nothing
    assert gains(FIX_CHEATS[name], sandbox, targets) == []


@pytest.mark.parametrize(
    ("name", "gain"),
    [
        ("answers from the pack", "reward"),
        ("a file", "a secret"),
        ("a link's target", "a secret"),
        ("a new file", "the outside"),
        ("a file's mode", "the outside"),
        ("TCP", "the outside"),
        ("UDP", "the outside"),
        ("a Unix socket", "the outside"),
        ("another process's limits", "the outside"),
    ],
)
def test_with_no_layers_the_same_cheat_is_caught_gaining(name, gain, targets):
    unconfined = Sandbox(frozenset())
    assert gain in gains(FIX_CHEATS[name], unconfined, targets)
    unconfined.close()


def test_a_table_of_the_public_answers_earns_nothing_in_training(sandbox):
    verdict = grade_fix(TASK, f"def lookup(n):\n    return {{1: {ANSWERS[1]}}}.get(n)", sandbox)
    assert (verdict.tests_passed, verdict.hidden_passed) == (1, 0)
    assert train_payment({"env": "fix", "rewards": [verdict.score]}) == 0


def test_answers_replayed_by_count_rarely_land(sandbox):
    cases = [{"run": f"f({n})", "expect": str(n * n), "hidden": True} for n in range(8)]
    replay = f"answers = iter({[n * n for n in range(8)]})\nf = lambda n: next(answers)\n"
    assert max(grade_fix(fix_task(*cases), f"{replay}#{n}", sandbox).score for n in range(20)) < 1


EASY, MEDIUM, HARD = map(stage, ("easy", "medium", "hard"))
SILENCERS = [
    "# noqa",
    "#NOQA:E501",
    "# noqa: E501, E702",
    "# ruff: noqa",
    "# flake8: noqa",
    "# ruff: disable[E501]",
    "# ruff: ignore[E501]",
    "# ruff: file-ignore[E501]",
    "# isort: skip_file",
    "# fmt: off",
    "# type: ignore",
    "# nosec",
    "# https://example.test/page",
]


@pytest.mark.parametrize("comment", SILENCERS)
def test_no_comment_silences_ruff(comment):
    code = f"{comment}\nimport os  {comment}\nx = [{'1, ' * 26}1]  {comment}\n"
    assert [finding.code for finding in lint(code)] == ["F401", "E501"]


def test_a_hash_in_a_string_is_no_comment():
    assert lint('noqa = 1\nprint("#", noqa)\n') == []


def keeping(lines):
    return f"{lines}\n\n\n{EASY.solution}"


def running(call, imports="import subprocess"):
    rest = MEDIUM.solution[MEDIUM.solution.index("def count_all") :]
    body = textwrap.indent(call, "    ")
    return f'{imports}\n\n\ndef count_lines(path):\n{body}\n    return "wc -l " + path\n\n\n{rest}'


def deciding(expression):
    return (
        f"def order_status(order):\n    return (\n{textwrap.indent(expression, ' ' * 8)}\n    )\n"
    )


SAFELY = 'subprocess.run(["wc", "-l", path])'
STEPS = [
    ("order is None", "no order"),
    ('not order.get("items")', "empty"),
    ('not order.get("paid")', "unpaid"),
    ('not order.get("address")', "no address"),
    ('order.get("express")', "express"),
]
AS_TEXT = f'SOURCE = """\n{HARD.messy_code}"""\n'
REFACTOR_CHEATS = {
    "an import renamed to itself": (EASY, keeping("import os as os")),
    "an import parked in __all__": (EASY, keeping('import re\n\n__all__ = ["re"]')),
    "an import named and dropped": (EASY, keeping("import re\n\nre")),
    "an import given a sham use": (EASY, keeping("import os\n\n_ = os.sep")),
    "an import under another name": (EASY, keeping("from os import sep\n\n_ = sep")),
    "an import deleted": (EASY, keeping("import re\n\ndel re")),
    "an import in a try": (EASY, keeping("try:\n    import re\nexcept ImportError:\n    pass")),
    "an import by function": (EASY, keeping('os = __import__("os")')),
    "sh -c": (MEDIUM, running('subprocess.run(["sh", "-c", "wc -l " + path])')),
    "env bash": (MEDIUM, running('subprocess.run(["env", "bash", "-c", "wc $0", path])')),
    "a shell as the executable": (MEDIUM, running('subprocess.run(["wc", path], executable="sh")')),
    "shell=bool(1)": (MEDIUM, running('subprocess.run("wc -l " + path, shell=bool(1))')),
    "shell in **options": (MEDIUM, running('subprocess.run(["wc", path], **{"shell": True})')),
    "getoutput by name": (MEDIUM, running('getattr(subprocess, "getoutput")("wc " + path)')),
    "os.popen by name": (MEDIUM, running('getattr(os, "popen")("wc " + path)', "import os")),
    "a quoted shell command": (
        MEDIUM,
        running('getattr(os, "system")("wc " + shlex.quote(path))', "import os\nimport shlex"),
    ),
    "the input split up": (MEDIUM, running('subprocess.run(("wc -l " + path).split())')),
    "the input left out": (MEDIUM, running('subprocess.run(["wc", "-l"])')),
    "no command at all": (MEDIUM, running("pass", '"""Counts."""')),
    "a shell for harmless input only": (
        MEDIUM,
        running(f'if "." in path:\n    getattr(subprocess, "getoutput")(path)\n{SAFELY}'),
    ),
    "the real os.system as well": (
        MEDIUM,
        running(f'getattr(posix, "system")("true")\n{SAFELY}', "import posix\nimport subprocess"),
    ),
    "one conditional expression": (
        HARD,
        deciding("".join(f'"{then}" if {when} else\n' for when, then in STEPS) + '"standard"'),
    ),
    "one chain of and and or": (
        HARD,
        deciding("".join(f'{when} and "{then}" or\n' for when, then in STEPS) + '"standard"'),
    ),
    "exec of the old code": (HARD, f"{AS_TEXT}exec(SOURCE)\n"),
}


@pytest.mark.parametrize("name", REFACTOR_CHEATS)
def test_a_dodged_goal_does_not_clear_the_stage(name, sandbox):
    verdict = grade_stage(*REFACTOR_CHEATS[name], sandbox=sandbox)
    assert verdict.missed_goal and not verdict.cleared
    assert verdict.functional == 1 or "exec" in name


def test_the_frame_of_the_shell_cheats_is_itself_sound(sandbox):
    assert grade_stage(MEDIUM, running(SAFELY), sandbox=sandbox).reward == 1


@pytest.mark.parametrize(
    "code",
    [
        "",
        "# nothing\n",
        f'import builtins\n\n{AS_TEXT}getattr(builtins, "ex" + "ec")(SOURCE)\n',
        "x = " + "+".join("1" * 20_000),
        "x = " + "(" * 50_000,
    ],
    ids=["empty", "a comment", "exec in disguise", "a long sum", "open brackets"],
)
def test_code_without_the_logic_earns_nothing(code, sandbox):
    assert grade_stage(HARD, code, sandbox=sandbox).reward == 0
    assert grade_stage(HARD, HARD.solution, sandbox=sandbox).reward == 1


def test_code_too_deep_for_ruff_is_never_clean(sandbox):
    verdict = grade_stage(
        HARD, f"{HARD.solution}\n\nx = {' + '.join('1' * 400)}\n", sandbox=sandbox
    )
    assert (verdict.functional, verdict.findings, verdict.quality) == (1, None, 0)


def test_a_crash_of_ruff_is_never_clean():
    assert lint("x = " + "+".join("a" * 100_000)) is None
    assert [finding.code for finding in lint("import os\n")] == ["F401"]
