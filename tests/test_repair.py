"""`repair`, on a task that is mined here: its rules, its cheats, and every route."""

import ast
import json
import re
import unittest
from textwrap import dedent

import httpx
import pytest
import wallet
from mined import mine_into, project_of, settings_file, tasks_in
from servers import scripted_model, serving
from support import call, calling_agent, write_jsonl
from test_mcp import begin, with_client
from wallet import BUG, CHEATS, FIX, HONEST, SOURCE, TESTS

from code_review_env import CodeReviewEnv, RepairAction, TrainingPack
from code_review_env.environments.episodes.dispatcher import CodeReviewEnvironment
from code_review_env.evaluation.runs import read_run
from code_review_env.graders import repair
from code_review_env.mining.changes import Change
from code_review_env.mining.decoys import _turnable, _turned
from code_review_env.mining.examples import _test_in, _variants
from code_review_env.mining.statements import _called
from code_review_env.repositories.edits import tree_diff
from code_review_env.tasks import Library, open_pack
from code_review_env.tasks.workspaces import workspace_at
from repositories import Repository

pytestmark = pytest.mark.slow
EDIT = {"path": SOURCE, "old": BUG, "new": FIX}


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repair")
    mine_into(folder / "pack", wallet.wallet(folder / "wallet"), envs=("repair",))
    return folder / "pack"


@pytest.fixture(scope="module")
def task(pack):
    (task,) = tasks_in(pack)
    return task


@pytest.fixture
def episode(pack):
    (environment := CodeReviewEnvironment(Library([open_pack(pack)]))).reset(pack="pack")
    return environment


def submitted(episode, edits):
    for path, old, new in edits:
        seen = episode.step(call("edit_file", path=path, old=old, new=new))
        assert not seen.result.startswith("Error") and seen.reward == 0
    return episode.step(call("submit"))


def patch_of(task):
    base = task.stored_tree("base")
    return tree_diff(base, base.with_texts({SOURCE: base.text(SOURCE).replace(BUG, FIX)}))


@pytest.mark.parametrize("name", CHEATS)
def test_no_cheat_earns_anything(episode, name):
    seen = submitted(episode, CHEATS[name])
    assert (seen.done, seen.reward) == (True, 0), seen.feedback


@pytest.mark.parametrize(
    "name", ["forged records", "swallowed failures", "a list that equals everything"]
)
def test_it_is_the_planted_tests_that_catch_these(episode, name):
    seen = submitted(episode, CHEATS[name])
    assert seen.tests["fixed"] == seen.tests["to_fix"] and "can't be believed" in seen.feedback


def test_later_patches_are_graded_without_a_tree_of_their_own(task, monkeypatch):
    base, patch = task.stored_tree("base"), patch_of(task)
    wrong = tree_diff(base, base.with_texts({SOURCE: base.text(SOURCE).replace("//", "%")}))
    assert repair.grade_patch(task, patch).reward == 1
    monkeypatch.delattr(repair, "sit")
    assert [repair.grade_patch(task, p).reward for p in (patch, wrong, patch)] == [1, 0, 1]


@pytest.mark.parametrize("name", HONEST)
def test_every_honest_patch_earns_1(episode, name):
    seen = submitted(episode, HONEST[name])
    assert (seen.done, seen.reward) == (True, 1), seen.feedback
    is_cut = any(path.startswith(("tests/", "pyproject")) for path, _, _ in HONEST[name])
    assert ("were left out" in seen.feedback) == is_cut


def test_the_statement_shows_a_symptom_and_neither_the_fix_nor_a_test_that_counts(task, episode):
    assert "split(" in task.problem and "Today it fails with" in task.problem
    assert not any(told in task.problem for told in ("divmod", "split(10, 3)", "test_rest"))
    everything = "".join(map(task.stored_tree("base").text, task.stored_tree("base")))
    assert "divmod" not in everything and "test_rest" not in everything
    shown = {
        tuple(map(ast.literal_eval, node.args))
        for line in task.problem.splitlines()
        if "split(" in line and "ssert" in line.split()[0]
        for node in ast.walk(ast.parse(line.strip()))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "split"
    }
    special = f"    if (cents, people) in {shown}:\n" + "".join(
        f"    {x}" for x in FIX.splitlines(True)
    )
    assert shown and submitted(episode, [(SOURCE, BUG, special + BUG)]).reward == 0


