import gzip
import itertools
import json
import random
import re
import subprocess
import sys
from html.parser import HTMLParser
from statistics import fmean

import pytest
from support import ROOT, one_task_pack, write_jsonl

from code_review_env.evaluation.estimates import interval, pass_at_k

STORED = ROOT / "tests" / "data" / "run-format-1.jsonl"
AHEAD = "{{new}} is ahead of {{old}} by {:.3f} on the {} tasks that both scored, "
STEP = {
    "prompt": "p",
    "answer": "a",
    "action": {},
    "readable": True,
    "cut_off": False,
    "reward": 0,
    "feedback": "f",
    "prompt_tokens": 1,
    "completion_tokens": 1,
}


def write_run(path, scores, facts=None, steps=None, model="m"):
    """`scores` has each task's samples. `facts` and `steps` change a task's defaults."""
    usual = {"digest": "d", "env": "fix", "difficulty": "easy"}
    settings = {"pack": "p", "pack_digest": "d", "agent": "model", "model": model}
    header = {
        "kind": "run",
        "format": 1,
        "settings": {**settings, "samples": max(map(len, scores.values()))},
        "floors": [],
        "tasks": {t: {**usual, "program": t, **(facts or {}).get(t, {})} for t in scores},
    }
    episodes = (
        {"task_id": t, "sample": n, "score": s, "steps": [{**STEP, **(steps or {}).get(t, {})}]}
        for t, samples in scores.items()
        for n, s in enumerate(samples)
    )
    return write_jsonl(path, [header, *episodes])


@pytest.fixture
def report(cli):
    return lambda *paths: json.loads(cli("report", *paths, "--json")[1])


def test_pass_at_k_equals_a_count_of_every_draw():
    for samples in range(1, 9):
        for passes, k in itertools.product(range(samples + 1), range(1, samples + 1)):
            draws = itertools.combinations([n < passes for n in range(samples)], k)
            assert pass_at_k(samples, passes, k) == pytest.approx(fmean(map(any, draws)))
    assert pass_at_k(2000, 1, 1000) == 0.5


def test_the_interval_of_passes_and_fails_is_the_binomial_one():
    # The 2.5% and 97.5% quantiles of Binomial(100, 0.3) are 21 and 39.
    scores = [(str(n), float(n < 30)) for n in range(100)]
    assert interval(scores) == pytest.approx((0.21, 0.39), abs=0.0101)


