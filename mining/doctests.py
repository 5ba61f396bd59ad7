"""A docstring's examples can't be hidden, so a defect that they show is given away."""

import ast

from code_review_env.mining.candidates import Candidate
from code_review_env.repositories.workspace import CODE_LIMITS, Workspace
from code_review_env.sandbox.runners import Opening, Run

_SCRIPT = """import doctest, importlib
names = dict(vars(importlib.import_module({module!r})))
test = doctest.DocTestParser().get_doctest({docstring!r}, names, "", None, 0)
flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE | doctest.IGNORE_EXCEPTION_DETAIL
print("failed", doctest.DocTestRunner(optionflags=flags).run(test, out=len).failed)
"""


class Doctests:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._on_head: dict[str, str] = {}  # since some examples never worked

    def catch(self, candidate: Candidate, overlay: dict[str, bytes]) -> bool:
        docstring = ast.get_docstring(candidate.function) if candidate.function else None
        if not docstring or ">>>" not in docstring:
            return False
        module = self._workspace.setup.module_of(candidate.edits[0].path)
        script = _SCRIPT.format(module=module, docstring=docstring)
        if script not in self._on_head:
            self._on_head[script] = self._last_line(module, script, {})
        return self._last_line(module, script, overlay) != self._on_head[script]

    def _last_line(self, module: str, script: str, overlay: dict[str, bytes]) -> str:
        opening = Opening(f"__import__({module!r})")
        result = self._workspace.run(Run(CODE_LIMITS, script, overlay=overlay, opening=opening))
        return result.output.rstrip().rpartition("\n")[2]
