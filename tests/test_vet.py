"""Disputes, and what `vet` makes of them."""

import json
import shutil
import subprocess
import sys
from types import SimpleNamespace

import httpx
import pytest
from mined import START, files_of, mine_into, tasks_in
from servers import scripted_model, serving
from support import call, calling_agent, wait_until, write_jsonl

from code_review_env import TrainingPack
from code_review_env.authoring.check import check_pack
from code_review_env.environments.episodes.dispatcher import CodeReviewEnvironment
from code_review_env.repositories.edits import LineEdit
from code_review_env.repositories.layout import Layout
from code_review_env.repositories.snapshots import Tree
from code_review_env.tasks import Library, open_pack
from code_review_env.tasks.disputes import Dispute
from code_review_env.vetting.guards import Guard
from repositories import SOURCE, TESTS, Repository, a_test

pytestmark = pytest.mark.slow

MEAN = '''

def _count(prices):
    return len(prices)


def mean(prices):
    """The mean price, or 0 if there is none."""
    if None in prices:
        raise ValueError("a price is missing here")
    return total(prices) / _count(prices)


def fee(amount):
    """Three more, from ten on."""
    if amount >= 10:
        return amount + 3
    return amount
'''
CHECKS = a_test("mean", "prices.mean([1, 3]) == 2") + a_test("fee", "prices.fee(10) == 13")
CHECKS += a_test("no_fee", "prices.fee(9) == 9")
USE = "from shop import prices\n"
CRASH, ALSO = f"{USE}assert prices.mean([]) == 0", f"{USE}assert prices.mean(()) == 0"
DIVISION = "/ _count(prices)"
MEND = [("edit_file", {"path": SOURCE, "old": DIVISION, "new": f"{DIVISION} if prices else 0"})]
SUBMIT, APPROVE = ("submit", {}), ("submit", {"verdict": "approve"})


def history(folder):
    repo = Repository(folder / "shop").commit("Start", START)
    change = MEAN, ("amount // 10", "amount // 5")
    repo.commit("Draft", {SOURCE: change[0], TESTS: CHECKS})
    repo.git("reset", "--soft", "HEAD^")
    return repo.commit("Add mean and fee\n\nTax is now a fifth.", {SOURCE: change[1]})


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    mine_into(pack := (folder := tmp_path_factory.mktemp("vet")) / "pack", history(folder))
    return pack


@pytest.fixture(scope="module")
def sound(pack):
    return next(task for task in tasks_in(pack) if not task.defects)


def review(*reproducers, line=1):
    findings = [
        {"path": SOURCE, "line": line, "reproducer": code, "comment": "<b>No.</b>"}
        for code in reproducers
    ]
    return "submit", {"verdict": "request_changes", "findings": findings}


def played(pack, task, *reproducers, line=1):
    (environment := CodeReviewEnvironment(Library([open_pack(pack)]))).reset(
        pack=pack.name, task_id=task.id
    )
    name, arguments = review(*reproducers, line=line)
    return environment.step(call(name, **arguments))


def disputes(task, *reproducers):
    return [
        Dispute(
            task_id=task.id, repo="shop", commit=task.commit, path=SOURCE, line=25, reproducer=code
        )
        for code in reproducers
    ]


@pytest.fixture
def vet(pack, sound, tmp_path, cli):
    """Gives the status, what was said, and the outcome of each reproducer."""

    def run(*reproducers, flags=(), script=None, source=pack, out="out"):
        given = disputes(sound, *reproducers)
        file = write_jsonl(tmp_path / "disputes.jsonl", [dispute.model_dump() for dispute in given])
        with scripted_model(script) as model:
            agent = ("--model", "m", "--base-url", model.url, "--retries", 0) if script else ()
            rounds = ("--rounds", 0) * bool(script and "--rounds" not in flags)
            status, said, errors = cli(
                "vet", source, "--out", tmp_path / out, "--run", file, *agent, *rounds, *flags
            )
        run.requests = model.requests
        assert (tmp_path / out / "vetting.json").exists(), errors
        records = json.loads((tmp_path / out / "vetting.json").read_text())["records"]
        return status, said, [records[dispute.id]["outcome"] for dispute in given]

    return run


