"""What `report` says of pull requests, and how its page shows transcripts."""

import itertools
import json
import re

import pytest
from servers import scripted_model
from support import calling_agent, right_review, write_jsonl
from test_report import STEP, Page

from code_review_env.environments.blind.resampling import ratio_interval, share_interval
from code_review_env.environments.pr.annotated_diff import Note, annotated
from code_review_env.evaluation import transcripts
from code_review_env.graders.findings import ORIGINS
from code_review_env.tasks import open_pack

DIFF = (
    "diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n"
    "@@ -9,3 +9,3 @@\n nine\n--- cut\n+++ ten\n eleven\n"
)
# A finding's credit, and whether it is on the defect's lines.
PROVED, PROVED_AFAR, LOCATED = (1, True), (1, False), (0.5, True)
FALSE = (None, (0, False))
OBJECTS = "request_changes"


def episode(verdict, *findings, score=0.5, steps=1, **fields):
    """Each finding is the index of its defect, and one of the pairs above."""
    judged = [
        {"path": "a.py", "line": 10, "defect": n, "credit": credit, "located": near, "why": "w"}
        for n, (credit, near) in findings
    ]
    judgement = {"verdict": verdict, "findings": judged, "mend": ""}
    return {"score": score, "steps": [STEP] * steps, "judgement": judgement, **fields}


def write_run(path, tasks, text="t"):
    """Each task is its commit, its difficulty, its defects' origins, and its episodes."""
    facts, lines = {}, []
    for number, (commit, difficulty, origins, *episodes) in enumerate(tasks):
        label = "bug" if origins else "safe"
        about = {"env": "pr", "difficulty": difficulty, "program": commit, "label": label}
        facts[f"t{number}"] = {"digest": "d", **about}
        defects = [{"path": "a.py", "lines": [9], "origin": origin} for origin in origins]
        for sample, played in enumerate(episodes):
            seen = {"repo": commit.split("@")[0], "title": text, "description": text, "diff": DIFF}
            seen["judgement"] = {**played["judgement"], "defects": defects}
            seen |= played.get("seen", {})
            key = {"task_id": f"t{number}", "sample": sample}
            lines.append({**key, **played, "last_observation": seen})
    settings = {"pack": "p", "pack_digest": "d", "agent": "model", "model": "m", "samples": 3}
    header = {"kind": "run", "format": 2, "settings": settings, "floors": [], "tasks": facts}
    return write_jsonl(path, [header, *lines])


@pytest.fixture
def report(cli, tmp_path):
    """Gives the figures of `pr`, the table, and the page."""

    def report(run):
        run = write_run(tmp_path / "run.jsonl", run) if isinstance(run, list) else run
        status, printed, errors = cli("report", run, "--html", tmp_path / "report.html")
        assert status == 0, errors
        (summary,) = json.loads(cli("report", run, "--json")[1], parse_constant=pytest.fail)
        return summary["pr"], printed, Page(tmp_path / "report.html")

    return report


def fractions(group):
    names = ("precision", "recall", "f1", "false_alarms", "located", "proved")
    return [group[name] and (group[name]["count"], group[name]["of"]) for name in names]


def row(printed, name):
    return re.split(r"  +", re.search(rf"^{name}  .*", printed, re.MULTILINE)[0])[1:]


def test_loose_proofs_are_counted_where_the_run_marks_them(report):
    played = episode(OBJECTS, (0, PROVED), (1, PROVED), (2, LOCATED))
    run = [("x@1", "easy", ["injected"] * 3, played)]
    assert report(run)[0]["loose"] is None
    for finding, loose in zip(played["judgement"]["findings"], (True, False, False)):
        finding["loose"] = loose
    figures, printed, page = report(run)
    assert (figures["loose"]["count"], figures["loose"]["of"]) == (1, 2)
    assert all("accept a wrong value too: 50%" in text for text in (printed, page.text))


