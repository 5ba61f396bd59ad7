import json
import random
import re
from statistics import fmean

import pytest
from support import ROOT, classic

from code_review_env.environments.review.audit import comment_rows
from code_review_env.graders import grade_review
from code_review_env.graders.bug_places import correction_in
from code_review_env.graders.comments import Ruling, comment_counts, judge_comment, naming_comment
from code_review_env.tasks import ReviewTask, open_pack
from code_review_env.tasks.weaknesses import is_security

CUE, PAGES, AMEND = "review-3c3e6855ca56", "review-1c53273fe7ec", "review-30d4e2967c9d"
MEAN = "def mean(prices):\n    return sum(prices) / len(prices)\n"


def synthetic(task_id):
    return open_pack("synth")[task_id].task()


def own_task(**fields):
    files = [{"path": "a.py", "before": MEAN, "after": MEAN.replace(" / ", " // ")}]
    usual = {"id": "t", "env": "review", "difficulty": "hard", "description": "Averages."}
    bug = {"label": "bug", "severity": "medium", "explanation": "So.", "files": files}
    return ReviewTask.model_validate({**usual, **bug, **fields})


@pytest.fixture(scope="module")
def hard_logic_bugs():
    tasks = (entry.task() for entry in open_pack("synth").select("review", "hard"))
    return [task for task in tasks if task.label == "bug" and not is_security(task.weakness)]


@pytest.mark.parametrize(
    ("task_id", "comment", "finding"),
    [
        (
            CUE,
            "end < start lets a zero-length cue through; the spec requires ValueError when end "
            "equals start, so keep <=.",
            Ruling.PLACE,
        ),
        (CUE, "banana boundary", Ruling.CLASS_ONLY),
        (
            CUE,
            "There is no off-by-one here; the bug is that the regex is too slow.",
            Ruling.CLASS_ONLY,
        ),
        (CUE, "`invalid = seconds > 59` is off by one in to_millis", Ruling.CLASS_ONLY),
        (CUE, " ", Ruling.EMPTY),
        (
            PAGES,
            "delete no longer passes manage=True, so anyone the page was shared with for reading "
            "can delete the owner's page.",
            Ruling.WEAKNESS,
        ),
        (PAGES, "This could be tidier.", Ruling.NO_WEAKNESS),
        (AMEND, "amend() is missing self._amount = amount", Ruling.PLACE),
        (AMEND, "I forgot my lunch", Ruling.CLASS_ONLY),
        (AMEND, "x", Ruling.NO_PLACE),
    ],
)
def test_feedback_says_why_a_comment_counts_or_not(task_id, comment, finding):
    task = synthetic(task_id).model_copy(update={"difficulty": "hard"})
    verdict = grade_review(task, "flag_bug", task.severity, comment)
    assert verdict.feedback.endswith(finding)
    assert verdict.reward == (0.90 if finding.counts else 0.85)


def test_a_comment_is_judged_only_on_a_flagged_bug():
    assert "comment" not in grade_review(synthetic(CUE), "approve", None, "end < start").feedback


def test_the_packs_own_correction_counts(hard_logic_bugs):
    for task in hard_logic_bugs:
        wrong, right = correction_in(task.explanation)
        assert comment_counts(task, f"`{wrong}` should be `{right}`" if wrong else f"Add {right}")


@pytest.mark.slow
def test_no_blind_comment_counts_often(hard_logic_bugs):
    rows = list(comment_rows(hard_logic_bugs))
    assert {"classes of bug", "copy of the diff"} <= {row.policy for row in rows}
    assert [row for row in rows if row.too_good] == []


def test_naming_everything_does_not_count(hard_logic_bugs):
    rng = random.Random(0)
    for task in rng.sample(hard_logic_bugs, 40):
        names = sorted(set(re.findall(r"\w+", task.diff)))
        rng.shuffle(names)
        for comment in (f"The bug is here:\n{task.diff}", f"Wrong: {', '.join(names)}"):
            assert judge_comment(task, comment) is Ruling.WHOLE_DIFF


def test_a_copy_of_the_diff_does_not_name_a_weakness_in_it():
    assert judge_comment(classic("h2"), classic("h2").diff) is Ruling.WHOLE_DIFF


@pytest.mark.parametrize(
    ("fields", "counts", "does_not"),
    [
        ({"weakness": "wrong-calculation"}, "mean() rounds down", "A wrong calculation."),
        ({"weakness": "wrong-calculation"}, "prices are truncated", "prices"),
        ({"terms": ["whole number*"]}, "It gives whole numbers.", "A wrong calculation."),
        ({"terms": ["whole number*"], "explanation": "See `math`."}, "Whole numbers!", "Typo."),
        ({"weakness": "division-by-zero"}, "Guard the denominator.", "Division by zero."),
        (
            {"weakness": "wrong-calculation", "explanation": "`// len(prices)` should be `/ n`."},
            "Dividing prices with // drops the cents.",
            "+    return sum(prices) // len(prices)",
        ),
    ],
)
def test_a_task_written_by_hand(fields, counts, does_not):
    task = own_task(**fields)
    assert comment_counts(task, counts) and comment_counts(task, naming_comment(task))
    assert not comment_counts(task, does_not)


def test_a_class_of_bug_is_not_enough_on_a_classic_task():
    assert judge_comment(classic("m3"), "Off-by-one.") is Ruling.CLASS_ONLY


@pytest.mark.parametrize("name", ["tuning", "held-out"])
@pytest.mark.parametrize(("kind", "least"), [("logic", 0.85), ("security", 0.90)])
def test_true_comments_count_on_their_own_bug_and_seldom_on_another(name, kind, least):
    lines = (ROOT / f"tests/data/model-labelled-comments-{name}.jsonl").read_text().splitlines()
    rows = [row for row in map(json.loads, lines) if row["kind"] == kind and row["true"]]
    pairs = [(synthetic(row["task_id"]), row["comment"]) for row in rows]
    assert fmean(comment_counts(task, comment) for task, comment in pairs) >= least
    astray = [
        comment_counts(task, comment)
        for (task, _), (meant, comment) in zip(pairs * 3, pairs[1:] + pairs[2:] + pairs[3:])
        if task.weakness != meant.weakness
    ]
    assert fmean(astray) <= 0.10
