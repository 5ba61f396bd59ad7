"""A task never moves to another split, and a repository's forks and copies share its own."""

import shutil
import threading
from copy import copy

import pytest
from mined import START, files_of, mine_into, settings_file, tasks_in
from support import ROOT

import repositories
from code_review_env.mining.miner import Scope, mine
from code_review_env.mining.settings import RepositorySettings
from code_review_env.mining.splits import Plan, new_plan
from repositories import (
    DISCOUNT,
    DISCOUNT_TESTS,
    SHIPPING,
    SHIPPING_TESTS,
    SOURCE,
    TESTS,
    Repository,
)

slow = pytest.mark.slow


def small(folder):
    repo = Repository(folder).commit(f"Start {folder.name}", START)
    return repo.commit("Add shipping", {SOURCE: SHIPPING, TESTS: SHIPPING_TESTS})


def splits(tasks):
    return {task.id: task.split for task in tasks}


@slow
def test_a_pack_grows_by_commits_repositories_and_forks(tmp_path, cli):
    pack, repos = tmp_path / "pack", [small(tmp_path / name) for name in "abcdefg"]
    listing = tmp_path / "repositories.txt"
    listing.write_text("\ufeff# Ours\r\na\r\n\r\n b \r\nc\r\nd\r\ne\r\n", newline="")
    flags = "--out", pack, "--settings", settings_file(tmp_path, *"abcde")
    assert cli("mine", listing, *flags)[0] == 0
    first, archives = tasks_in(pack), files_of(pack)
    dealt = {task.repo: task.split for task in first}
    assert sorted(dealt.values()) == ["test", "train", "train", "train", "validation"]

    tested = repos["abcde".index(next(name for name in dealt if dealt[name] == "test"))]
    fork = copy(tested)
    fork.folder = shutil.copytree(tested.folder, tmp_path / "fork")
    fork.commit("Add discount", {SOURCE: DISCOUNT, TESTS: DISCOUNT_TESTS})
    shutil.rmtree(pack / ".mining")  # as in a pack that came from elsewhere
    mine_into(pack, repos[5], fork)
    grown = mine_into(pack, repos[6], split="validation")
    assert splits(first).items() <= splits(grown).items()
    assert {(t.repo, t.split) for t in grown if t.repo in ("fork", "g")} == {
        ("fork", "test"),
        ("g", "validation"),
    }
    assert all(
        files_of(pack)[f"snapshots/{n}.zip"] == archives[f"snapshots/{n}.zip"] for n in dealt
    )


@slow
def test_no_repository_waits_for_anothers_survey(tmp_path):
    both = threading.Barrier(2, timeout=60)

    def meet(results, unit, total, title):
        if unit == "suites":
            both.wait()
        return results

    sources = [str(small(tmp_path / name).folder) for name in "ab"]
    settings = dict.fromkeys("ab", RepositorySettings(python="server"))
    outcomes = mine(sources, tmp_path / "pack", Scope(envs=("pr",)), meet, settings)
    assert [(outcome.error, bool(outcome.tasks)) for outcome in outcomes] == [("", True)] * 2


@slow
def test_no_task_of_an_older_pack_moves_when_it_comes_to_five_repositories(tmp_path):
    pack = shutil.copytree(ROOT / "tests/data/mined-4fdaacd", tmp_path / "pack")
    before = splits(tasks_in(pack))
    mine_into(pack, *(small(tmp_path / name) for name in "abcd"), envs=("pr",))
    after = mine_into(pack, repositories.shop(tmp_path / "shop"), commits=1)
    assert before.items() <= splits(after).items()
    assert {task.split for task in after if task.title == "Offer discounts"} == {"test"}


@slow
def test_the_pack_carries_each_repositorys_licence(tmp_path):
    repo = small(tmp_path / "shop").commit(
        "License it", {"LICENSE": "Take it.\n", "COPYING.yaml": "?"}
    )
    mine_into(tmp_path / "pack", repo)
    assert (tmp_path / "pack/licences/shop/LICENSE.txt").read_text() == "Take it.\n"


def test_a_copy_with_no_shared_history_is_known_by_its_files():
    original = Plan(root="1", prints=tuple("abcdef"), split="test")
    others = [original, *(Plan(root=str(n), split="train") for n in range(2, 6))]
    assert new_plan(Plan(root="9", prints=tuple("abcdxy")), others, 1, [1]).split == "test"
    assert new_plan(Plan(root="9", prints=tuple("abwxyz")), others, 1, [1]).split != "test"


def test_many_repositories_are_dealt_in_the_stated_shares():
    plans = []
    for number in range(100):
        plans.append(new_plan(Plan(root=str(number)), plans, 100 - number, [1]))
    assert [[p.split for p in plans].count(s) for s in ("train", "validation", "test")] == [
        70,
        10,
        20,
    ]