def test_figures_worked_out_on_paper(report):
    three = ["regression", "injected", "injected"]
    figures, printed, _ = report(
        [
            ("x@1", "easy", [], episode(OBJECTS, FALSE, FALSE)),
            ("x@1", "easy", ["injected"], episode(OBJECTS, (0, PROVED), FALSE, steps=4)),
            ("x@1", "easy", ["omitted"], episode("approve")),
            ("y@2", "hard", [], episode(None)),
            ("y@2", "hard", three, episode(OBJECTS, (2, LOCATED), (0, PROVED_AFAR), steps=6)),
            ("y@2", "hard", ["regression"], episode(None, steps=30)),
            ("y@3", "hard", [], episode("approve", steps=6)),
            ("z@4", "medium", ["omitted"], episode(OBJECTS, (0, PROVED), score=None)),
        ]
    )
    assert fractions(figures) == [(3, 6), (3, 6), (6, 12), (1, 3), (2, 6), (2, 6)]
    assert [figures[n]["rate"] for n in ("blocked", "no_review")] == [2 / 4, 2 / 7]
    sizes = ("tasks", "commits", "defects", "steps", "prompt_tokens")
    assert [figures[name] for name in sizes] == [7, 3, 6, 7, 7]
    assert {name: fractions(group) for name, group in figures["by_origin"].items()} == {
        "regression": [None, (1, 2), None, None, (0, 2), (1, 2)],
        "introduced": [None] * 6,
        "found": [None] * 6,
        "injected": [None, (2, 3), None, None, (2, 3), (1, 3)],
        "omitted": [None, (0, 1), None, None, (0, 1), (0, 1)],
    }
    assert fractions(figures["by_kind"]["planted"]) == [None, (2, 4), None, None, (2, 4), (1, 4)]
    easy = [(1, 4), (1, 2), (2, 6), (1, 1), (1, 2), (1, 2)]
    hard = [(2, 2), (2, 4), (4, 6), (0, 2), (1, 4), (1, 4)]
    assert {n: fractions(g) for n, g in figures["by_repository"].items()} == {"x": easy, "y": hard}
    assert [*map(fractions, figures["by_difficulty"].values())] == [easy, hard]
    # Two commits have findings, and each is drawn twice in a quarter of the resamples.
    assert figures["precision"]["interval"] == [0.25, 1]
    assert row(printed, "all")[:4] == ["7", "6", "50% (25-100)", "50% (50-50)"]
    assert row(printed, "real defects") == [
        "2",
        "2",
        "-",
        "50%",
        "-",
        "-",
        "0%",
        "50%",
        "18.0",
        "36",
    ]


def test_a_task_counts_once_however_many_samples_were_scored(report):
    found, missed = episode(OBJECTS, (0, PROVED), steps=4), episode("approve")
    figures, _, _ = report(
        [
            ("x@1", "easy", ["injected"], found, missed, missed),
            ("x@2", "easy", ["injected"], found, {**missed, "score": None}),
        ]
    )
    assert fractions(figures)[1] == (pytest.approx(4 / 3), 2)
    assert (figures["defects"], figures["steps"], figures["precision"]["rate"]) == (2, 3, 1)


def test_what_has_no_denominator_has_no_figure(report):
    figures, printed, page = report([("x@1", "easy", [], episode("approve"))])
    assert fractions(figures) == [None, None, None, (0, 1), None, None]
    assert row(printed, "real defects") == ["0", "0", *"-" * 8]
    assert not re.search(r"\b(nan|None)\b", printed + page.text)


