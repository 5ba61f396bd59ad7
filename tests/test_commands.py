import json
import subprocess
import sys
from multiprocessing.connection import wait

import pytest
from support import CLAMP, ROOT, write_jsonl


def test_check_classic(cli):
    status, out, _ = cli("check", "classic")
    assert status == 0 and out.startswith("30 of 30 tasks pass")


def test_check_names_each_task_that_is_not_proven(cli, tmp_path):
    public = [case for case in CLAMP["cases"] if not case.get("hidden")]
    review = {
        "id": "mislabelled",
        "env": "review",
        "difficulty": "easy",
        "description": "",
        "files": [{"path": "a.py", "after": CLAMP["broken_code"]}],
        "label": "safe",
        "explanation": "Fine.",
        "cases": public,
    }
    tasks = [
        {**CLAMP, "id": "unsolved", "solution": CLAMP["broken_code"]},
        {**CLAMP, "id": "unbroken", "broken_code": CLAMP["solution"]},
        {**CLAMP, "id": "guessable", "cases": public},
        review,
    ]
    status, out, _ = cli("check", write_jsonl(tmp_path / "p.jsonl", tasks))
    assert status == 1
    assert "FAIL unsolved: the solution does not pass" in out
    assert "FAIL unbroken: the broken code passes" in out
    assert "FAIL mislabelled: its cases don't prove the label safe" in out
    assert "warning guessable: no hidden case" in out
    assert "1 of 4 tasks pass" in out


def test_grade_answers_each_row_in_order_as_the_route_does(cli, http, own_pack, tmp_path):
    codes = ["while True: pass", CLAMP["solution"], CLAMP["broken_code"]]
    rows = [{"task_id": "clamp", "code": code} for code in codes]
    samples = tmp_path / "samples.jsonl"
    samples.write_text(
        "\ufeff" + "\r\n\r\n".join(json.dumps({**row, "model": "m"}) for row in rows)
    )
    status, out, err = cli("grade", own_pack, samples)
    served = http.post("/grade", json=[{"pack": "own", **row} for row in rows]).json()
    assert [json.loads(line) for line in out.splitlines()] == [
        {"task_id": "clamp", **r} for r in served
    ]
    assert status == 0 and "3 samples" in err


def test_grade_gives_a_bad_row_no_score_and_goes_on(cli, own_pack, tmp_path):
    rows = [
        {"task_id": "nope", "code": ""},
        {"task_id": "clamp"},
        7,
        {"task_id": "clamp", "code": ""},
    ]
    status, out, err = cli("grade", own_pack, write_jsonl(tmp_path / "s.jsonl", rows))
    assert [json.loads(line).get("score") for line in out.splitlines()] == [None, None, None, 0]
    assert status == 1 and "s.jsonl:1: Unknown task_id" in err and "s.jsonl:2: code: Field" in err


def test_grade_answers_a_row_before_the_next_is_written():
    command = [sys.executable, "-c", "from code_review_env.cli import main; main()"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen([*command, "grade", "classic", "-"], **pipes) as grader:
        for task_id in ("easy_001", "easy_002"):
            print(json.dumps({"task_id": task_id, "code": ""}), file=grader.stdin)
            assert wait([grader.stdout], 60)
            assert json.loads(grader.stdout.readline())["task_id"] == task_id
    assert grader.returncode == 0


def test_missing_files_and_bad_settings_get_one_line(cli, monkeypatch):
    assert "no such file or folder. Built in: classic" in cli("check", "nope")[2]
    assert "error: nope.jsonl: No such file" in cli("grade", "classic", "nope.jsonl")[2]
    assert "no such file" in cli("serve", "--pack", "nope.jsonl")[2]
    monkeypatch.setenv("PORT", "eighty")
    assert "Bad setting port" in cli("serve")[2]


def test_demo_plays_everything(cli):
    status, out, _ = cli("demo")
    assert status == 0 and out.count("[START]") == out.count("[END]") == 14
    assert out.count("[START] task=pr-") == out.count("[START] task=repair-") == 1
    assert "easy_001: 0.99" in out


def test_run_demo_is_the_same_command():
    command = [sys.executable, "run_demo.py", "--help"]
    assert "rule-based agent" in subprocess.check_output(command, cwd=ROOT, text=True)


@pytest.mark.slow
def test_check_starts_without_openenv():
    script = (
        "import atexit, sys\nfrom code_review_env.cli import main\n"
        "atexit.register(lambda: print({'openenv', 'gradio', 'fastapi'} & sys.modules.keys()))\n"
        "main(['check', 'classic'])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).endswith("set()\n")