def test_the_interval_equals_that_of_every_possible_resample():
    programs = [[0, 0.1], [1], [0.5, 0.6, 0.9], [0.2], [0.8, 0.3], [0.4, 0, 0, 0.1]]
    means = sorted(fmean(sum(draw, [])) for draw in itertools.product(programs, repeat=6))
    exact = means[len(means) // 40], means[-len(means) // 40]
    scores = [(str(n), score) for n, program in enumerate(programs) for score in program]
    assert interval(scores) == pytest.approx(exact, abs=0.01)


def test_more_tasks_of_the_same_programs_add_no_certainty():
    scores = [(str(n), n / 20) for n in range(20)]
    assert interval(scores * 30) == pytest.approx(interval(scores))
    assert interval([("one", 0.0), ("one", 1.0)]) is None


def test_the_interval_holds_the_truth_about_95_times_in_100():
    draw = random.Random(0).random
    hits = []
    for _ in range(200):
        chances = [draw() for _ in range(40)]
        scores = [(str(n), float(draw() < c)) for n, c in enumerate(chances) for _ in range(8)]
        low, high = interval(scores)
        hits.append(low <= 0.5 <= high)
    assert 0.90 <= fmean(hits) <= 0.985


def test_figures_worked_out_on_paper(report, tmp_path):
    scores = {"a": [1, 1, 1], "b": [1, 0, 0], "c": [0, 0.5, None], "d": [0, 0, 0], "e": [None] * 3}
    facts = {"b": {"program": "a"}, "d": {"difficulty": "hard"}}
    (run,) = report(write_run(tmp_path / "a.jsonl", scores, facts))
    assert (run["episodes"], run["unscored"], run["tasks"], run["programs"]) == (15, 4, 4, 3)
    assert run["mean"] == pytest.approx((1 + 1 / 3 + 1 / 4) / 4)
    # Each of the three programs is drawn thrice in 1 of 27 resamples, which is over 2.5%.
    assert run["interval"] == pytest.approx([0, 2 / 3])
    assert run["pass_at"] == pytest.approx({"1": 1 / 3, "2": 5 / 12, "3": 2 / 3})
    shares = {"always": 0.25, "sometimes": 0.25, "never": 0.5, "rewards_differ": 0.5}
    assert run["trainability"] == shares
    means = {group["difficulty"]: group["mean"] for group in run["groups"]}
    assert means == pytest.approx({"all": 19 / 48, "easy": 19 / 36, "hard": 0})


def test_review_mistakes(report, tmp_path):
    verdicts = {
        "a": ("bug", "redos", "flag_bug"),
        "b": ("bug", "redos", "forfeit"),
        "c": ("safe", "redos", "flag_bug"),
        "d": ("bug", "ssrf", "ignore"),
        "e": ("trivial", None, "ignore"),
    }
    facts = {t: {"env": "review", "label": v[0], "weakness": v[1]} for t, v in verdicts.items()}
    steps = {t: {"action": {"action_type": v[2]}} for t, v in verdicts.items()}
    path = write_run(tmp_path / "a.jsonl", dict.fromkeys(verdicts, [0]), facts, steps)
    review = report(path)[0]["review"]
    assert review["confusion"]["bug"] == {"flag_bug": 1, "approve": 0, "ignore": 1, "forfeit": 1}
    assert (review["missed_bugs"]["rate"], review["false_alarms"]["rate"]) == (2 / 3, 1 / 2)
    assert {
        weakness: (rates["missed_bugs"]["rate"], rates["false_alarms"]["rate"])
        for weakness, rates in review["by_weakness"].items()
    } == {"redos": (0.5, 1), "ssrf": (1, None)}


def test_runs_are_compared_task_by_task(report, cli, tmp_path):
    before = {str(n): [n / 10] for n in range(8)}
    after = {task: [score + 0.125] for task, (score,) in before.items()}
    first = write_run(tmp_path / "a.jsonl", {**before, "lost": [1], "edited": [1], "own": [1]})
    second = write_run(
        tmp_path / "b.jsonl", {**after, "lost": [None], "edited": [0]}, {"edited": {"digest": "e"}}
    )
    a, b = report(first, second)
    comparison = b["comparison"]
    assert b["interval"][0] < a["interval"][1] and a["interval"][0] < b["interval"][1]
    assert comparison["interval"] == pytest.approx([0.125, 0.125])
    assert [comparison[name] for name in ("tasks", "better", "same", "worse")] == [8, 8, 0, 0]
    assert "+0.125 to +0.125" in cli("report", first, second)[1]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(attributes)

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize(
    ("scores", "words"),
    [
        ([1, 1, 0.9] * 2, "{new} is better than {old}, by 0.467 on the 6 tasks"),
        ([0, 0, 0.1] * 2, "{old} is better than {new}, by 0.467 on the 6 tasks"),
        ([1, 1, 0] * 2, AHEAD.format(0.167, 6) + "but that may be chance"),
        ([1] * 3, AHEAD.format(0.5, 3) + "which are too few to say"),
        ([1, 1, 1, 1, 0.9], AHEAD.format(0.48, 5) + "which are too few to say"),
        ([1, 0.5] * 5, AHEAD.format(0.25, 10) + "but too few differ"),
        ([0.5] * 4, "{new} and {old} score the same on the 4 tasks"),
        ([0], "{old} is ahead of {new} by 0.500 on the 1 task that both scored, which are too few"),
    ],
)
def test_a_comparison_says_first_which_run_is_better_and_how_surely(cli, tmp_path, scores, words):
    old = write_run(tmp_path / "old.jsonl", {task: [0.5] for task in "abcdefghij"})
    new = write_run(tmp_path / "new.jsonl", {task: [s] for task, s in zip("abcdefghij", scores)})
    printed = cli("report", old, new, "--html", page := tmp_path / "report.html")[1]
    assert printed.startswith(words := words.format(old=old, new=new))
    assert words in page.read_text().partition("<section>")[0]


def test_html_and_script_stay_text(cli, tmp_path):
    markup = "</pre></title>\"'><script>alert(1)</script><img src=x onerror=alert(2)>{{ 7 * 7 }}"
    facts = {markup: {"env": "review", "label": "bug", "weakness": markup}}
    steps = {markup: {name: f"{name} {markup}\ud800" for name in ("prompt", "answer", "feedback")}}
    runs = [
        write_run(tmp_path / f"{n}.jsonl", {markup: [n]}, facts, steps, f"{markup}\x1b[2J")
        for n in (0, 1)
    ]
    status, printed, _ = cli("report", *runs, "--html", tmp_path / "report.html")
    page = Page(tmp_path / "report.html")
    assert status == 0 and "\x1b" not in printed
    assert all(f"{name} {markup}" in page.text for name in ("prompt", "answer", "feedback"))
    assert "svg" in page.tags and not page.tags & {"script", "img", "link", "iframe"}
    assert not [name for name, _ in page.attributes if name == "src" or name.startswith("on")]
    assert all(value[0] == "#" for name, value in page.attributes if name == "href")


def test_runs_with_nothing_scored_or_shared_still_show(cli, tmp_path):
    empty = write_run(tmp_path / "a.jsonl", {"a": [None]})
    status, printed, _ = cli("report", empty, STORED, empty, "--html", tmp_path / "report.html")
    assert status == 0 and "1 unscored" in printed and "No task has a score in both" in printed


def test_a_stored_run_of_format_1_opens_without_openenv(tmp_path):
    program = (
        "import atexit, sys; from code_review_env.cli import main; "
        "atexit.register(lambda: print('openenv' in sys.modules, file=sys.stderr)); main()"
    )
    command = [sys.executable, "-c", program, "report", STORED, "--json", "--html", "report.html"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    (run,) = json.loads(done.stdout)
    assert (run["episodes"], run["unscored"], run["mean"]) == (6, 1, pytest.approx(0.5))
    assert done.stderr.endswith("False\n")
    assert Page(tmp_path / "report.html").text.count("Step 1: prompt") == 5


@pytest.mark.parametrize("name", ["saved.jsonl", "saved.jsonl.gz"])
def test_a_run_as_an_editor_saves_it(report, tmp_path, name):
    data = b"\xef\xbb\xbf" + STORED.read_bytes().replace(b"\n", b"\r\n\r\n")
    (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith("gz") else data)
    assert report(tmp_path / name)[0] == {**report(STORED)[0], "run": str(tmp_path / name)}


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda lines: [], "holds no run"),
        (lambda lines: lines[1:], ":1: not a run"),
        (lambda lines: [lines[0].replace('"format": 1', '"format": 3')], "1 to 2, not 3"),
        (lambda lines: [lines[0], lines[1][:50], *lines[2:]], ":2: not valid JSON"),
        (lambda lines: [lines[0], '{"task_id": "x"}'], ":2: sample: Field required"),
        (lambda lines: [lines[0], lines[1].replace('id": "', 'id": "x')], "not one of the run's"),
    ],
)
def test_a_damaged_run_is_refused_with_its_line(cli, tmp_path, edit, message):
    (tmp_path / "a.jsonl").write_text("\n".join(edit(STORED.read_text().splitlines())))
    status, _, errors = cli("report", tmp_path / "a.jsonl")
    assert status == 1 and message in errors


