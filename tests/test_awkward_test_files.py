"""Test files that pytest finds by itself, but won't take as arguments."""

import pytest
from pythons import require_python
from test_other_pythons import RUNTIMES

from code_review_env.repositories.setups import Setup
from code_review_env.repositories.snapshots import Tree
from code_review_env.repositories.workspace import BESIDE, Workspace
from code_review_env.sandbox.runners import Tests as Selection
from code_review_env.sandbox.runners import runner_for

TEST = "def test_it(): pass\n"
OLD, GPU, PLAIN = "tests/test_old[v1].py", "tests/gpu/test_gpu.py", "tests/test_plain.py"
FILES = {
    "tests/gpu/conftest.py": "import pytest\ncuda = pytest.importorskip('no_such_module')\n",
    "tests/test_unwanted.py": "raise ValueError\n",
    OLD: TEST + "def test_more(): pass\n",
    GPU: "import no_such_module\n" + TEST,
    PLAIN: TEST,
}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("python", "runner"), [(None, "warm"), ("3.8", "warm"), ("3.9", "plain"), ("3.13", "warm")]
)
def test_a_bracket_in_a_name_and_a_conftest_that_skips_cost_no_other_test(python, runner):
    require_python(python)
    tree, setup = Tree({}, None).with_texts(FILES), Setup(test_files=[GPU, OLD, PLAIN])
    space = Workspace(tree, setup, RUNTIMES.get(python, "").split(), python, runner_for(runner))

    def outcomes(*targets):
        result = space.run_tests(Selection(targets, quiet=False))
        assert not result.failed, result.output
        return {name: test.outcome for name, test in result.tests.items()}

    passing = [f"{OLD}::test_it", f"{OLD}::test_more", f"{PLAIN}::test_it"]
    assert outcomes(*space.test_files) == {GPU: "skipped"} | dict.fromkeys(passing, "passed")
    assert outcomes(passing[1]) == {passing[1]: "passed"}
    assert space.run(space.code_run(f"{BESIDE}{OLD}\n{TEST}")).passed
