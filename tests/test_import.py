import ast
import gzip
import json

import pytest
from servers import serving
from support import public_data, write_jsonl

from code_review_env import CodeFixAction, CodeReviewEnv
from code_review_env.authoring.json_arguments import restore_types
from code_review_env.graders import grade_fix
from code_review_env.parallel import thread_map
from code_review_env.tasks import open_pack

HALVE = {
    "task_id": "Own/1",
    "entry_point": "halve",
    "prompt": 'def twice(x):\n    return 2 * x\n\n\ndef halve(x):\n    """Half of x."""\n',
    "canonical_solution": "    return x / 2\n",
    "test": """
def check(candidate):
    import math
    assert True
    assert candidate(2 * 3) == 3
    assert abs(candidate(1) - 0.5) < 1e-3
    assert math.isclose(candidate(8), 4, rel_tol=0.01)
    assert not candidate(0)
    for n in (10, 10):
        assert candidate(twice(n)) == n
    x = 7
    half = candidate(x)
    assert math.fabs(twice(half) - x) < 1
""",
}


def imported(cli, tmp_path, dataset, path):
    status, _, err = cli("import", dataset, path, "--out", tmp_path / "imported.jsonl")
    assert status == 0, err
    return open_pack(tmp_path / "imported.jsonl")


def test_each_assertion_keeps_its_leniency(cli, tmp_path):
    (tmp_path / "own.jsonl.gz").write_bytes(gzip.compress(json.dumps(HALVE).encode()))
    task = imported(cli, tmp_path, "humaneval", tmp_path / "own.jsonl.gz")["Own/1"].task()
    assert [case.model_dump(exclude_defaults=True) for case in task.cases] == [
        {"run": "twice; halve(6)", "expect": "3"},
        {"run": "halve(1)", "expect": "0.5", "compare": "approx", "tolerance": 1e-3},
        {"run": "halve(8)", "expect": "4", "compare": "approx", "tolerance": 0.01, "hidden": True},
        {"run": "halve(0)", "expect": "False", "compare": "truthy", "hidden": True},
        {"run": "halve(20)", "expect": "10", "hidden": True},
        {
            "run": "halve(7)",
            "accept": "import math; math.fabs(twice(result) - 7) < 1",
            "hidden": True,
        },
    ]
    assert task.broken_code == HALVE["prompt"] + "    pass\n"
    assert grade_fix(task, task.solution).score == 1


def test_a_case_that_catches_the_bug_stays_hidden(cli, tmp_path):
    tests = ["assert f(1) == 1", "assert f(2) == None", "assert f(3) == None"]
    code = "def f(x):\n  return {1: 1}.get(x)"
    row = {"task_id": 520, "prompt": "", "code": code, "test_imports": [], "test_list": tests}
    (tmp_path / "own.json").write_text("\ufeff" + json.dumps([row], indent=2))
    task = imported(cli, tmp_path, "mbpp", tmp_path / "own.json")["520"].task()
    assert [case.hidden for case in task.cases] == [True, False, True]
    assert (task.split, task.broken_code) == ("validation", "def f(x):\n    pass\n")


def test_the_wrong_file_is_refused_and_nothing_is_lost(cli, tmp_path):
    path = write_jsonl(tmp_path / "own.jsonl", [HALVE])
    status, _, err = cli("import", "humanevalpack", path, "--out", tmp_path / "out.jsonl")
    assert status == 1 and "own.jsonl:1: docstring: missing" in err
    assert "overwrite its own source" in cli("import", "humaneval", path, "--out", path)[2]
    assert list(tmp_path.iterdir()) == [path] and json.loads(path.read_text()) == HALVE


@pytest.mark.slow
def test_humanevalpack_through_the_server(cli, tmp_path):
    path = public_data("humanevalpack-python.jsonl")
    assert len(imported(cli, tmp_path, "humanevalpack", path)) == 164
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    with (
        serving(packs=(str(tmp_path / "imported.jsonl"),)) as server,
        CodeReviewEnv(base_url=server.url).sync() as env,
    ):

        def solved(row, body):
            env.reset(pack="imported", task_id=row["task_id"])
            return env.step(CodeFixAction(fixed_code=row["prompt"] + row[body])).reward == 1

        assert [row["task_id"] for row in rows if not solved(row, "canonical_solution")] == []
        assert [row["task_id"] for row in rows if solved(row, "buggy_solution")] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("dataset", "name", "splits"),
    [
        ("humaneval", "HumanEval.jsonl.gz", {"test": 164}),
        ("mbpp", "sanitized-mbpp.json", {"test": 257, "validation": 43, "train": 127}),
    ],
)
def test_reference_solutions_pass(cli, tmp_path, dataset, name, splits):
    pack = imported(cli, tmp_path, dataset, public_data(name))
    assert {split: len(pack.select(split=split)) for split in splits} == splits
    tasks = [entry.task() for entry in pack]
    verdicts = thread_map(lambda task: grade_fix(task, task.solution), tasks)
    failed = {task.id: v.status for task, v in zip(tasks, verdicts) if v.status != "passed"}
    # Run plainly, MBPP 123's own solution needs about 4.6 s on a 2.4 GHz core.
    assert failed in ({}, {"123": "timeout"})


