"""`grade` on sample files as other tools write them, and on damaged ones."""

import gzip
import json

import pytest
from support import CLAMP, public_data, write_jsonl

from code_review_env.graders.completions import completed
from code_review_env.tasks import FixTask

GOOD = "def find_max(numbers): return max(numbers) if numbers else None"
ROW = json.dumps({"task_id": "easy_002", "code": GOOD}).encode()
PROMPT = 'import math\n\n\ndef f(x):\n    """Où?\x0c"""\n'


def graded(cli, pack, path):
    def refuse(constant):
        raise AssertionError(constant)

    status, out, _ = cli("grade", pack, path)
    return status, [json.loads(line, parse_constant=refuse) for line in out.splitlines()]


def test_each_name_for_the_answer(cli, tmp_path):
    body = "    return max(numbers) if numbers else None\n"
    answers = [
        {"solution": GOOD},
        {"completion": body},
        {"completion": GOOD},
        {"solution": GOOD, "completion": "wrong("},
        {"code": GOOD, "solution": 1, "completion": []},
        {"code": None, "completion": body},
        {"completion": ""},
        {"solution": [GOOD]},
    ]
    path = write_jsonl(tmp_path / "s.jsonl", [{"task_id": "easy_002", **a} for a in answers])
    *right, empty, listed = graded(cli, "classic", path)[1]
    assert [row["score"] for row in right] == [1] * 6
    assert empty["score"] < 1 and "s.jsonl:8: solution: " in listed["error"]


@pytest.mark.parametrize(
    ("broken", "completion", "program"),
    [
        (PROMPT + "    pass\n", "    return 1", PROMPT + "    return 1"),
        (PROMPT + "    return 0\n", "\n# so\n    return 1", PROMPT + "\n# so\n    return 1"),
        (PROMPT, "    return 1", PROMPT + "    return 1"),
        (PROMPT + "    pass\n", "f = abs", PROMPT + "    pass\nf = abs"),
        ("def f(x):\n  import re\n  pass\n", "  return 1", "def f(x):\n  import re\n  return 1"),
        ("def f(x):\n  import re\n  x", "  return 1", "def f(x):\n  import re\n  return 1"),
        ("def f(x): return 0\ndef g(): ...", "\treturn 1", "def f(x):\n\treturn 1"),
        ("def f(x):\n    pass\n", "f = abs", "f = abs"),
        ("def f(:", "f = abs", "f = abs"),
    ],
)
def test_a_completion_follows_the_prompt(broken, completion, program):
    task = FixTask(**{**CLAMP, "broken_code": broken, "cases": [{"run": "f(1)", "expect": "1"}]})
    assert completed(task, completion) == program


@pytest.mark.slow
@pytest.mark.parametrize(
    ("dataset", "name"),
    [("humaneval", "HumanEval.jsonl.gz"), ("humanevalpack", "humanevalpack-python.jsonl")],
)
def test_published_bodies_pass_as_completions(cli, tmp_path, dataset, name):
    source = public_data(name)
    with (gzip.open if name.endswith(".gz") else open)(source, "rt") as file:
        rows = [{**row, "completion": row["canonical_solution"]} for row in map(json.loads, file)]
    cli("import", dataset, source, "--out", tmp_path / "pack.jsonl")
    results = graded(cli, tmp_path / "pack.jsonl", write_jsonl(tmp_path / "s.jsonl", rows))[1]
    assert len(results) == 164 and [row for row in results if row.get("score") != 1] == []


@pytest.mark.parametrize("name", ["s.jsonl", "s.jsonl.gz"])
@pytest.mark.parametrize("bad", [b"\xff", ROW.replace(b"None", b"None # \xe9"), ROW + b"\xe2\x82"])
def test_a_byte_that_is_not_utf8_costs_only_its_row(cli, tmp_path, name, bad):
    data = b"\xef\xbb\xbf" + b"\r\n".join([ROW, b"", bad, ROW])
    (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    status, rows = graded(cli, "classic", tmp_path / name)
    assert (status, [row.get("score") for row in rows]) == (1, [1, None, 1])
    assert f"{name}:3: not UTF-8" in rows[1]["error"]


def test_an_id_that_json_cannot_hold_is_echoed_as_null(cli, tmp_path):
    ids = ["NaN", "-Infinity", "1e999", "[NaN]", '{"a": Infinity}', '"\\ud800"', "1.5", "7"]
    (tmp_path / "s.jsonl").write_text("\n".join(f'{{"task_id": {i}, "code": ""}}' for i in ids))
    rows = graded(cli, "classic", tmp_path / "s.jsonl")[1]
    assert [row["task_id"] for row in rows] == [None] * 6 + [1.5, 7]
    assert all(f":{n}: ".encode() in row["error"].encode() for n, row in enumerate(rows, 1))
