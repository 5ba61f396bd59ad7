"""Properties of diffs, edits and archives."""

import os
import random
import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from code_review_env.errors import UserError
from code_review_env.repositories.diffs import parse_diff
from code_review_env.repositories.edits import (
    LineEdit,
    added_lines,
    changed_lines,
    edited,
    hunks,
    split_lines,
    tree_diff,
)
from code_review_env.repositories.renames import renames
from code_review_env.repositories.snapshots import (
    Archive,
    DamagedArchive,
    Tree,
    object_id,
    write_archive,
)

# Among them are lines that look like a diff's own, and characters at which `splitlines` would cut.
LINES = ["a", "b", "", "def f():", "é\r", "x\fy\u2028", "++ b/x", "-- a/x", "@@ -1 +9 @@", "\\ No"]
texts = st.builds(
    lambda lines, end: "\n".join(lines) + end,
    st.lists(st.sampled_from(LINES), max_size=25),
    st.sampled_from(["", "\n"]),
)
paths = st.sampled_from(["a.py", "b/c.py", "two words.txt", "é.py"])
files = st.dictionaries(paths, texts.map(str.encode), max_size=3)


def tree_of(contents):
    objects = {object_id(data): data for data in contents.values()}
    return Tree({path: object_id(data) for path, data in contents.items()}, objects.__getitem__)


@st.composite
def versions(draw):
    """A text, and the same with a few lines put in or cut, so that a diff has several hunks."""
    old = "".join(f"{n}\n" for n in range(draw(st.integers(0, 30)))) + draw(texts)
    lines = split_lines(old)
    for at, cut in draw(st.lists(st.tuples(st.integers(0, 50), st.integers(0, 2)), max_size=4)):
        lines[at : at + cut] = [
            f"{line}\n" for line in draw(st.lists(st.sampled_from(LINES), max_size=2))
        ]
    return old, "".join(lines)


@settings(max_examples=40)
@given(files, files, versions(), st.sampled_from(["v.py", "b/re named.py"]))
def test_git_applies_a_diff(old, new, pair, name):
    old, new = old | {"v.py": pair[0].encode()}, new | {name: pair[1].encode()}
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for path, data in old.items():
            (folder / path).parent.mkdir(exist_ok=True)
            (folder / path).write_bytes(data)
        if diff := tree_diff(tree_of(old), tree_of(new)):
            env = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
            command = ["git", "apply", "--whitespace=nowarn"]
            subprocess.run(command, input=diff.encode(), cwd=folder, env=env, check=True)
        found = (path for path in folder.rglob("*") if path.is_file())
        assert {str(path.relative_to(folder)): path.read_bytes() for path in found} == new


@given(versions() | st.tuples(texts, texts), st.randoms())
def test_hunks_made_as_edits_in_any_order_give_the_new_text(pair, rng):
    old, new = map(split_lines, pair)
    found = hunks(old, new)
    edits = [LineEdit("a", o.start, o.stop, "".join(new[n.start : n.stop])) for o, n in found]
    assert [edit.start_after(edits) for edit in edits] == [hunk.new.start for hunk in found]
    rng.shuffle(edits)
    expected = {"a": pair[1]} if old != new else {}
    assert edited(tree_of({"a": pair[0].encode()}), edits) == expected


@given(paths, versions() | st.tuples(texts, texts))
def test_changed_lines_are_those_added_and_those_where_others_were_cut(path, pair):
    old, new = map(split_lines, pair)
    diff = tree_diff(*(tree_of({path: text.encode()}) for text in pair))
    spans = [hunk.new for hunk in hunks(old, new)]
    added = [(path, n + 1, new[n].removesuffix("\n")) for span in spans for n in span]
    assert added_lines(diff) == added
    changed = sorted({n + 1 for span in spans for n in span or [span.start]})
    assert changed_lines(diff) == ({path: changed} if spans else {})


@settings(max_examples=25)
@given(paths, versions())
def test_a_renamed_file_shows_only_its_changed_lines(path, pair):
    old, new = (("kept\n" * 200 + text).encode() for text in pair)
    in_place = tree_diff(tree_of({path: old}), tree_of({path: new}))
    diff = tree_diff(tree_of({"was b/it": old}), tree_of({path: new}))
    assert diff.partition("\n@@")[2] == in_place.partition("\n@@")[2]
    assert changed_lines(diff) == changed_lines(in_place)
    assert [(file.renamed_from, file.path) for file in parse_diff(diff)] == [("was b/it", path)]


def test_only_files_that_are_alike_count_as_renamed():
    old = {"a/__init__.py": b"", "a/x.py": b"1\n2\n3\n", "a/y.py": b"7\n8\n9\n", "empty": b""}
    new = {"b/__init__.py": b"", "b/z.py": b"1\n2\n4\n", "b/y.py": b"7\n5\n6\n", "void": b""}
    assert renames(tree_of(old), tree_of(new)) == {
        "b/__init__.py": "a/__init__.py",
        "b/z.py": "a/x.py",
    }


@given(st.lists(st.sampled_from([*LINES, "+++ b/x", "diff --git a/x b/x", "+a", "-b", "\r"])))
def test_any_text_is_parsed(lines):
    for file in parse_diff("\n".join(lines)):
        assert all(line.mark + line.text in lines or line.mark == " " for line in file.lines)


def test_a_binary_file_is_named_and_not_shown():
    diff = tree_diff(tree_of({"a": b"\0old"}), tree_of({"a": b"\0new"}))
    assert diff == "diff --git a/a b/a\nBinary files a/a and b/a differ\n"


@settings(max_examples=40)
@given(st.lists(files | st.dictionaries(paths, st.binary()), max_size=4), st.lists(st.binary()))
def test_an_archive_gives_back_what_it_was_given_and_its_bytes_never_vary(contents, others):
    with tempfile.TemporaryDirectory() as folder:
        one, two = Path(folder, "one.zip"), Path(folder, "two.zip")
        for path in (one, two):
            write_archive(path, map(tree_of, contents), others)
        archive = Archive(one)
        assert [dict(archive.tree(tree_of(tree).id)) for tree in contents] == contents
        assert [archive.read(object_id(data)) for data in others] == others
        assert one.read_bytes() == two.read_bytes()


def test_a_damaged_archive_says_so_and_never_gives_wrong_content(tmp_path):
    path, rng = tmp_path / "a.zip", random.Random(0)
    contents = [{"a.py": b"x = 1\n" * 9}, {"a.py": b"x = 1\n" * 9 + b"y = 2\n"}]
    write_archive(path, map(tree_of, contents), [])
    whole = path.read_bytes()
    for at in range(0, len(whole), 3):
        path.write_bytes(whole[:at] + rng.randbytes(1) + whole[at + 1 :])
        try:
            archive = Archive(path)
            assert [dict(archive.tree(tree_of(tree).id)) for tree in contents] == contents
        except (UserError, DamagedArchive) as error:
            assert "is damaged" in str(error)


def test_a_failed_write_keeps_the_old_archive(tmp_path):
    write_archive(path := tmp_path / "a.zip", [], [b"kept"])
    with pytest.raises(KeyError):
        write_archive(path, [Tree({"a.py": object_id(b"lost")}, {}.__getitem__)], [])
    assert Archive(path).read(object_id(b"kept")) == b"kept"
