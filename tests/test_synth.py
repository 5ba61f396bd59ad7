"""The built-in `synth` pack is what the docs say it is. CI also runs `check` on all of it."""

import re
from collections import Counter, defaultdict
from itertools import product

import pytest
from support import ROOT, right_action

from code_review_env.authoring.audit import audit_pack
from code_review_env.authoring.check import check_task
from code_review_env.authoring.generate import generate
from code_review_env.authoring.generator.bugs import KINDS
from code_review_env.authoring.generator.source import repetitions, shape
from code_review_env.parallel import thread_map
from code_review_env.repositories.diffs import read_diff
from code_review_env.tasks import Pack, open_pack
from code_review_env.tasks.field_types import DIFFICULTIES, SPLITS
from code_review_env.tasks.weaknesses import weaknesses

ENVS = ("review", "fix", "refactor")
TASK_API = "/code-review-env"


@pytest.fixture(scope="module")
def synth():
    return open_pack("synth")


@pytest.fixture(scope="module")
def reviews(synth):
    return [entry.task() for entry in synth.select("review")]


def test_sizes(synth):
    counts, programs = Counter(e.env for e in synth), Counter(e.program for e in synth)
    assert len(synth) >= 10_000 and len(programs) >= 200
    assert counts["fix"] >= 4000 and counts["review"] >= 5000 and counts["refactor"] >= 300
    assert max(programs.values()) <= len(synth) / 100


def test_splits_share_no_program_and_have_every_difficulty(synth):
    programs = [{entry.program for entry in synth.select(split=split)} for split in SPLITS]
    assert sum(map(len, programs)) == len(set.union(*programs)) and len(programs[2]) >= 40
    assert all(synth.select(*key) for key in product(ENVS, DIFFICULTIES, SPLITS))


def test_programs_are_15_to_80_lines_long(synth):
    one_each = {entry.program: entry for entry in synth.select("fix")}.values()
    assert all(15 <= entry.task().solution.count("\n") <= 80 for entry in one_each)


@pytest.mark.slow
def test_tasks_are_distinct(synth, reviews):
    fixes = [entry.task().broken_code for entry in synth.select("fix") if entry.split == "test"]
    changed = [read_diff(task.diff)[0].after for task in reviews if task.split == "test"]
    assert all(len(set(map(shape, codes))) == len(codes) for codes in (fixes, changed))


def test_every_kind_of_bug_occurs(synth):
    assert {kind for entry in synth.select("fix") for kind in entry.task().bugs} == set(KINDS)
    assert len(KINDS) >= 20


def test_no_bug_sets_a_value_against_itself(synth):
    tasks = (entry.task() for entry in synth.select("fix", "easy", "test"))
    assert [t.id for t in tasks if repetitions(t.broken_code) > repetitions(t.solution)] == []


def test_every_weakness_has_several_programs_and_is_tested(reviews):
    programs = defaultdict(set)
    for task in reviews:
        if task.label == "bug":
            assert task.severity == weaknesses()[task.weakness].severity
            programs[task.weakness].add((task.program, task.split))
    security = {name for name, weakness in weaknesses().items() if weakness.security}
    assert len(security) >= 20 and security <= programs.keys()
    for name, found in programs.items():
        assert len(found) >= 4 and {split for _, split in found} == set(SPLITS), name


def test_diffs_come_as_proven_twins_and_many_are_real_fixes(reviews):
    def olds(label):
        tasks = (task for task in reviews if task.label == label)
        return Counter((t.program, t.difficulty, read_diff(t.diff)[0].before) for t in tasks)

    assert olds("bug") == olds("safe")
    assert sum(task.repairs for task in reviews) >= olds("safe").total() / 3
    assert all(task.cases and re.fullmatch("review-[0-9a-f]{12}", task.id) for task in reviews)


@pytest.mark.slow
def test_a_sample_passes_check(synth):
    results = thread_map(lambda entry: check_task(entry.task()), list(synth)[::25])
    assert [result for result in results if result.faults or result.warnings] == []


@pytest.mark.slow
def test_no_blind_policy_does_well(synth):
    code = [entry for entry in synth.select(split="test") if entry.env != "review"]
    rows = list(audit_pack(Pack("synth", synth.select("review") + code[::10])))
    assert [row for row in rows if row.too_good] == []
    assert {row.scores["all"] for row in rows if row.policy == "oracle"} == {0.9, 1}


@pytest.mark.slow
def test_the_pack_is_what_its_programs_make(synth):
    """Fails when the generator or a program changes: then rebuild, as docs/tasks.md says."""
    made = generate(str(ROOT / "programs"), limit=60).tasks

    def own_part(task):
        """A curriculum's other stages depend on which programs the limit lets in."""
        return (task.split, task.stages[2]) if task.env == "refactor" else task

    assert [own_part(synth[task.id].task()) for task in made] == [*map(own_part, made)]


def test_a_curriculum_takes_its_early_stages_from_other_programs_of_its_split(synth):
    tasks = [entry.task() for entry in synth.select("refactor")]
    homes = {task.stages[2].description: task for task in tasks}
    for task in tasks:
        for stage in task.stages[:2]:
            home = homes[
                stage.description.rpartition("\n\n`")[0]
                if stage.stage == "medium"
                else stage.description
            ]
            assert home.split == task.split and home.program != task.program


@pytest.mark.parametrize("name", ENVS)
def test_the_task_api_and_reset_count_alike(http, env, synth, name):
    split = {"split": f"synth/{name}/validation"}
    listed = http.post(f"{TASK_API}/tasks", json=split).json()["tasks"]
    assert [task["id"] for task in listed] == sorted(
        e.id for e in synth.select(name, split="validation")
    )
    assert set(listed[0]) == {"id", "env", "pack", "difficulty", "split", "grader", "index"}
    assert http.post(f"{TASK_API}/num_tasks", json=split).json() == {"num_tasks": len(listed)}
    assert http.post(f"{TASK_API}/task", json={**split, "index": 7}).json()["task"] == listed[7]
    page = http.post(f"{TASK_API}/task_range", json={**split, "start": 2, "stop": 4}).json()
    assert page["tasks"] == listed[2:4]
    seen = env.reset(**split, index=7).observation
    assert seen.metadata["task_id"] == listed[7]["id"]
    assert env.step(right_action(seen, "synth")).reward >= 0.9


def test_the_task_api_covers_every_pack_and_refuses_what_is_not_there(http):
    splits = {split["name"]: split["type"] for split in http.get(f"{TASK_API}/splits").json()}
    assert len(splits) == 19 and splits["own/fix/test"] == splits["classic/review/test"] == "test"
    for body, status in (
        ({"split": "own/fix/test", "index": 1}, 400),
        ({"split": "own/fix/test", "index": -1}, 400),
        ({"split": "nope/fix/test", "index": 0}, 404),
        ({"split": "dev", "index": 0}, 422),
    ):
        assert http.post(f"{TASK_API}/task", json=body).status_code == status
