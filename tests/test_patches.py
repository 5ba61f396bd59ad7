"""Patches as people and models write them, and the diff of an agent's edits."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from code_review_env.repositories.edits import rough_hunks, tree_diff
from code_review_env.repositories.patches import DoesNotApply, changes_in
from code_review_env.repositories.snapshots import Tree

TEXT = "".join(f"line {n}\n" for n in range(1, 21))
PATCH = "--- a/pkg/a.py\n+++ b/pkg/a.py\n@@ -9,3 +9,3 @@\n line 9\n-line 10\n+ten\n line 11\n"
texts = st.lists(
    st.sampled_from(["a\n", "b\n", "c\n", "\n", "    d\n", "e\n", "-- f\n"]), max_size=25
)


def tree_of(**texts):
    return Tree({}, None).with_texts({f"pkg/{name}.py": text for name, text in texts.items()})


@given(texts, texts, st.sampled_from(["", "last"]), st.sampled_from(["", "end"]))
def test_the_diff_of_two_trees_turns_one_into_the_other(old, new, old_end, new_end):
    before = tree_of(a="".join(old) + old_end, gone="x\n")
    after = tree_of(a="".join(new) + new_end, new="".join(old), empty="")
    patch = tree_diff(before, after, False, rough_hunks)
    assert dict(before.with_files(changes_in(patch, before))) == dict(after)


@pytest.mark.parametrize(
    "patch",
    [
        PATCH,
        "\ufeff" + PATCH,
        PATCH.replace("\n", "\r\n"),
        PATCH.rstrip(),
        f"Here it is.\n\n{PATCH}\n-- \n2.43.0\n",
        PATCH.replace("-9,3 +9,3", "-2,3 +2,3"),
        PATCH.replace(" line 9", " line nine"),
        PATCH.replace("a/pkg", "pkg").replace("b/pkg", "pkg"),
        PATCH.replace("a/pkg", "old/pkg").replace("b/pkg/a.py", "new/pkg/a.py\t2024-01-01 12:00"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_patch_applies_however_it_was_saved(patch, newline):
    expected = TEXT.replace("line 10\n", "ten\n").replace("\n", newline).encode()
    assert changes_in(patch, tree_of(a=TEXT.replace("\n", newline))) == {"pkg/a.py": expected}


@pytest.mark.parametrize(
    ("patch", "why"),
    [
        ("I could not find it.", "not a unified diff"),
        (PATCH.replace("-line 10", "-line ten"), "doesn't match"),
        (PATCH.replace("+9,3", "+9,5"), "isn't as long"),
        (PATCH + "+one more\n", "isn't as long"),
        (PATCH.replace("a.py", "b.py"), "no file"),
        ("--- /dev/null\n+++ b/../a.py\n@@ -0,0 +1 @@\n+x\n", "no file can be"),
        ("--- /dev/null\n+++ b/pkg/a.py/b.py\n@@ -0,0 +1 @@\n+x\n", "no file can be"),
        ("--- /dev/null\n+++ b/pkg/a.py\n@@ -0,0 +1 @@\n+x\n", "there already"),
        (PATCH + " " * (1 << 20), "over"),
    ],
    ids=range(9),
)
def test_a_patch_that_does_not_apply_says_why(patch, why):
    with pytest.raises(DoesNotApply, match=why):
        changes_in(patch, tree_of(a=TEXT))


def test_a_file_can_be_renamed_as_it_is_changed():
    heading = "diff --git a/pkg/a.py b/pkg/b.py\nrename from pkg/a.py\nrename to pkg/b.py\n"
    changes = changes_in(heading + PATCH.replace("b/pkg/a", "b/pkg/b"), tree_of(a=TEXT))
    assert changes["pkg/a.py"] is None and b"ten" in changes["pkg/b.py"]