def test_f1s_interval_is_that_of_every_possible_resample_of_commits(report):
    # Of each commit: true findings, false findings and defects.
    commits = [(1, 0, 1), (0, 4, 2), (3, 1, 3), (1, 2, 3), (0, 0, 1), (2, 0, 2)]

    def f1(drawn):
        true, false, defects = map(sum, zip(*drawn))
        return true and 2 / ((true + false) / true + defects / true)

    every = sorted(map(f1, itertools.product(commits, repeat=6)))
    tasks = []
    for n, (true, false, defects) in enumerate(commits):
        review = episode(OBJECTS, *((d, LOCATED) for d in range(true)))
        tasks.append((f"x@{n}", "easy", ["injected"] * defects, review))
        tasks.append((f"x@{n}", "easy", [], episode(OBJECTS, *[FALSE] * false)))
    exact = [every[len(every) // 40], every[-len(every) // 40]]
    for siblings in (tasks, tasks * 5):
        figure = report(siblings)[0]["f1"]
        assert figure["rate"] == pytest.approx(f1(commits))
        assert figure["interval"] == pytest.approx(exact, abs=0.015)


def test_commits_with_no_total_are_not_drawn():
    assert ratio_interval([("a", 1, 2), ("b", 0, 0)]) is None
    assert ratio_interval([("a", 1, 2), ("b", 1, 4), ("c", 0, 0)]) == (0.25, 0.5)


def test_none_or_all_of_a_few_commits_is_no_certainty():
    # Tables of the exact binomial interval give 0 to 0.3085 for 0 of 10.
    for count, exact in ((0, (0, 0.3085)), (2, (0.6915, 1))):
        siblings = [(str(commit), count, 2) for commit in range(10)] * 3
        assert share_interval(siblings) == pytest.approx(exact, abs=1e-4)


def test_notes_stand_on_their_lines_in_head():
    gone = "diff --git a/x b/y b/x b/y\ndeleted file mode 100644\n@@ -1,1 +0,0 @@\n-a\x0cb\n"
    notes = [Note("a.py", [9, 10], 0), Note("a.py", [12], 1), Note("b.py", [10], 2)]
    changed, deleted, other = annotated(DIFF + gone, notes)
    assert [(r.text, r.number, r.is_marked, r.notes) for r in changed.rows[1:]] == [
        (" nine", 9, True, []),
        ("--- cut", None, False, []),
        ("+++ ten", 10, True, notes[:1]),
        (" eleven", 11, False, []),
    ]
    assert (changed.elsewhere, other.path, other.elsewhere) == (notes[1:2], "b.py", notes[2:])
    assert (deleted.path, deleted.rows[-1].text) == ("x b/y", "-a\x0cb")


def test_model_and_repository_text_stays_text(report, tmp_path):
    def markup(name):
        return f"{name}</pre>\"'><script>alert(1)</script><img src=x onerror=alert(2)>{{{{ 7 }}}}"

    names = "title diff path why comment reproducer mend said thought code bad answer output"
    m = {name: markup(name) for name in names.split()}
    calls = [
        {"id": "1", "name": "<img src=x>", "arguments": json.dumps({"code": m["code"]})},
        {"id": "2", "name": "search", "arguments": m["bad"]},
    ]
    transcript = [
        {"role": "assistant", "content": m["said"], "reasoning": m["thought"], "calls": calls},
        {"role": "tool", "content": m["answer"], "call_id": "1", "slip": "unknown_tool"},
    ]
    played = episode(OBJECTS, FALSE, transcript=transcript, output=m["output"])
    written = [{"comment": m["comment"], "reproducer": m["reproducer"]}]
    played["steps"] = [{**STEP, "action": {"arguments": {"findings": written}}}]
    played["judgement"]["findings"][0] |= {"path": m["path"], "why": m["why"]}
    played["judgement"]["mend"] = f"{DIFF}+{m['mend']}\n"
    played["seen"] = {"diff": f"{DIFF}+{m['diff']}\n"}
    tasks = [(markup("\x1b[2J"), "easy", ["injected"], played)]
    _, printed, page = report(write_run(tmp_path / "a.jsonl", tasks, m["title"]))
    assert [name for name, text in m.items() if text not in page.text] == []
    assert "\x1b" not in printed and not page.tags & {"script", "img", "link", "iframe"}
    assert not [name for name, _ in page.attributes if name == "src" or name.startswith("on")]


def test_only_a_page_that_would_be_too_large_is_clipped(report, monkeypatch):
    long = "first" + "x" * 9990 + "last!"
    transcript = [{"role": "assistant", "content": text} for text in (long, long, "y" * 1000)]
    tasks = [("x@1", "easy", [], episode("approve", transcript=transcript))]
    assert report(tasks)[2].text.count(long) == 2
    monkeypatch.setattr(transcripts, "PAGE_CHARS", 5000)
    text = report(tasks)[2].text
    kept = f"{long[:1000]}\n[8,000 more characters are in the run file]\n{long[-1000:]}"
    assert text.count(kept) == 2 and "y" * 1000 in text


def test_a_damaged_judgement_is_a_clear_error(cli, tmp_path):
    run = write_run(tmp_path / "a.jsonl", [("x@1", "easy", ["cosmic"], episode(None))])
    status, _, errors = cli("report", run)
    assert status == 1 and "'t0' is damaged" in errors and "origin" in errors


@pytest.fixture(scope="module")
def two_defects(tmp_path_factory):
    pack, folder = open_pack("projects"), tmp_path_factory.mktemp("reviews")
    task = next(
        task
        for task in (entry.task() for entry in pack.select("pr"))
        if [defect.origin for defect in task.defects] == ["injected", "omitted"]
    )
    (folder / "snapshots").symlink_to(task.archive.path.parent)
    (folder / "tasks.jsonl").write_bytes(pack[task.id].json)
    return folder, task


def test_a_real_review_and_the_same_in_format_1(cli, report, two_defects, tmp_path):
    (pack, task), out = two_defects, tmp_path / "real.jsonl"
    proved, located = right_review(task)["arguments"]["findings"]
    findings = [{"path": "it's.py", "line": 1, "comment": "A guess."}, proved]
    findings.append({**located, "reproducer": "", "comment": "Left out."})
    with scripted_model(lambda _: json.dumps({"verdict": OBJECTS, "findings": findings})) as model:
        cli("eval", pack, "--out", out, "--model", "m", "--base-url", model.url, "--diff-only")
    header, played = map(json.loads, out.read_text().splitlines())
    kept = {name: played[name] for name in ("task_id", "sample", "score", "steps")}
    last = kept["steps"][-1]
    for origin, as_released in (("injected", "a small change"), ("omitted", "a part of it")):
        last["feedback"] = last["feedback"].replace(ORIGINS[origin], as_released)
    old = write_jsonl(tmp_path / "old.jsonl", [{**header, "format": 1}, kept])
    # Format 1 doesn't say whether a proved finding was on the defect's lines.
    for run, on_the_lines in ((out, (2, 2)), (old, None)):
        figures, printed, page = report(run)
        expected = [(2, 3), (2, 2), (4, 5), None, on_the_lines, (1, 2)]
        assert fractions(figures) == fractions(figures["by_repository"][task.repo]) == expected
        assert fractions(figures["by_origin"]["omitted"])[4:] == [(1, 1), (0, 1)]
        assert "a model without tools" in printed and f"{task.repo}: {task.title}" in page.text
        assert re.search(r"Finding 1 unpaid line 1, credit 0\s+A guess\.\s*No defect", page.text)
        assert re.search(r"Finding 3 located .*\s+Left out\.\s*It locates defect 2", page.text)
        source = task.tree("head").text(proved["path"]).split("\n")[proved["line"] - 1]
        assert re.search(rf"{re.escape(source)}\s+(Defect 1 .*\s+)?Finding 2 proved", page.text)


def test_findings_sent_with_an_approval_are_ignored(cli, report, two_defects, tmp_path):
    (pack, task), out = two_defects, tmp_path / "real.jsonl"
    approval = {**right_review(task)["arguments"], "verdict": "approve"}
    turns = iter([[("shell", {})], [("submit", approval)]])
    with scripted_model(lambda _: next(turns)) as model:
        cli("eval", pack, "--out", out, "--model", "m", "--base-url", model.url)
    figures, printed, page = report(out)
    assert fractions(figures) == [None, (0, 2), (0, 2), None, (0, 2), (0, 2)]
    assert (figures["prompt_tokens"], figures["completion_tokens"]) == (200, 20)
    assert "a model with tools. Endings: 1 finished. Slips: 1 unknown tool." in printed
    assert all(s in page.text for s in ("ignored: 2", "Defect 2 missed", "unknown tool shell"))


def test_a_command_shows_its_calls_and_output_in_any_environment(cli, report, own_pack, tmp_path):
    command = calling_agent(("submit_code", {"code": "x = 1\ny = 2\n"})) + "; expr 6000 + 42"
    cli("eval", own_pack, "--out", tmp_path / "real.jsonl", "--command", command)
    figures, printed, page = report(tmp_path / "real.jsonl")
    assert figures is None and "Tokens" not in printed
    assert all("a command" in text and "1 no answer" in text for text in (printed, page.text))
    assert "code:\nx = 1\ny = 2" in page.text and "6042" in page.text
    assert "Last feedback" in page.text
