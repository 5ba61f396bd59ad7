import gzip
import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from support import CLAMP, ROOT, fix_task, write_jsonl

from code_review_env.errors import UserError
from code_review_env.repositories.diffs import FileChange, make_diff, read_diff
from code_review_env.tasks import Library, PackError, open_pack, write_pack

LINE = json.dumps(CLAMP)
SHOUTED = {**CLAMP, "env": "Fix", "difficulty": " EASY", "split": "Test"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("own.jsonl", f"\ufeff\r\n{LINE}\r\n\r\n".encode()),
        ("own.JSONL", json.dumps(SHOUTED).encode()),
        ("own.jsonl.gz", gzip.compress(LINE.encode())),
        ("own.yaml", b"\xef\xbb\xbf" + yaml.safe_dump([CLAMP]).replace("\n", "\r\n").encode()),
        ("own.yml", f"---\n{yaml.safe_dump(CLAMP)}---\n".encode()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_pack_as_users_save_it(tmp_path, own_pack, name, content):
    (tmp_path / name).write_bytes(content)
    pack = open_pack(tmp_path / name)
    assert (pack.name, pack.digest) == ("own", open_pack(own_pack).digest)


def test_a_folder_is_one_pack(tmp_path):
    folder = tmp_path / "team.v2"
    (folder / "more").mkdir(parents=True)
    write_jsonl(folder / "a.jsonl", [CLAMP])
    write_jsonl(folder / "more/b.jsonl", [{**CLAMP, "id": 7}])
    (folder / "README.md").write_text("notes")
    (folder / "._a.jsonl").write_bytes(b"\xff")
    pack = open_pack(folder)
    assert (pack.name, [entry.id for entry in pack]) == ("team.v2", ["7", "clamp"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"cases": []}, "cases: needs at least one case"),
        ({"cases": [{"run": "f(", "expect": "1"}]}, r"cases\[0\].run: not valid Python"),
        ({"cases": [{"run": "x = 1", "expect": "1"}]}, "must end in an expression"),
        ({"cases": [{"run": "f()", "expect": "abc"}]}, r"cases\[0\].expect: not a Python literal"),
        ({"cases": [{"run": "f()", "expect": [1]}]}, "as a string"),
        ({"cases": [{"run": "f()"}]}, "exactly one of expect, raises and accept"),
        ({"cases": [{"run": "f()", "expect": "1", "hiden": True}]}, "hiden: unknown field"),
        ({"env": "lint"}, "env: Unknown env 'lint'. Valid: review, fix, refactor, pr"),
        ({"difficulty": "brutal"}, "difficulty: Input should be 'easy'"),
        ({"time_limit": 4}, "time_limit: .*3"),
        ({"format": 2}, "format: this release reads format 1, not 2"),
        ({"id": "clamp"}, "id: 'clamp' is already used at .*bad.jsonl:1"),
    ],
)
def test_a_fault_is_reported_with_its_file_line_and_field(tmp_path, change, message):
    path = tmp_path / "bad.jsonl"
    path.write_text(f"{LINE}\n\n{json.dumps({**CLAMP, 'id': 'second', **change})}\n")
    with pytest.raises(PackError, match=f"bad.jsonl:3: .*{message}"):
        open_pack(path)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", f"{LINE}\n{{oops".encode(), "a.jsonl:2: not valid JSON"),
        ("a.jsonl", b"[1]", "a.jsonl:1: a task is an object"),
        ("a.jsonl", b"\n", "holds no tasks"),
        ("a.jsonl", LINE.encode("utf-16"), "not UTF-8"),
        ("a.yaml", b"- id: a\n  env: [", r"a.yaml:\d: not valid YAML"),
        (
            "a.yaml",
            b"- env: fix\n  difficulty: easy\n  cases:\n  - run: f()\n    expect: abc\n",
            r"a.yaml:5: cases\[0\].expect",
        ),
        ("a.csv", b"id", "a pack is a .jsonl or .yaml file"),
    ],
)
def test_unreadable_files(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(PackError, match=message):
        open_pack(tmp_path / name)


@pytest.mark.parametrize("name", ["copy.jsonl", "copy.yaml", "copy"])
def test_a_written_pack_reads_back_the_same(tmp_path, name):
    write_pack(tmp_path / name, (entry.task() for entry in open_pack("classic")))
    assert open_pack(tmp_path / name).digest == open_pack("classic").digest


def test_a_failed_write_keeps_the_old_pack(tmp_path):
    def tasks():
        yield fix_task(id="new")
        raise UserError("no more")

    path = write_jsonl(tmp_path / "own.jsonl", [CLAMP])
    with pytest.raises(UserError):
        write_pack(path, tasks())
    assert list(tmp_path.iterdir()) == [path] and json.loads(path.read_text()) == CLAMP


def test_two_packs_cannot_share_a_name(tmp_path):
    with pytest.raises(PackError, match="Two packs are named classic"):
        Library([open_pack(write_jsonl(tmp_path / "classic.jsonl", [CLAMP]))])


def test_a_stored_format_1_pack_opens_whole(cli):
    """The file is frozen. It stands for what users have stored."""
    path = ROOT / "tests/data/pack-format-1.jsonl"
    stored = [json.loads(line) for line in path.read_text().splitlines()]
    assert [json.loads(open_pack(path)[task["id"]].json) for task in stored] == stored
    assert cli("check", path)[0] == 0


lines = st.lists(st.sampled_from(["a", "", "  b", "+++ c", "-- d", "@@ -1 +1 @@", "\\", "\f"]))


@given(lines, lines)
def test_a_diff_gives_back_both_sides(before, after):
    change = FileChange(
        "a.py", *("".join(f"{x}\n" for x in ["top", *side]) for side in (before, after))
    )
    if before != after:
        assert read_diff(make_diff(change)) == [change]


HUNK = "@@ -1 +1 @@\n-a\n+b\n"


@pytest.mark.parametrize(
    ("diff", "before", "after"),
    [
        (f"+++ b/x.py\n{HUNK}", "a\n", "b\n"),
        (f"--- a/x.py\n+++ b/x.py\n{HUNK}...\n{HUNK}", "a\na\n", "b\nb\n"),
        (f"diff --git a/x.py b/x.py\n--- x.py\n+++ x.py\n{HUNK}", "a\n", "b\n"),
        ("new file mode 100644\n--- /dev/null\n+++ b/x.py\n@@ -0,0 +1 @@\n+b\n", "", "b\n"),
        ("--- a/x.py\n+++ b/x.py\n@@ -1,2 +1,2 @@\n\n-a\n+b\n", "\na\n", "\nb\n"),
    ],
)
def test_a_diff_that_was_trimmed_by_hand_is_read(diff, before, after):
    assert read_diff(diff) == [FileChange("x.py", before, after)]