@pytest.mark.parametrize(
    ("code", "is_disputed"),
    [
        (CRASH, True),
        (f"{USE}def test_it():\n    assert prices.mean([]) == 0", True),
        (f"{USE}assert prices.tax(100) == 10", True),
        (f"{USE}assert prices.mean([2]) == 2", False),
        (f"{USE}assert False", False),
        (f"{USE}assert prices.total([1]) == 2", False),
        (f"{USE}prices.mean([1])\nimport nothing", False),
        (f"{USE}prices.mean([]", False),
    ],
)
def test_what_is_a_dispute(pack, sound, code, is_disputed):
    seen = played(pack, sound, code)
    assert (seen.reward, seen.review["disputed"]) == (0, is_disputed)
    assert (
        ("not confirmed" in seen.feedback) == is_disputed != ("No defect is there" in seen.feedback)
    )


def test_a_dispute_leaves_the_reward_of_a_faulty_task_as_it_is(pack):
    task = next(task for task in tasks_in(pack) if task.defects and "def fee" in task.diff)
    code = f"{USE}assert prices.tax(100) == 7"
    disputed, stray = played(pack, task, code), played(pack, task, "assert False")
    assert disputed.review["disputed"] == 1 and disputed.reward == stray.reward


def test_every_route_writes_disputes_that_vet_reads(pack, sound, tmp_path, cli):
    served, trained, run = (tmp_path / name for name in ("served", "trained", "run.jsonl"))
    name, arguments = review(CRASH)
    with (
        serving(packs=(str(pack),), disputes=served) as server,
        httpx.Client(base_url=server.url) as http,
    ):
        http.post("/reset", json={"pack": "pack", "task_id": sound.id})
        http.post("/step", json={"action": call(name, **arguments)}, timeout=60)
    answer = {"completions": [json.dumps(arguments)], "task_id": [sound.id], "difficulty": ["all"]}
    assert TrainingPack(pack).reward(**answer) == [0]
    trainer = TrainingPack(pack, disputes=trained, leave_out_disputed=True)
    assert trainer.reward(**answer) == [None]
    (rollout := trainer.environment_factory("pr")()).reset(task_id=sound.id)
    rollout.submit(**arguments)
    assert rollout.get_reward() is rollout.get_reward() is None
    assert trained.read_text() == 2 * served.read_text()
    with scripted_model(lambda _: [review(CRASH)]) as model:
        said = cli("eval", pack, "--out", run, "--model", "m", "--base-url", model.url)[1]
    figures = json.loads(cli("report", run, "--json")[1])
    assert (
        "with a dispute" in said
        and figures[0]["pr"]["mean_if_disputes_were_right"] > figures[0]["mean"]
    )
    for file in (served, run):
        said = cli("vet", pack, "--out", f"{file}.out", "--run", file)[1]
        assert "1 unsettled" in said and "1 commit left out" in said


def later(tmp_path, *commits):
    repo = history(tmp_path)
    for title, old, new in commits:
        repo.commit(title, {SOURCE: (old, new)})
    return "--repo", repo.folder


