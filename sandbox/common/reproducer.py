"""Within a child: the module that a run's code fills."""

from __future__ import annotations

import ast
import posixpath
import sys
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any, Callable, Dict, Optional

FILENAME = "reproducer.py"

Job = Dict[str, Any]
# Called where a run's own part begins, with the module that its code will fill. A nursery forks
# there, and the job is then that of the run.
Pause = Callable[[Optional[ModuleType]], None]


def empty_module(beside: Path) -> ModuleType:
    """In the package of that test file, as pytest would import it."""
    folder, names = beside.parent, ["reproducer"]
    while (folder / "__init__.py").exists():
        folder, names = folder.parent, [folder.name, *names]
    sys.path.insert(0, str(folder))
    module = sys.modules[".".join(names)] = ModuleType(".".join(names))
    module.__file__, module.__package__ = str(beside), ".".join(names[:-1])
    return module


def in_place_of_a_test_file(job: Job, pause: Pause) -> object:
    """A plugin that puts the code there, so that it gets the fixtures of the run's one target."""
    import pytest

    beside = Path(job["tree"], job["tests"]["targets"][0])

    class Reproducer:
        @pytest.hookimpl(hookwrapper=True)
        def pytest_pycollect_makemodule(self, parent: Any) -> Generator[None, Any, None]:
            made = yield
            module = made.get_result()
            if str(getattr(module, "path", None) or module.fspath) != str(beside):
                return
            if hasattr(module, "path"):  # from pytest 7, whose reports can then name the reproducer
                name = posixpath.join(posixpath.dirname(module.nodeid), FILENAME)
                module = pytest.Module.from_parent(parent, path=beside, nodeid=name)
            collect = module.collect

            def collect_the_code() -> Any:
                module.obj = self._load(module.config)
                return collect()

            module.collect = collect_the_code
            made.force_result(module)

        def _load(self, config: Any) -> ModuleType:
            pause(module := empty_module(beside))
            source = code = job["code"]
            if not job["tests"]["quiet"]:
                source = ast.parse(code, FILENAME)
                with suppress(ImportError, AttributeError):  # only the messages are poorer without
                    from _pytest.assertion.rewrite import rewrite_asserts

                    rewrite: Any = rewrite_asserts
                    takes_the_text = "source" in rewrite.__code__.co_varnames  # from 5.0
                    rewrite(source, *[code.encode()] * takes_the_text, FILENAME, config)
            exec(compile(source, FILENAME, "exec", dont_inherit=True), vars(module))
            return module

    return Reproducer()
