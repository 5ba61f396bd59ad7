"""What a run's result says, and that no fault of the machine passes for the code's."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from runners import RUNNERS, require_runner
from shop import TOTAL, write_shop

from code_review_env.environments.pr.prompt import diff_only_prompt, pull_request_prompt
from code_review_env.environments.repository_tools import exploring
from code_review_env.environments.repository_tools.tools import RunPython, RunTests, Search
from code_review_env.graders.findings import Claim, grade_pull_request
from code_review_env.repositories import dependencies
from code_review_env.repositories.openings import first_imports
from code_review_env.repositories.setups import Setup
from code_review_env.repositories.snapshots import Tree
from code_review_env.repositories.workspace import Workspace
from code_review_env.sandbox import SandboxError
from code_review_env.sandbox.runners import REPOSITORY_SANDBOX
from code_review_env.tasks import open_pack

PASSED, FAILED, NONE_RAN = "[It passed.]", "[It failed.]", "[No test ran.]"
NEITHER = "[It neither passed nor failed: a test was skipped, or expected to fail.]"
IMPORTS = "import os, pytest, unittest\n"
GOOD = "def test_good(): pass\n"
SKIPPING_CASE = "class Case(unittest.TestCase):\n    def test_it(self): self.skipTest('')\n"
ENDINGS = {
    GOOD: PASSED,
    GOOD + "def test_it(): pytest.skip()": NEITHER,
    GOOD + "def test_it(): pytest.xfail()": NEITHER,
    GOOD + "pytest.skip(allow_module_level=True)": NEITHER,
    "@pytest.mark.parametrize('n', [0, 1])\ndef test_it(n): n and pytest.skip()": NEITHER,
    GOOD + SKIPPING_CASE: NEITHER,
    SKIPPING_CASE + "unittest.main()": NEITHER,
    GOOD + "del test_good": NONE_RAN,
    GOOD + "os._exit(0)": FAILED,
    GOOD + "def test_it(): os._exit(0)": FAILED,
    GOOD + "def test_it(): pytest.exit('', 0)": FAILED,
    "def test_bad(): assert 0\ndef test_it(): os._exit(0)": FAILED,
    GOOD + "def test_bad(absent): pass\ndef test_it(): pytest.exit('', 0)": FAILED,
}


def workspace(files, runner="warm", **setup):
    tree = Tree({}, None).with_texts(files)
    return Workspace(tree, Setup(**setup), (), runner=require_runner(runner))


@pytest.fixture(scope="module", params=RUNNERS)
def space(request):
    suite = GOOD + "def test_dropped(): pass\ndef test_skipped(): pytest.skip()"
    files = {"test_it.py": IMPORTS + suite}
    return workspace(
        files, request.param, test_files=[*files], dropped=["test_it.py::test_dropped"]
    )


@pytest.mark.parametrize("code", ENDINGS)
def test_code_has_passed_only_if_every_test_in_it_has(space, code):
    assert exploring.run_python(space, RunPython(code=IMPORTS + code)).endswith(ENDINGS[code])


@pytest.mark.parametrize(
    ("select", "ending"),
    [("", PASSED), ("test_it.py::test_dropped", NONE_RAN), ("test_it.py::test_skipped", NEITHER)],
)
def test_a_suite_is_green_only_if_some_test_passed(space, select, ending):
    assert exploring.run_tests(space, RunTests(select=select)).endswith(ending)


def test_a_plain_pattern_is_answered_however_long_the_words():
    space = workspace({"words.txt": ("w" * 200_000 + "\n") * 20 + "do_it(1)\n"})
    assert exploring.search(space, Search(pattern=r"\w+_nothing\(")) == "No line matches."
    for pattern in (r"\w+_it\(", r"(?i)DO_IT", r"^(x|do)_i?t", r"(?x) do _it"):
        assert exploring.search(space, Search(pattern=pattern)) == "words.txt:21: do_it(1)"


@pytest.mark.parametrize(
    ("code", "imports"),
    [
        ('"""Why."""\r\n# so\nimport os, shop.tax as t\n', "import shop.tax"),
        ("from shop import (\n    tax,\n    RATE,\n)", "from shop import __name__, tax"),
        ("import shop\nprint()\nimport shop.tax", "import shop"),
        ("import shop; import sys", ""),
        ("import " + "a." * 100_000 + "a", ""),
    ],
    ids=range(5),
)
def test_the_imports_that_code_begins_with(code, imports):
    assert first_imports(code, {"shop", "tax"}) == imports


@given(st.lists(st.sampled_from(["import ", "from ", "a", ".", ",", " ", "(", "'''", "\n", "#"])))
def test_an_opening_is_never_much_longer_than_the_code(parts):
    assert len(first_imports("".join(parts) * 300, {"a"})) < 20_000


@pytest.fixture
def task(tmp_path):
    return open_pack(write_shop(tmp_path / "shop"))["total"].task()


def reward(task, reproducer=TOTAL.witness):
    return grade_pull_request(task, "request_changes", [Claim(TOTAL.path, 4, reproducer)]).reward


@pytest.mark.parametrize("needs", [(), ("bubblewrap",)])
def test_the_prompt_says_whether_there_are_subprocesses(task, needs):
    prompt = pull_request_prompt(task.model_copy(update={"runner": "plain", "needs": needs}))
    seen = SimpleNamespace(prompt=prompt, repo="", title="", description="", diff="")
    for text in (prompt, diff_only_prompt(seen)):
        assert ("may start subprocesses" in text) == bool(needs) != ("or subprocess" in text)


def remove_files(folder, pattern="*"):
    for path in list(folder.rglob(pattern)):
        if path.is_file() and not path.is_symlink():
            path.unlink()


@pytest.mark.parametrize(
    "clean",
    [lambda root: remove_files(root, "conftest.py"), remove_files, shutil.rmtree],
    ids=["one file", "all files", "the folder"],
)
def test_a_cleaner_of_the_temporary_folder_costs_no_reward(task, clean):
    code = "from shop.prices import total\ndef test_it(basket, tmp_path): assert total(basket) == 5"
    assert reward(task, code) == 1
    clean(REPOSITORY_SANDBOX.root)
    assert reward(task, code) == 1


@pytest.mark.slow
def test_lost_dependencies_are_installed_again(task, tmp_path, monkeypatch):
    monkeypatch.setenv(dependencies.CACHE_VARIABLE, str(cache := tmp_path / "cache"))
    task = task.model_copy(update={"requirements": ("idna==3.10",)})
    code = f"{TOTAL.witness}import idna.uts46data"
    for lose in (lambda _: None, lambda c: remove_files(c, "uts46data*"), shutil.rmtree):
        lose(cache)
        assert reward(task, code) == 1
    shutil.rmtree(cache)
    cache.touch()
    with pytest.raises(SandboxError) as error:
        reward(task, code)
    assert str(tmp_path) not in str(error.value)


@contextmanager
def small_temporary_folder(folder, monkeypatch):
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", folder]
    if os.geteuid() or subprocess.run(mount, stderr=subprocess.DEVNULL).returncode:
        pytest.skip("needs the right to mount a small file system")
    REPOSITORY_SANDBOX.close()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    try:
        yield folder
    finally:
        REPOSITORY_SANDBOX.close()
        subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.mark.slow
def test_a_full_disk_is_an_error_and_never_a_lower_reward(task, tmp_path, monkeypatch):
    code = """import tempfile
from shop.prices import total
def test_it():
    with tempfile.TemporaryFile() as file:
        file.write(bytes(3 << 20))
    assert total([2, 3]) == 5"""
    with small_temporary_folder(tmp_path / "small", monkeypatch) as folder:
        assert reward(task, code) == 1
        for left in (2 << 20, 0):
            (filler := folder / "filler").write_bytes(b"")
            filler.write_bytes(bytes(shutil.disk_usage(folder).free - left))
            with pytest.raises(SandboxError, match="temporary folder is full"):
                reward(task, code)
        filler.unlink()
        assert reward(task, code) == 1