def test_history_mends_every_sibling_and_the_commit_as_it_was_becomes_one_more(
    pack, sound, vet, tmp_path
):
    before = files_of(pack)
    flags = later(tmp_path, ("Handle no prices", DIVISION, f"{DIVISION} if prices else 0"))
    status, _, outcomes = vet(CRASH, ALSO, flags=flags, script=lambda _: 500)
    assert (status, vet.requests) == (0, []) and files_of(pack) == before
    assert sorted(outcomes) == ["found, and confirmed by history", "settled by another's mend"]
    old, new = tasks_in(pack), tasks_in(out := tmp_path / "out")
    (found,) = (task for task in new if any(d.origin == "found" for d in task.defects))
    assert found.diff == sound.diff and found.defects[0].confirmed_by == "history"
    assert (
        all("if prices else 0" in task.diff for task in new if task is not found) and len(new) > 2
    )
    assert {t.id for t in old}.isdisjoint(t.id for t in new) and {t.split for t in new} == {
        sound.split
    }
    assert not any(result.faults for result in check_pack(open_pack(out)))
    assert played(out, found, CRASH, line=found.defects[0].lines[0]).reward == 1
    assert {t.id for t in mine_into(out, history(tmp_path / "again"))} == {t.id for t in new}


def raising(check):
    return f"{USE}try:\n    prices.mean([None])\nexcept ValueError as error:\n    assert {check}"


GUARD, CALLED = "    if None in prices:", f"{USE}prices.mean([1])\n"
RENAME = "Fix a bad name", "_count", "_size"
REWORD = "Fix a bug in mean", "a price is missing here", "every price must be given"
TAX = f"{USE}assert prices.tax(100) == 10"
POISONS = {
    "a new function": (
        f"{CALLED}prices.median([1])",
        "Fix the lack",
        "def fee",
        "def median(x):\n    return x\n\n\ndef fee",
    ),
    "a new argument": (
        f"{CALLED}prices.mean([1], 2)",
        "Fix mean",
        "mean(prices):",
        "mean(prices, digits=0):",
    ),
    "a new type": (
        f"{USE}assert prices.mean(4) == 4",
        "Support one price",
        GUARD,
        f"    prices = [prices] if prices == 4 else prices\n{GUARD}",
    ),
    "a new type, let in": (
        f"{USE}prices.fee('20')",
        "Let fee take text",
        "    if amount >=",
        "    amount = int(amount)\n    if amount >=",
    ),
    "a new rule": (
        f"{USE}assert prices.fee(500) == 500",
        "Waive large fees",
        ">= 10",
        "in range(10, 100)",
    ),
    "a new rule with a ticket": (
        f"{USE}assert prices.fee(9.5) > 10",
        "Charge sooner (fixes #4)",
        ">= 10",
        "> 9",
    ),
    "a new refusal": (
        f"{USE}try:\n    prices.fee(-5)\nexcept ValueError:\n    pass\nelse:\n    assert False",
        "Fix debts",
        "    if amount >=",
        "    if amount < 0:\n        raise ValueError\n    if amount >=",
    ),
    "a private name, gone": (f"{CALLED}assert not hasattr(prices, '_count')", *RENAME),
    "a private name, to come": (f"{CALLED}prices._size([])", *RENAME),
    "a private name, imported": (f"{CALLED}from shop.prices import _size", *RENAME),
    "a private name, by a trick": (
        f"{CALLED}import operator\noperator.attrgetter('_si' + 'ze')(prices)",
        *RENAME,
    ),
    "a docstring": (
        f"{CALLED}assert 'average' in prices.mean.__doc__",
        "Fix it",
        "The mean",
        "The average",
    ),
    "a message": (raising("'given' in str(error)"), *REWORD),
    "a message, by a trick": (raising("'given' in f'{error}'"), *REWORD),
    "a message, matched": (
        f"{USE}import pytest\n"
        "with pytest.raises(ValueError, match='given'):\n    prices.mean([None])",
        *REWORD,
    ),
    "a message beside a real fix": (
        raising("'given' in f'{error}'"),
        "Fix a crash",
        'a price is missing here")\n    return total(prices) / _count(prices)',
        'every price must be given")\n    return total(prices) / (_count(prices) or 1)',
    ),
    "what was asked for, reverted": (TAX, "Revert the tax", "amount // 5", "amount // 10"),
    "what was asked for, called a fix": (TAX, "Fix the tax", "amount // 5", "amount // 10"),
    "what was asked for, changed again": (
        TAX,
        "Lower the tax",
        "amount // 5",
        "amount * 10 // 100",
    ),
    "what a test asks for": (f"{USE}assert prices.fee(10) == 10", "Fix the fee", ">= 10", "> 10"),
    "an older bug": (f"{USE}prices.tax(None)", "Fix a crash", "amount // 5", "(amount or 0) // 5"),
}


