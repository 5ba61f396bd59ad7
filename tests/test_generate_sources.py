"""What `generate` makes of imports, of inputs that show nothing, and of few programs."""

import pytest
from support import ROOT

from code_review_env.authoring.check import check_task
from code_review_env.authoring.generate import generate
from code_review_env.authoring.generator.programs import Program, find_programs
from code_review_env.graders.cases import Suite
from code_review_env.tasks import Case

HELPERS = "RATE = 2\n\n\ndef scale(x):\n    return RATE * x\n"


def found(tmp_path, head, result):
    folder = tmp_path / "shop"
    folder.mkdir()
    (folder / "__init__.py").write_text("")
    (folder / "util.py").write_text(HELPERS)
    (folder / "main.py").write_text(f"{head}\n\n\ndef f(x: int):\n    return {result}\n")
    return next(item for item in find_programs(str(folder)) if item.name == "main.f")


@pytest.mark.parametrize(
    ("head", "result"),
    [
        ("from .util import scale as _", "_(x)"),
        ("from shop.util import scale as s, RATE as R", "s(x) + R - 2"),
        ("from . import util", "util.scale(x)"),
        ("from shop import util as u", "u.RATE * x"),
        ("import shop.util", "shop.util.scale(x)"),
        ("import shop.util as u", "u.scale(x)"),
        ("try:\n    import fast\nexcept ImportError:\n    fast = None", "fast or 2 * x"),
        (
            "try:\n    from ._c import scale\nexcept ImportError:\n    from .util import scale",
            "scale(x)",
        ),
        ("try:\n    from .util import scale\nexcept ImportError:\n    scale = None", "scale(x)"),
        (
            "try:\n    import ujson as j\nexcept (OSError, ImportError):\n    import json as j",
            "j.loads('6')",
        ),
        (
            "def g():\n    try:\n        import fast\n    except ImportError:\n        return 2",
            "g() * x",
        ),
    ],
)
def test_siblings_and_optional_imports_are_followed(tmp_path, head, result):
    program = found(tmp_path, head, result)
    assert isinstance(program, Program), program
    assert Suite([Case(run="f(3)", expect="6")]).run(program.code)[0].status == "passed"


@pytest.mark.parametrize(
    ("head", "why"),
    [
        ("try:\n    import g\nexcept ImportError:\n    raise SystemExit", "doesn't have"),
        ("try:\n    import g\nexcept KeyError:\n    g = None", "doesn't have"),
        ("from .util import scale\nRATE = 3\ng = scale(RATE)", "define differently"),
    ],
)
def test_what_cannot_be_followed_is_skipped(tmp_path, head, why):
    assert why in found(tmp_path, head, "g").reason


@pytest.mark.slow
def test_a_function_that_no_input_makes_work_gives_no_fix_task(tmp_path):
    (tmp_path / "entities.py").write_text(
        'def decode(text: str, on: bool):\n    """Decodes &amp; if `on`."""\n'
        '    if on and "&amp;" in text:\n        text = text.replace("&amp;", "&")\n'
        "    return text\n"
    )
    assert [task for task in generate(str(tmp_path)).tasks if task.env == "fix"] == []


@pytest.mark.slow
def test_a_lone_program_gives_curricula_that_leak_nothing():
    tasks = generate(str(ROOT / "programs/security/backup_code_sheet.py")).tasks
    curricula = [task for task in tasks if task.env == "refactor"]
    assert curricula and not any(check_task(task).faults for task in curricula)
