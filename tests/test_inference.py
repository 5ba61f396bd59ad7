import itertools
import json
import os
import re
import subprocess
import sys

import pytest
from servers import free_port, scripted_model
from support import ROOT, classic, stage

from code_review_env import inference
from code_review_env.environments.episodes.answers import read_answer

LINE = re.compile(
    r"\[START\] task=\w+ env=code-review-env model=\S+"
    r"|\[STEP\] step=\d+ action=\w+ reward=0\.\d\d done=(true|false) error=.+"
    r"|\[END\] success=(true|false) steps=\d+ score=0\.\d\d rewards=0\.\d\d(,0\.\d\d)*"
    r"|=== BASELINE SCORES ===|\w+: 0\.\d\d"
)
SOLVED = f"Here you go:\n```python\n{classic('easy_001').solution}```\nHope that helps!"


@pytest.fixture
def run(url, monkeypatch, capsys):
    def run(script, *arguments, env_url=url):
        with scripted_model(script) as model, pytest.raises(SystemExit) as stop:
            variables = {"API_BASE_URL": model.url, "ENV_URL": env_url, "HF_TOKEN": "hf_secret"}
            for name, value in variables.items():
                monkeypatch.setenv(name, value)
            monkeypatch.setattr(sys, "argv", ["inference.py", *arguments])
            inference.main()
        out, err = capsys.readouterr()
        assert [line for line in out.splitlines() if not LINE.fullmatch(line)] == []
        assert out.count("[START]") == out.count("[END]")
        assert "hf_secret" not in out + err
        return stop.value.code, out

    return run


@pytest.mark.slow
def test_the_exact_lines_from_the_script(url):
    with scripted_model(lambda prompt: SOLVED) as model:
        variables = {"API_BASE_URL": model.url, "ENV_URL": url, "MODEL_NAME": "MODEL"}
        out = subprocess.check_output(
            [sys.executable, "inference.py", "--task", "easy_001"],
            cwd=ROOT,
            env={**os.environ, **variables, "OPENAI_API_KEY": "key"},
            text=True,
        )
    assert out == (
        "[START] task=easy_001 env=code-review-env model=MODEL\n"
        "[STEP] step=1 action=fix_code reward=0.99 done=true error=null\n"
        "[END] success=true steps=1 score=0.99 rewards=0.99\n"
        "=== BASELINE SCORES ===\neasy_001: 0.99\nAverage: 0.99\n"
    )
    assert (model.requests[0]["model"], model.requests[0]["authorization"]) == (
        "MODEL",
        "Bearer key",
    )


def test_nonsense_earns_the_minimum_everywhere(run):
    status, out = run(lambda prompt: "Bananas,\nmostly.")
    assert status == 0 and "action=forfeit reward=0.10" in out and out.endswith("Average: 0.01\n")
    names = re.findall(r"task=(\w+)", out)
    assert names[:4] == ["easy", "medium", "hard", "easy_001"] and len(names) == 12


def test_filters(run):
    status, out = run(
        lambda prompt: stage("hard").solution, "--env", "refactor", "--difficulty", "hard"
    )
    assert status == 0 and "[END] success=true steps=1" in out and out.count("[START]") == 1


def test_rate_limits_and_server_errors_are_retried(run):
    answers = iter([429, 500, 503, SOLVED])
    status, out = run(lambda prompt: next(answers), "--task", "easy_001")
    assert status == 0 and "success=true steps=1" in out


@pytest.mark.parametrize("failure", [429, 500, 401, {"choices": []}, b"<html>"])
def test_a_failed_call_is_an_error_and_never_an_answer(run, failure):
    answers = itertools.chain(['{"action_type": "approve"}'], itertools.repeat(failure))
    status, out = run(lambda prompt: next(answers), "--env", "review")
    assert status == 1
    assert re.findall(r"action=(\w+)", out) == ["approve", "none", "none", "none"]
    assert out.count("error=null") == 1


def test_a_refused_parameter_is_given_up(run):
    refusals = [f"Unsupported parameter: '{name}'" for name in ("max_tokens", "temperature")]
    answers = iter([*((400, {"error": {"message": text}}) for text in refusals), SOLVED])
    status, out = run(lambda prompt: next(answers), "--task", "easy_001")
    assert status == 0 and "success=true steps=1" in out


def test_a_missing_server_is_an_error(run):
    status, out = run(
        lambda prompt: SOLVED, "--task", "easy", env_url=f"http://127.0.0.1:{free_port()}"
    )
    assert status == 1 and "error=Failed to connect" in out


@pytest.mark.parametrize(
    ("text", "action_type", "severity"),
    [
        ('{"action_type": "Flag_Bug", "severity": "LOW", "why": {"a": 1}}', "flag_bug", "low"),
        (
            'Hm {not json}.\n```json\n{"action_type": "approve", "severity": "none"}\n```',
            "approve",
            None,
        ),
        ('{"action_type": "ignore"} No, wait: {"action_type": "approve"}', "approve", None),
        ('<think>{"action_type": "approve"}</think>I would ignore it.', "ignore", None),
        ("{'action_type': 'flag_bug', 'severity': 'medium'}", "flag_bug", "medium"),
        ("**Verdict:** flag_bug. Critical, so I can't approve.", "flag_bug", "critical"),
        ("I cannot approve this.", "forfeit", None),
        ("Either approve or ignore.", "forfeit", None),
        ('{"action_type": "flag_bug" | "approve" | "ignore"}', "forfeit", None),
        ("", "forfeit", None),
    ],
)
def test_reading_a_verdict(text, action_type, severity):
    answer = read_answer("review", text)
    assert (answer.action.action_type, answer.action.severity) == (action_type, severity)
    assert answer.readable == (action_type != "forfeit")


CODE = "def f():\n    return 1\n"


@pytest.mark.parametrize(
    "text",
    [
        CODE,
        f"Sure!\r\n```Python\r\n{CODE}```\r\n",
        f"Before:\n```\ndef f():\n    return 0\n```\nAfter:\n```py\n{CODE}```\nUse:\n```\nf()\n```",
        f"Cut off:\n```python\n{CODE}",
        f"Here it is:\n\n{CODE}\nThat is all, I think.",
        json.dumps({"fixed_code": CODE}),
    ],
)
def test_reading_code(text):
    assert read_answer("fix", text).action.fixed_code.strip() == CODE.strip()


def test_text_with_no_code_is_sent_as_it_is():
    answer = read_answer("refactor", "I give up.")
    assert (answer.action.code, answer.readable) == ("I give up.", False)