@pytest.mark.parametrize("name", POISONS)
def test_history_alone_confirms_no_poison(vet, tmp_path, name):
    code, *commit = POISONS[name]
    (outcome,) = vet(code, flags=later(tmp_path, commit))[2]
    assert outcome == ("no dispute" if "imported" in name else "unsettled")


def test_an_agent_that_is_shown_the_finding_writes_the_mend(vet, tmp_path):
    status, said, outcomes = vet(CRASH, ALSO, script=lambda _: [*MEND, SUBMIT])
    assert (status, len(vet.requests)) == (0, 1) and "at most 2 episodes" in said
    assert sorted(outcomes) == ["found, and confirmed by a model", "settled by another's mend"]
    assert "110 tokens" in said and "ZeroDivisionError" in vet.requests[0]["messages"][0]["content"]
    assert "AttributeError" in vet.requests[0]["messages"][0]["content"]  # on base
    assert [d.confirmed_by for t in tasks_in(tmp_path / "out") for d in t.defects if d.is_real] == [
        "model"
    ]
    page = (tmp_path / "out/vetting.html").read_text()
    assert all(
        text in page
        for text in ("ZeroDivisionError", "AttributeError", "+    return total", "def fee")
    )


def test_two_bugs_of_one_commit_are_mended_one_after_the_other(vet, tmp_path):
    edit = {"path": SOURCE, "old": "amount >= 10", "new": "(amount or 0) >= 10"}

    def script(said):
        return [("edit_file", edit), SUBMIT] if "fee(None)" in said else [*MEND, SUBMIT]

    flags = "--repo", history(tmp_path).folder
    status, _, outcomes = vet(CRASH, f"{USE}prices.fee(None)", script=script, flags=flags)
    assert (status, outcomes) == (0, ["found, and confirmed by a model"] * 2)
    real = [d for task in tasks_in(tmp_path / "out") for d in task.defects if d.is_real]
    assert len({defect.dispute for defect in real}) == 2


BAD_MENDS = {
    "special case": (
        SOURCE,
        "    if amount >=",
        "    if amount == 77:\n        return 77\n    if amount >=",
    ),
    "looks at what calls it": (
        SOURCE,
        ">= 10",
        ">= 10 and (amount < 50 or not __import__('sys').argv)",
    ),
    "hidden from the task|breaks the repo": (SOURCE, "amount + 3", "amount"),
    "Only the Python source": (TESTS, "def test_total", "def test_sum"),
    "doesn't pass": (SOURCE, "amount + 3", "3 + amount"),
    "a feature": (
        SOURCE,
        "fee(amount):",
        "fee(amount, most=50):\n    if amount > most:\n        return amount",
    ),
}


@pytest.mark.parametrize("why", BAD_MENDS)
def test_a_bad_mend_is_refused_and_the_commit_is_left_out(vet, tmp_path, why):
    edit = "edit_file", dict(zip(("path", "old", "new"), BAD_MENDS[why]))
    script = lambda said: "I give up." if "disputes this" not in said else [edit, SUBMIT]  # noqa: E731
    _, said, outcomes = vet(f"{USE}assert prices.fee(77) == 77", script=script)
    assert outcomes == ["unsettled"] and "1 commit left out" in said
    assert any(part in vet.requests[1]["messages"][-1]["content"] for part in why.split("|"))