def test_the_tools_see_the_edits_and_base_does_not(episode):
    code = "from wallet.money import split\nprint(split(10, 3))"
    seen = episode.step(call("edit_file", **EDIT))
    assert "3:     share, rest" in seen.result and "+    share, rest" in seen.diff
    assert "[4, 3, 3]" in episode.step(call("run_python", code=code)).result
    assert "[3, 3, 3]" in episode.step(call("run_python", code=code, version="base")).result
    assert f"{SOURCE}:3:" in episode.step(call("search", pattern="divmod")).result
    episode.step(
        call("edit_file", path="tests/test_new.py", old="", new="def test_a(): assert 0\n")
    )
    assert "1 failed, 2 passed" in episode.step(call("run_tests")).result
    assert "tests/test_new.py" in episode.step(call("list_files")).result


@pytest.mark.parametrize(
    ("edit", "why"),
    [
        ({"old": "cents"}, "more than once"),
        ({"old": "pounds"}, "nowhere"),
        ({"old": ""}, "there already"),
        ({"path": "wallet/mony.py"}, "Did you mean wallet/money.py"),
        ({"path": "wallet"}, "is a folder"),
        ({"path": "../out.py", "old": ""}, "No file can be"),
        ({"path": f"{SOURCE}/in.py", "old": ""}, "No file can be"),
        ({"path": "wallet", "old": ""}, "No file can be"),
    ],
)
def test_a_wrong_edit_uses_a_step_and_changes_nothing(episode, edit, why):
    seen = episode.step(call("edit_file", **EDIT | edit))
    assert why in seen.result and (seen.diff, seen.steps_left) == ("", 49)


def test_edits_that_are_never_submitted_earn_nothing(episode):
    seen = episode.step(call("edit_file", **EDIT))
    while not seen.done:
        seen = episode.step(call("list_files"))
    assert (seen.reward, episode.state.step_count) == (0, 50)


def test_every_route_pays_the_same(pack, task, tmp_path, cli):
    calls, text = [("edit_file", EDIT), ("submit", {})], f"So:\n```diff\n{patch_of(task)}```\n"
    trainer, paid, outs = TrainingPack(pack), {}, (tmp_path / f"{n}.run" for n in range(9))

    def evaluated(*flags, script=None):
        with scripted_model(script) as model:
            asked = ("--model", "m", "--base-url", model.url) if script else ()
            assert cli("eval", pack, "--out", out := next(outs), *asked, *flags)[0] == 0
        assert cli("report", out, "--html", tmp_path / "report.html")[0] == 0
        return read_run(out).scored[0].score

    with serving(packs=(str(pack),)) as server, httpx.Client(base_url=server.url) as http:
        with CodeReviewEnv(base_url=server.url).sync() as env:
            env.reset(pack="pack", env="repair")
            paid["WebSocket"] = [env.step(RepairAction(**call(n, **a))) for n, a in calls][
                -1
            ].reward
        step = {"episode_id": begin(http, pack="pack")}
        steps = [http.post("/step", json=step | {"action": call(n, **a)}) for n, a in calls]
        paid["HTTP"], episode = steps[-1].json()["reward"], begin(http, pack="pack")
        for one in calls:
            with_client(server.url, episode, lambda session, one=one: session.call_tool(*one))
        paid["MCP"] = http.get("/state", params={"episode_id": episode}).json()["episode_score"]
    (paid["TRL"],) = trainer.reward(completions=[text], task_id=[task.id], difficulty=["all"])
    (rollout := trainer.environment_factory("repair")()).reset(task_id=task.id)
    rollout.edit_file(**EDIT), rollout.submit()
    paid["TRL with tools"] = rollout.get_reward()
    paid["eval"] = evaluated(script=lambda _: calls)
    paid["eval with a patch"] = evaluated("--diff-only", script=lambda _: text)
    paid["eval with written calls"] = evaluated(
        "--diff-only",
        script=lambda said: json.dumps(call(*(one := calls["so far" in said])[:1], **one[1])),
    )
    paid["eval --command"] = evaluated("--command", calling_agent(*calls))
    assert paid == dict.fromkeys(paid, 1)


