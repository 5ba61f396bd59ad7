"""What users stored with 4fdaacd still opens, and `mine` and `eval` go on from it.

That commit wrote these files in `data/`, which are frozen:

- `mined-4fdaacd/`: `mine` on `repositories.shop`, before its last commit.
- `journal-4fdaacd-stopped.jsonl`: that journal, just before the tasks went into the pack.
- `run-format-2.jsonl`: `eval` of `scripted_reviewer` on that pack with `CLAMP` added.
- `report-format-2.json`: `report --json` of that run.
"""

import json
import pickle
import shutil

import pytest
from servers import scripted_model
from support import CLAMP, ROOT, call, right_review, write_jsonl

import repositories
from code_review_env import TrainingPack
from code_review_env.environments.episodes.dispatcher import CodeReviewEnvironment
from code_review_env.evaluation.runs import read_run
from code_review_env.mining.miner import mine
from code_review_env.tasks import Library
from code_review_env.tasks.loading import load_pack

DATA = ROOT / "tests" / "data"
MINED, RUN = DATA / "mined-4fdaacd", DATA / "run-format-2.jsonl"
STORED_URL = "http://127.0.0.1:9/v1"
NO_PRICES = "from shop.prices import cheapest\nassert cheapest([]) == 0\n"


def rows(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def assert_within(stored, present, at=""):
    """Every stored value is there unchanged. New keys are free."""
    if isinstance(stored, dict):
        for key, value in stored.items():
            assert key in present, f"{at}.{key} is gone"
            assert_within(value, present[key], f"{at}.{key}")
    elif isinstance(stored, list):
        assert len(present) == len(stored), at
        for number, pair in enumerate(zip(stored, present)):
            assert_within(*pair, f"{at}[{number}]")
    else:
        assert present == (pytest.approx(stored) if isinstance(stored, float) else stored), at


@pytest.fixture
def pack(tmp_path):
    return shutil.copytree(MINED, tmp_path / "mined")


@pytest.fixture
def shop(tmp_path):
    """As it was when it was mined."""
    repo = repositories.shop(tmp_path / "shop")
    repo.git("reset", "--hard", "HEAD^")
    return repo


def mine_into(pack, repo):
    """How many jobs each stage of `mine` had to do."""
    jobs = []

    def count(results, unit, total, title):
        jobs.append(total)
        return results

    (outcome,) = mine([str(repo.folder)], pack, progress=count)
    assert (outcome.error, outcome.failed) == ("", {})
    return jobs


def contents(pack):
    """Each task with its files."""
    return {
        task.id: (
            task.model_dump(),
            task.read_setup(),
            [dict(task.stored_tree(version)) for version in ("base", "mended")],
        )
        for task in (entry.task() for entry in load_pack(pack))
    }


# The pack


def test_the_pack_opens_whole(pack):
    opened = load_pack(pack)
    assert opened.digest == "1fc096087f844b10"
    tasks = [entry.task().model_dump(mode="json") for entry in opened]
    assert_within(rows(MINED / "tasks.jsonl"), tasks)


@pytest.mark.slow
def test_the_pack_passes_check(cli, pack):
    status, printed, _ = cli("check", pack)
    assert status == 0 and "10 of 10 tasks pass" in printed


@pytest.mark.slow
def test_every_task_of_the_pack_plays(pack):
    opened = load_pack(pack)
    environment = CodeReviewEnvironment(Library([opened]))
    for entry in opened:
        environment.reset(pack=opened.name, task_id=entry.id)
        assert "def total" in environment.step(call("read_file", path="shop/prices.py")).result
        assert environment.step(right_review(entry.task())).reward == 1


@pytest.mark.slow
def test_mining_it_again_keeps_every_task_and_adds_what_is_new(pack, shop):
    before = contents(pack)
    mine_into(pack, shop)
    after = contents(pack)
    assert {task_id: after.pop(task_id) for task_id in before} == before
    added = sorted((row["env"], row.get("title", "")) for row, _, _ in after.values())
    assert added == [("pr", "Find the cheapest without sorting"), ("repair", "")]
    assert mine_into(pack, shop) == []


@pytest.mark.slow
def test_a_stopped_mine_is_finished_from_its_journal(pack, shop, tmp_path):
    stopped = tmp_path / "stopped"
    (stopped / ".mining").mkdir(parents=True)
    shutil.copy(DATA / "journal-4fdaacd-stopped.jsonl", stopped / ".mining" / "shop.jsonl")
    mine_into(stopped, shop)
    made = {task_id: rest for task_id, (_, *rest) in contents(stopped).items()}
    assert all(made[task_id] == rest for task_id, (_, *rest) in contents(pack).items())


@pytest.mark.slow
def test_a_new_commit_is_added_to_the_pack_and_no_task_moves(pack, shop):
    before = contents(pack)
    shop.git("reset", "--hard", merge := list(shop.shas.values())[-1])
    mine_into(pack, shop)
    after = contents(pack)
    assert {task_id: after.pop(task_id) for task_id in before} == before
    assert {row["split"] for row, _, _ in after.values() if row["commit"] == merge} == {"test"}


# The run


def scripted_reviewer(last_message):
    """It reads, calls a tool that doesn't exist, searches, and then blames one line."""
    if CLAMP["description"] in last_message:
        return f"```python\n{CLAMP['solution']}```"
    if "@@" in last_message:  # a diff, so the first prompt
        return [
            ("read_file", {"path": "shop/bill.py"}),
            ("browse", {}),
            ("search", {"pattern": "def total"}),
        ]
    finding = {"path": "shop/prices.py", "line": 8, "reproducer": NO_PRICES}
    return [("submit", {"verdict": "request_changes", "findings": [finding]})]


def test_the_run_is_read_whole():
    run, (header, *episodes) = read_run(RUN), rows(RUN)
    assert_within(header, run.header.model_dump(mode="json"))
    assert len(run.episodes) == len(episodes)
    for episode in episodes:
        read = run.episodes[episode["task_id"], episode["sample"]]
        assert_within(episode, read.model_dump(mode="json"))


def test_the_report_of_the_run_keeps_its_figures(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(DATA)
    status, printed, _ = cli("report", RUN.name, "--json", "--html", tmp_path / "report.html")
    assert status == 0
    assert_within(json.loads((DATA / "report-format-2.json").read_text()), json.loads(printed))
    assert "shop/bill.py" in (tmp_path / "report.html").read_text()


@pytest.mark.slow
def test_eval_plays_only_what_the_run_lacks(cli, pack, tmp_path):
    write_jsonl(pack / "clamp.jsonl", [CLAMP])
    header, *lines = RUN.read_text().splitlines(keepends=True)
    lacking = [line for line in lines if json.loads(line)["score"] == 1]
    assert {json.loads(line)["task_id"] == "clamp" for line in lacking} == {True, False}
    out = tmp_path / "run.jsonl"
    with scripted_model(scripted_reviewer) as model:
        kept = header.replace(STORED_URL, model.url) + "".join(x for x in lines if x not in lacking)
        out.write_text(kept)
        flags = ["--model", "scripted", "--base-url", model.url]
        status, _, errors = cli("eval", pack, "--out", out, *flags)
    assert status == 0, errors
    assert out.read_text().startswith(kept) and len(rows(out)) == len(rows(RUN))
    now, then = ({k: e.score for k, e in read_run(path).episodes.items()} for path in (out, RUN))
    assert now == then


def test_the_run_is_exported_with_its_tools_and_without_the_label(cli, tmp_path):
    out = tmp_path / "sft.jsonl"
    assert cli("export", RUN, "--out", out, "--min-reward", 1)[0] == 0
    by_env = {row["env"]: row for row in rows(out)}
    assert {row["reward"] for row in rows(out)} == {1} and by_env["fix"]["tools"] == []
    first, *_, last = by_env["pr"]["messages"]
    assert (first["role"], last["role"]) == ("user", "assistant")
    assert last["tool_calls"][0]["function"]["arguments"]["verdict"] == "request_changes"
    assert "submit" in [tool["function"]["name"] for tool in by_env["pr"]["tools"]]
    assert "No episode" in cli("export", RUN, "--out", out, "--min-reward", 2)[2]
    assert "is a run" in cli("export", RUN, "--out", shutil.copy(RUN, tmp_path / "run.jsonl"))[2]


def test_a_trainer_takes_several_packs_whose_rows_name_their_commit(pack):
    several = pickle.loads(pickle.dumps(TrainingPack([pack, "classic"])))
    named = {(row["env"], row["repo"], len(row["commit"])) for row in several.rows(split=None)}
    assert {("pr", "shop", 40), ("fix", "", 0)} <= named
    task = next(entry.task() for entry in load_pack(pack))
    answers = [json.dumps(right_review(task)["arguments"]), "No."]
    ids = [task.id, "easy_002"]
    assert several.reward(completions=answers, task_id=ids, difficulty=["all"] * 2) == [1, 0]