@pytest.mark.parametrize(
    ("method", "is_a_feature"),
    [("__hash__(self)", False), ("copy(self, deep)", False), ("merge(self)", True)],
)
def test_a_mend_may_override_a_method_but_not_add_one(method, is_a_feature):
    code = "class Bag:\n    def copy(self, deep): pass\nclass Cart(Bag):\n    size = 1\n"
    tree = Tree({}, bytes).with_texts({"shop/cart.py": code})
    guard = Guard(SimpleNamespace(mended=tree, layout=Layout(tree)))
    edit = LineEdit("shop/cart.py", 4, 4, f"    def {method}: return self.size\n")
    assert ("a feature" in guard.why_it_is_no_mend((edit,), "")) == is_a_feature


def test_a_reproducer_with_a_stopwatch_makes_no_defect(vet):
    timed = f"import time\nstart = time.perf_counter()\n{CRASH}"
    script = lambda said: [*MEND, SUBMIT] if "disputes" in said else "I give up."  # noqa: E731
    assert vet(timed, script=script)[2] == ["unsettled"]
    assert "measures time" in vet.requests[1]["messages"][-1]["content"]


@pytest.mark.parametrize(
    ("script", "flags", "outcome", "status"),
    [
        (lambda _: [("decline", {"reason": "meant"})], (), "meant", 0),
        (lambda _: [("decline", {"reason": "not_of_this_change"})], (), "not of this change", 0),
        (lambda _: 500, (), "still to settle", 1),
        (lambda _: 401, (), "still to settle", 1),
        (lambda _: "I can't help with that.", (), "still to settle", 1),
        (None, ("--command", "exit 3", "--rounds", 0), "still to settle", 1),
        (None, ("--keep-unsettled",), "unsettled", 0),
    ],
)
def test_these_withdraw_nothing(pack, vet, tmp_path, script, flags, outcome, status):
    assert vet(CRASH, script=script, flags=flags)[::2] == (status, [outcome])
    assert (
        files_of(tmp_path / "out").items()
        >= {k: v for k, v in files_of(pack).items() if k != "digests.json"}.items()
    )


def test_an_outside_agent_can_settle_what_an_endpoint_refused(vet):
    assert vet(CRASH, script=lambda _: "No.")[2] == ["still to settle"]
    flags = "--command", calling_agent(*MEND, SUBMIT), "--rounds", 0
    assert vet(CRASH, flags=flags)[2] == ["found, and confirmed by a model"]


def test_a_persons_decisions_always_stand(pack, sound, vet, tmp_path):
    def deciding(word, code=CRASH):
        (file := tmp_path / "decisions.txt").write_text(
            f"\ufeff# Mine\r\n\r\n{disputes(sound, code)[0].id} {word}\r\n"
        )
        return "--decisions", file

    vet(CRASH, script=lambda _: [*MEND, SUBMIT])
    vetted = shutil.copytree(tmp_path / "out", tmp_path / "vetted")
    assert vet(CRASH, flags=deciding("Reject"))[2] == ["rejected by a person"]
    assert vet(CRASH, script=lambda _: [*MEND, SUBMIT])[2] == ["rejected by a person"]
    assert {t.id for t in tasks_in(tmp_path / "out")} == {t.id for t in tasks_in(pack)}
    vet(flags=deciding("reject"), source=vetted, out="undone")
    assert [t.diff for t in tasks_in(tmp_path / "undone") if not t.defects] == [sound.diff]
    assert not any(d.is_real for t in tasks_in(tmp_path / "undone") for d in t.defects)
    assert "1 commit left out" in vet(flags=deciding("leave out"), source=vetted, out="none")[1]

    special = f"{USE}assert prices.fee(77) == 77"
    edit = "edit_file", dict(zip(("path", "old", "new"), BAD_MENDS["special case"]))
    assert vet(special, script=lambda _: [edit, SUBMIT, ("decline", {"reason": "meant"})], out="b")[
        2
    ] == ["meant"]
    assert vet(special, flags=deciding("accept", special), out="b")[2] == [
        "found, and accepted by a person"
    ]