@pytest.mark.slow
def test_real_model_answers_get_their_published_verdicts(cli, tmp_path):
    imported(cli, tmp_path, "humaneval", public_data("HumanEval.jsonl.gz"))
    samples = public_data("model-samples-humaneval.jsonl")
    out = cli("grade", tmp_path / "imported.jsonl", samples)[1]
    ours = [json.loads(line)["status"] == "passed" for line in out.splitlines()]
    assert ours == [json.loads(line)["passes"] for line in samples.read_text().splitlines()]
    assert len(ours) == 328


def test_plus_inputs_become_hidden_cases(cli, tmp_path):
    row = {**HALVE, "plus_input": [[3], [3], [1], [-0.5]], "atol": 0.01}
    task = imported(cli, tmp_path, "humaneval", write_jsonl(tmp_path / "a.jsonl", [row]))
    added = [case.model_dump(exclude_defaults=True) for case in task["Own/1"].task().cases[6:]]
    near = {"compare": "approx", "tolerance": 0.01, "hidden": True}
    assert added == [
        {"run": "halve(3)", "expect": "1.5", **near},
        {"run": "halve(-0.5)", "expect": "-0.25", **near},
    ]


def test_inputs_that_the_solution_cannot_answer_are_counted(cli, tmp_path):
    body = "    while x == -1: pass\n    return 'a' * 99999 if x == -2 else x / 2\n"
    row = {**HALVE, "canonical_solution": body, "plus_input": [[-1], ["a"], [-2], [5]]}
    source = write_jsonl(tmp_path / "a.jsonl", [row])
    assert "3 of 'Own/1'" in cli("import", "humaneval", source, "--out", tmp_path / "b.jsonl")[1]
    assert [c.run for c in open_pack(tmp_path / "b.jsonl")["Own/1"].task().cases[6:]] == [
        "halve(5)"
    ]


def test_plus_inputs_are_judged_by_the_assertions_condition(cli, tmp_path):
    row = {
        "task_id": "root",
        "entry_point": "root",
        "prompt": "def root(x):\n",
        "canonical_solution": "    return x ** 0.5\n",
        "test": "def check(f):\n  for x in (4, 9):\n    assert -0.1 < f(x) ** 2 - x < 0.1",
        "plus_input": [[16]],
    }
    task = imported(cli, tmp_path, "humaneval", write_jsonl(tmp_path / "a.jsonl", [row]))["root"]
    assert grade_fix(task.task(), "root = lambda x: -x ** 0.5").tests_passed == 3
    assert grade_fix(task.task(), "root = lambda x: min(3, x ** 0.5)").tests_passed == 2


def test_mbpp_plus_keeps_its_id_its_tuples_and_its_leniency(cli, tmp_path):
    row = {
        "task_id": "Mbpp/2",
        "prompt": '"""\nThe distinct items.\nassert set(distinct((1, 1))) == set((1,))\n"""\n',
        "entry_point": "distinct",
        "canonical_solution": "\ndef distinct(items):\n  return tuple(sorted({*items + ()}))\n",
        "assertion": "\nassert distinct((1, 1)) == (1,)\nassert distinct((2, 1)) == (1, 2)\n",
        "base_input": [[[1, 1]], [[2, 1]]],
        "plus_input": [[[]]],
        "atol": 0,
    }
    path = write_jsonl(tmp_path / "a.jsonl", [row, {**row, "task_id": "Mbpp/11", "plus_input": {}}])
    pack = imported(cli, tmp_path, "mbpp", path)
    task = pack["Mbpp/2"].task()
    assert [(case.run, case.expect, case.hidden) for case in task.cases] == [
        ("set(distinct((1, 1)))", "{1}", False),
        ("set(distinct((2, 1)))", "{1, 2}", True),
        ("set(distinct(()))", "set()", True),
    ]
    assert (task.split, pack["Mbpp/11"].task().split) == ("train", "test")
    assert grade_fix(task, "distinct = list").score == 1


@pytest.mark.parametrize(
    ("call", "stored", "meant"),
    [
        ("f([(1, 2)], (3,))", [[[4], [5]], [6]], [[(4,), (5,)], (6,)]),
        ("f({'a': (1,)}, {1})", [{"b": [2]}, [3]], [{"b": (2,)}, {3}]),
        ("f(0, 1j, 'a')", ["1.5", "(1+2j)", "3"], [1.5, 1 + 2j, "3"]),
        ("f((1,))", [[1, [2, [3]]]], [(1, (2, (3,)))]),
        ("f({1}, x)", [[[1]], [2]], [[[1]], [2]]),
    ],
)
def test_arguments_get_back_the_types_that_json_lost(call, stored, meant):
    assert restore_types([stored], ast.parse(call), "f") == [meant]
