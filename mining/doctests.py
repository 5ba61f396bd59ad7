"""Examples in docs and docstrings can't be hidden, so a defect that they show is given away."""

from code_review_env.mining.candidates import Candidate
from code_review_env.repositories.doctests import Examples, examples_in, failing_examples
from code_review_env.repositories.workspace import Workspace


class Doctests:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._examples: dict[str, list[Examples]] = {}  # by a function's name
        self._on_head: dict[frozenset[Examples], set[str]] = {}  # since some never worked

    def catch(self, candidate: Candidate, overlay: dict[str, bytes]) -> bool:
        name = candidate.function.name if candidate.function else ""
        if name not in self._examples:
            self._examples[name] = sorted(examples_in(self._workspace, [name]))
        examples = self._examples[name]
        if (key := frozenset(examples)) not in self._on_head:
            self._on_head[key] = failing_examples(self._workspace, examples)
        return failing_examples(self._workspace, examples, overlay) != self._on_head[key]