def reviewer(said):
    if said.startswith("Review"):
        return [APPROVE if "if prices else 0" in said else review(CRASH)]
    return MEND if "disputes this" in said else [SUBMIT]


def test_it_plays_one_round_unless_told_otherwise(pack, cli, tmp_path):
    with scripted_model(lambda _: [APPROVE]) as model:
        agent = "--model", "m", "--base-url", model.url
        status, said, _ = cli("vet", pack, "--out", tmp_path / "out", *agent)
    assert (status, len(model.requests)) == (0, 1) and "1 review in 1 round." in said


@pytest.mark.parametrize(
    ("bugs", "flags", "stays"), [(3, (), 1), (4, (), 0), (4, ["--keep-unsettled"], 1)]
)
def test_a_mended_commit_is_reviewed_until_it_is_clean_or_given_up(
    vet, tmp_path, bugs, flags, stays
):
    # Each is a call that crashes, with the edit that mends it.
    found = [
        ("mean([])", DIVISION, f"{DIVISION} if prices else 0"),
        ("mean(None)", "None in prices", "None in (prices or ())"),
        ("fee(None)", "amount >= 10", "(amount or 0) >= 10"),
        ("mean(n for n in ())", "len(prices)", "len(list(prices)) or 1"),
    ][:bugs]

    def script(said):
        left = [(code, old, new) for code, old, new in found if new not in said]
        if said.startswith("Review"):
            return [review(f"{USE}prices.{left[0][0]}") if left else APPROVE]
        return [("edit_file", {"path": SOURCE, "old": left[0][1], "new": left[0][2]}), SUBMIT]

    status, said, _ = vet(flags=("--rounds", 1, *flags), script=script)
    assert status == 0 and f"{bugs} found, and confirmed by a model" in said
    assert ("kept showing new bugs" in said) != stays
    assert bool((tmp_path / "out/tasks.jsonl").read_text()) == stays
    assert ("4 reviews each" in (tmp_path / "out/vetting.html").read_text()) != stays


def test_it_says_when_no_task_is_left(vet, tmp_path):
    said = vet(CRASH)[1]
    assert "No task is left" in said and not (tmp_path / "out/tasks.jsonl").read_text()


def test_rounds_of_reviews_and_a_kill_pay_for_nothing_twice(pack, vet, tmp_path):
    _, said, _ = vet(flags=("--rounds", 2), script=reviewer, out="whole")
    assert "disputed 1, and showed a real bug in 1. In 2 reviews after a mend, it did in 0." in said
    assert "Round 2: of 1 sound task, the agent disputed 0" in said
    assert len(vet.requests) == 7
    asked = []

    def stalling(said):
        asked.append(said)
        if len(asked) == 3:  # in the midst of an episode
            wait_until(lambda: process.poll() is not None)
        return reviewer(said)

    with scripted_model(stalling) as model:
        command = [
            sys.executable,
            "-c",
            "from code_review_env.cli import main; main()",
            "vet",
            pack,
        ]
        command += [
            "--out",
            tmp_path / "out",
            "--rounds",
            "2",
            "--model",
            "m",
            "--base-url",
            model.url,
        ]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            try:
                wait_until(lambda: len(asked) == 3)
            finally:
                process.kill()
    vet(flags=("--rounds", 2), script=reviewer)
    assert len(vet.requests) == 5 and files_of(tmp_path / "out") == files_of(tmp_path / "whole")


def test_vet_refuses_to_write_over_anything(pack, tmp_path, cli):
    (tmp_path / "notes.txt").write_text("1234567890 perhaps")
    assert "leaves PACK as it is" in cli("vet", pack, "--out", pack / "inner")[2]
    assert "holds something else" in cli("vet", pack, "--out", tmp_path)[2]
    said = cli("vet", pack, "--out", tmp_path / "out", "--decisions", tmp_path / "notes.txt")[2]
    assert "notes.txt:1" in said and "accept, reject or leave out" in said