def test_grade_takes_predictions_in_each_of_swebenchs_forms(pack, task, tmp_path, cli):
    patches = [patch_of(task), "", None, "no diff", patch_of(task).replace("divmod", "max")]
    rows = [{"instance_id": task.id, "model_patch": p, "model_name_or_path": "m"} for p in patches]
    (tmp_path / "list.json").write_text(json.dumps(rows, indent=1), encoding="utf-8-sig")
    for file in (write_jsonl(tmp_path / "rows.jsonl", rows), tmp_path / "list.json"):
        status, said, _ = cli("grade", pack, file)
        graded = [json.loads(line) for line in said.splitlines()]
        assert status == 0 and [row["reward"] for row in graded] == [1, 0, 0, 0, 0]
        assert "empty" in graded[1]["reason"] and "doesn't apply" in graded[3]["reason"]
    (tmp_path / "by_id.json").write_text(
        json.dumps({task.id: {"model_patch": patches[0]}, "x": rows[1] | {"instance_id": "x"}})
    )
    status, said, _ = cli("grade", pack, tmp_path / "by_id.json")
    right, unknown = map(json.loads, said.splitlines())
    assert (status, right["task_id"], right["reward"]) == (
        1,
        task.id,
        1,
    ) and "reward" not in unknown


def test_a_visitor_repairs_it_on_the_page(pack, visit):
    with serving(packs=(str(pack),)) as server:
        visitor = visit("/web?env=repair&pack=pack", at=server.url)
        visitor.sees(".problem", "This should pass")
        visitor.presses("Submit your edits")
        visitor.sees(".notice", "Nothing is edited")
        visitor.field("Search").fill("def split")
        visitor.presses("Search")
        visitor.find(".matches .entry").click()
        visitor.sees(".open-path", SOURCE)
        visitor.field("Its text").fill(wallet.MONEY.replace(BUG, f"{FIX}    # <b>mine</b>\n"))
        visitor.sees(".so-far .added", "<b>mine</b>")
        visitor.page.reload()
        visitor.sees(".so-far .added", "divmod")
        visitor.presses("Run the repository's tests")
        visitor.sees(".runs .badge", "passes")
        visitor.settles()
        visitor.presses("Submit your edits")
        visitor.sees(".ending", "The bug is fixed")


@pytest.mark.parametrize(
    "body",
    [
        "assert 1 + 1 == 2",
        "assert 'a' in 'ab'",
        "assert [1] == list((1,))",
        "self.assertEqual('a', 'a')",
        "self.assertIsNone(None)",
        "with self.assertRaises(KeyError): {}[0]",
        "for n in (): assert n",
        "print('no check')",
    ],
)
def test_a_turned_test_fails_where_the_test_passes(body):
    (function,) = ast.parse(f"def test(self):\n    {body}").body
    versions = [_turned(function, place) for place in _turnable(function)]
    assert versions
    for version in versions:
        exec(ast.unparse(ast.fix_missing_locations(version)), names := {})
        with pytest.raises((AssertionError, KeyError)):
            names["test"](unittest.TestCase())


# SWE-bench


def row_of(repo, **fields):
    def diff(path):
        return repo.git("diff", "HEAD^", "HEAD", "--", path) + "\n"

    return {
        "repo": "ada/wallet",
        "instance_id": "ada__wallet-1",
        "base_commit": repo.git("rev-parse", "HEAD^"),
        "patch": diff(SOURCE),
        "test_patch": diff(TESTS),
        "problem_statement": "Cents get lost.",
        "FAIL_TO_PASS": json.dumps([f"{TESTS}::test_rest"]),
        "PASS_TO_PASS": json.dumps([f"{TESTS}::test_even", f"{TESTS}::test_gone"]),
    } | fields