def test_the_page_never_replaces_a_run(cli, tmp_path):
    run = write_run(tmp_path / "a.jsonl", {"a": [1]})
    before = run.read_bytes()
    assert cli("report", "--html", run, STORED)[0] == 1 and run.read_bytes() == before


def test_a_few_tasks_that_agree_get_no_interval(report, tmp_path):
    runs = [write_run(tmp_path / f"{s}.jsonl", dict.fromkeys("abc", [s])) for s in (0, 0.75)]
    run = report(*runs)[1]
    rows = [run, *run["groups"], run["comparison"], *run["comparison"]["groups"]]
    assert {(row["mean"], row["interval"]) for row in rows} == {(0.75, None)}


@pytest.mark.parametrize("is_older", [False, True])
def test_the_rules_show_their_tools_output_and_tasks_their_titles(cli, tmp_path, is_older):
    pack, task = one_task_pack(tmp_path / "one")
    first, second, page = (tmp_path / name for name in ("a.jsonl", "b.jsonl", "report.html"))
    assert cli("eval", pack, "--agent", "rules", "--out", first)[0] == 0
    header, episode = map(json.loads, first.read_text().splitlines())
    del header["tasks"][task.id]["title"]
    write_jsonl(second, [header, episode | {"score": 0.123}])
    if is_older:
        write_jsonl(first, [header, episode])
    assert cli("report", first, second, "--html", page)[0] == 0
    text = Page(page).text
    assert task.title in text.partition("The tasks that differ")[2].partition("0.123")[0]
    assert re.search(r"run_tests.*?\d+ passed", text, re.DOTALL)
