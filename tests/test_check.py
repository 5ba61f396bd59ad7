"""`check` fails a task that would pay for nothing."""

import json

import pytest
from support import CLAMP, classic, fix_task, write_jsonl

from code_review_env.authoring.check import check_task
from code_review_env.errors import NotFound
from code_review_env.graders import grade_stage
from code_review_env.tasks import Library, ReviewTask, open_pack

DECODE = "def decode(text, strict=False):\n    return text.replace('&amp;', '&')\n"
TRIM = "def trim(text):\n    return text.strip()\n"


def faults(solution, broken, *cases):
    cases = ({"run": run, "expect": expect, "hidden": True} for run, expect in cases)
    return check_task(fix_task(*cases, solution=solution, broken_code=broken)).faults


@pytest.mark.parametrize(
    ("solution", "cases", "returns"),
    [
        (DECODE, [("decode('a')", "'a'"), ("decode('b')", "'b'")], "text"),
        ("def f(a, b):\n    return max(a, b)\n", [("f(1, 2)", "2"), ("f(0, 5)", "5")], "b"),
        ("def f(*a):\n    return min(a)\n", [("f(1, 2)", "1"), ("f(0, 5)", "0")], "a[0]"),
        ("def f(a):\n    return a % 5\n", [("f(7)", "2"), ("f(12)", "2")], "2"),
        (
            "def f(a):\n    return a % 5\n",
            [("[f(7), f(12)]", "[2, 2]"), ("[f(2), f(17)]", "[2, 2]")],
            "2",
        ),
        ("def f(a):\n    a.sort()\n", [("a = [1, 2]; f(a); a", "[1, 2]")], "None"),
        ("class C:\n    def f(self, a):\n        return a > 0\n", [("C().f(1)", "True")], "True"),
    ],
)
def test_cases_that_a_stub_passes_are_a_fault(solution, cases, returns):
    (fault,) = faults(solution, "def (", *cases)
    assert f"does nothing but return {returns}." in fault


def test_a_helper_with_the_bug_must_be_needed_and_one_without_need_not():
    slug = "def slug(text):\n    return trim(decode(text)).lower()\n"
    solution, cases = DECODE + TRIM + slug, [("slug(' A')", "'a'"), ("slug('B ')", "'b'")]
    assert "`decode`" in faults(solution, solution.replace("replace", "swap"), *cases)[0]
    assert faults(solution, solution.replace("strip", "lstrip"), *cases) == []


def test_a_lone_hidden_case_is_only_warned_of():
    case = {"run": "clamp(9, 0, 7)", "expect": "42", "hidden": True}
    solution = "def clamp(x, low, high):\n    return min(x, high) * 6\n"
    result = check_task(fix_task(case, solution=solution))
    assert not result.faults and "return 42." in result.warnings[0]


def test_a_function_that_is_meant_to_return_a_constant_is_no_fault():
    assert faults("def f():\n    return 2\n", "def f():\n    return 1\n", ("f()", "2")) == []


@pytest.mark.parametrize("shown_in", ["messy_code", "solution"])
@pytest.mark.parametrize("among", ["", "import os\n\n\n{}\n\ndef deep(a):\n    return os.sep\n"])
def test_a_stage_that_shows_a_later_answer_fails_but_still_opens(cli, tmp_path, shown_in, among):
    task = classic("curriculum_review").model_dump(mode="json")
    answer = task["stages"][2]["solution"]
    # With unused imports, so that only a cut-down copy clears.
    extra = "import re\nimport sys\n" + among.format(answer) if among else answer
    task["stages"][1][shown_in] = extra
    pack = write_jsonl(tmp_path / "leaky.jsonl", [task])
    assert grade_stage(open_pack(pack)[task["id"]].task().stages[2], extra).cleared != bool(among)
    status, out, _ = cli("check", pack)
    assert status == 1 and "the hard stage is cleared by a copy" in out
    status, out, _ = cli("audit", pack, "--json")
    row = next(r for r in json.loads(out)["policies"] if r["policy"] == "earlier stage copied")
    assert status == 1 and row["scores"]["hard"] == 1 and row["scores"]["medium"] == 0


def test_the_classic_curriculum_leaks_nothing():
    assert check_task(classic("curriculum_review")).faults == []


def checked(label, files, cases=({"run": "double(2)", "expect": "4"},)):
    task = {"id": "d", "env": "review", "difficulty": "easy", "description": "", "cases": cases}
    task |= {"label": label, "severity": "medium", "weakness": "wrong-value", "explanation": "So."}
    task["files"] = [{"path": path, "after": after} for path, after in files.items()]
    result = check_task(ReviewTask.model_validate(task))
    result.faults = [fault for fault in result.faults if "comment" not in fault]
    return result


DOUBLE = "def double(x):\n    return 2 * x\n"


@pytest.mark.parametrize("cases", [(), [{"run": "double(2)", "expect": "4"}]])
def test_every_file_of_a_safe_diff_must_compile(cases):
    assert "'b.py' doesn't" in checked("safe", {"a.py": DOUBLE, "b.py": "def ("}, cases).faults[0]
    assert checked("safe", {"notes.md": "def (", "a.py": DOUBLE}, cases).faults == []


def test_every_file_of_a_diff_is_run():
    assert checked("safe", {"a.py": DOUBLE, "b.py": "1 / 0"}).faults
    assert not checked("safe", {"a.py": "x = 1", "b.py": DOUBLE}).faults
    result = checked("safe", {"a.py": DOUBLE, "b.py": "import django"})
    assert not result.faults and "b.py" in result.warnings[0]


@pytest.mark.parametrize("line", ["from .rate import N", "from shop.rate import N"])
@pytest.mark.parametrize(("factor", "label", "other"), [(2, "safe", "bug"), (3, "bug", "safe")])
def test_the_files_of_a_diff_import_one_another(line, factor, label, other):
    files = {
        "src/shop/a.py": f"{line}\ndef double(x):\n    return N * x\n",
        "src/shop/rate.py": f"N = {factor}",
    }
    assert checked(label, files).faults == [] and checked(other, files).faults


def test_check_prints_no_terminal_escape(cli, tmp_path):
    solution = "def clamp(*a):\n    raise ValueError('\\x1b]0;title\\x07\\x9b2J\\r')\n"
    status, out, _ = cli(
        "check", write_jsonl(tmp_path / "p.jsonl", [{**CLAMP, "solution": solution}])
    )
    assert status == 1 and "title" in out and out.replace("\n", "").isprintable()


@pytest.mark.parametrize("slip", [str.upper, lambda i: i[:-1], lambda i: f"{i[:8]}z{i[9:]}"])
def test_an_unknown_id_gets_suggestions_from_the_whole_pack(slip):
    synth = open_pack("synth")
    for entry in list(synth)[::-2500]:
        with pytest.raises(NotFound, match=f"such as {entry.id}"):
            synth[slip(entry.id)]


def test_an_unknown_id_names_the_pack_that_has_it(own_pack):
    library = Library([open_pack(own_pack)])
    for task_id, name in (("clamp", "own"), (next(iter(library["synth"])).id, "synth")):
        with pytest.raises(NotFound, match=f"It is in pack {name}"):
            library.entry(library["classic"], task_id)
    assert library.entry(library["own"], "clamp").id == "clamp"
