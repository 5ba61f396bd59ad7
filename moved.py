"""Keeps released import paths working after their code has moved."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# Each old module, and the modules that now hold its names.
_HOMES = {
    "authoring.blind_code": ("environments.blind_code",),
    "authoring.blind_review": ("environments.review.blind",),
    "authoring.classifier": ("environments.classifier",),
    "evaluation.answers": ("environments.answers",),
    "evaluation.rollouts": ("training.rollouts", "training.released"),
    "evaluation.sampling": ("environments.sampling",),
    "evaluation.training": ("training.pack",),
    "server.environments.base": ("environments.base", "environments.code"),
    "server.environments.dispatcher": ("environments.dispatcher",),
    "server.environments.fix": ("environments.fix.episode",),
    "server.environments.prompts": (
        "environments.prompts",
        "environments.review.prompt",
        "environments.fix.episode",
        "environments.refactor.episode",
    ),
    "server.environments.refactor": ("environments.refactor.episode",),
    "server.environments.review": ("environments.review.episode",),
    "server.environments.selection": ("environments.selection", "environments.review"),
    "tasks.words": ("tasks.field_types", "registry"),
}
_RENAMED = {("server.environments.base", "Move"): "StepOutcome"}


def _relative(module: str) -> str:
    return module.removeprefix("code_review_env.")


class _OldPaths:
    """Last on `sys.meta_path`, so it is asked only for modules that have no file."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        # In a checkout, `server` and its neighbours can be imported without the package's name.
        is_ours = path is not None and _relative(name) in _HOMES
        return ModuleSpec(name, self) if is_ours else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None: ...

    def exec_module(self, module: ModuleType) -> None:
        old = _relative(module.__name__)
        names: dict[str, Any] = {}
        for home in reversed(_HOMES[old]):
            names |= vars(import_module(f"code_review_env.{home}"))
        names |= {was: names[now] for (where, was), now in _RENAMED.items() if where == old}
        vars(module).update({name: value for name, value in names.items() if name[0] != "_"})


def keep_old_paths() -> None:
    sys.meta_path.append(_OldPaths())