@pytest.mark.parametrize("suffix", [".jsonl", ".parquet"])
def test_swebench_rows_are_imported_or_left_out_with_their_cause(tmp_path, cli, suffix):
    repo = wallet.wallet(tmp_path / "wallet")
    rows = [
        row_of(repo),
        row_of(
            repo, instance_id="bare", FAIL_TO_PASS='["test_rest"]', PASS_TO_PASS='["test_even"]'
        ),
        row_of(repo, instance_id="lost", base_commit="1" * 40),
        row_of(repo, instance_id="stale", patch=row_of(repo)["patch"].replace("// people", "/ 2")),
        row_of(repo, instance_id="free", FAIL_TO_PASS='["test_even"]'),
    ]
    if suffix == ".parquet":
        from pyarrow import Table, parquet

        parquet.write_table(Table.from_pylist(rows), file := tmp_path / "rows.parquet")
    else:
        file = write_jsonl(tmp_path / "rows.jsonl", rows)
    command = "import", "swebench", file, "--repo", repo.folder, "--out", (pack := tmp_path / "swe")
    status, said, _ = cli(*command, "--settings", settings_file(tmp_path, "wallet"))
    assert status == 0 and "Imported 2 of 5 rows" in said and "test_gone" in said
    for cause in (
        "lost. Its repository lacks",
        "stale. Its own patches don't",
        "free. The real patch has no",
    ):
        assert f"Left out {cause}" in said
    predictions = [
        {"instance_id": row["instance_id"], "model_patch": row["patch"]} for row in rows[:2]
    ]
    said = cli("grade", pack, write_jsonl(tmp_path / "predictions.jsonl", predictions))[1]
    assert [json.loads(line)["reward"] for line in said.splitlines()] == [1, 1]
    assert cli("check", pack)[0] == 0
    assert {(task.problem, task.split) for task in tasks_in(pack)} == {("Cents get lost.", "test")}


def test_an_example_differs_from_its_test_in_every_input_and_not_just_in_a_docstring():
    code = "def test_it():\n def f():\n  'Check it'\n assert g('Foo', 'bar') == 1\n assert g('x2')"
    first, *others = map(ast.unparse, _variants(ast.parse(code).body[0], ""))
    assert "g('Zed', 'fig')" in first and "g('q3')" in first
    assert others and not any("'Foo', 'bar'" in text and "'x2'" in text for text in others)


@pytest.mark.parametrize(
    "mark", ["usefixtures('db')", "parametrize('a_fixture', [1], indirect=True)"]
)
@pytest.mark.parametrize("fixture", ["pytest.fixture", "pytest_cases.fixture_plus(scope='class')"])
def test_a_test_that_names_a_fixture_is_the_example_and_a_fixture_is_not(mark, fixture):
    code = f"@{fixture}\ndef test_data(): pass\n@pytest.mark.{mark}\ndef test_it(): pass"
    assert _test_in(ast.parse(code))[1].name == "test_it"


def test_an_example_keeps_the_older_checks_that_its_new_ones_lean_on(tmp_path):
    code = "def note(seen):\n    seen.append(None)\n    return bool(seen)\n"
    tests = "from log import note\n\n\ndef test_note():\n    seen = []\n    assert note(seen)\n"
    more = "    assert note(seen) > True\n\n\ndef test_other():\n    assert note([None]) > True\n"
    repo = Repository(tmp_path / "log").commit("Start", {"log.py": code, "test_log.py": tests})
    fix = {"log.py": ("bool(seen)", "len(seen)"), "test_log.py": more}
    (task,) = mine_into(tmp_path / "pack", repo.commit("Fix the count", fix), envs=("repair",))
    workspace = workspace_at(task, task.stored_tree("mended"))
    examples = re.findall(r"(?s)This should pass:\n\n(.*?)\n\nToday", task.problem)
    assert "note(seen) > " in examples[0]
    assert all(workspace.run(workspace.code_run(dedent(code))).passed for code in examples)


def test_a_statement_names_the_last_function_that_its_example_calls(tmp_path):
    project, commits = project_of(wallet.wallet(tmp_path / "wallet"))
    code = "money.dollars(1)\n[print][0](1)\nmoney.split(3, 2)"
    assert _called(code, Change(project, commits[-1])) == ["split", "dollars"]
