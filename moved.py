"""Keeps released names working after their code has moved or been renamed."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# Modules that kept their names, by their old and their new package.
_MOVED = {
    ("authoring.mining", "mining"): (
        "candidates changes coverage doctests fairness history metadata places "
        "requirements siblings trials"
    ),
    ("environments", "environments.episodes"): (
        "answers base case_table code dispatcher mcp_tools page prompts sampling selection spec "
        "text_action tool_episode tools"
    ),
    ("environments.reading", "environments.episodes.reading"): (
        "blocks json_objects programs thinking"
    ),
    ("environments", "environments.blind"): (
        "auditing blind_code classifier do_nothing resampling"
    ),
    ("environments.pr", "environments.repository_tools"): ("exploring"),
    ("tasks", "repositories"): ("dependencies diffs edits layout snapshots"),
    ("sandbox", "sandbox.one_file"): (
        "child codec forkserver modules preload processes runner stand_ins"
    ),
    ("sandbox", "sandbox.common"): ("clock protocol"),
    ("sandbox.repository", "sandbox.common"): ("checkout"),
}
# Each other old module, and the modules that now hold its names.
_HOMES = {
    "authoring.blind_code": ("environments.blind.blind_code",),
    "authoring.blind_review": ("environments.review.blind",),
    "authoring.classifier": ("environments.blind.classifier",),
    "authoring.mine": ("mining.miner",),
    "authoring.mining": ("mining",),
    "authoring.mining.project": ("mining.project", "mining.suites", "mining.released"),
    "authoring.mining.regressions": ("mining.tracing", "mining.evidence"),
    "authoring.mining.store": ("mining.store", "mining.released"),
    "authoring.mining.witnesses": ("mining.witnesses", "mining.hiding"),
    "environments.reading": ("environments.episodes.reading",),
    "evaluation.answers": ("environments.episodes.answers",),
    "evaluation.rollouts": ("training.rollouts", "training.released"),
    "evaluation.sampling": ("environments.episodes.sampling",),
    "evaluation.training": ("training.pack",),
    "graders.workspace": ("repositories.workspace", "tasks.workspaces"),
    "sandbox.confinement": ("sandbox.one_file.confinement", "sandbox.common.layers"),
    "sandbox.jobs": ("sandbox.one_file.jobs", "sandbox.common.faults"),
    "sandbox.repository": ("sandbox.runners",),
    "sandbox.repository.runner": ("sandbox.warm.runner", "sandbox.warm.jobs", "sandbox.runners"),
    "sandbox.repository.jobs": ("sandbox.common.runs",),
    "server.environments.base": ("environments.episodes.base", "environments.episodes.code"),
    "server.environments.dispatcher": ("environments.episodes.dispatcher",),
    "server.environments.fix": ("environments.fix.episode",),
    "server.environments.prompts": (
        "environments.episodes.prompts",
        "environments.review.prompt",
        "environments.fix.episode",
        "environments.refactor.episode",
    ),
    "server.environments.refactor": ("environments.refactor.episode",),
    "server.environments.review": ("environments.review.episode",),
    "server.environments.selection": ("environments.episodes.selection", "environments.review"),
    "tasks.words": ("tasks.field_types", "registry"),
} | {
    f"{old}.{name}": (f"{new}.{name}",)
    for (old, new), names in _MOVED.items()
    for name in names.split()
}
_PACKAGES = {name.rpartition(".")[0] for name in _HOMES}
_RENAMED = {("server.environments.base", "Move"): "StepOutcome"}


def _relative(module: str) -> str:
    return module.removeprefix("code_review_env.")


class _OldPaths:
    """Last on `sys.meta_path`, so it is asked only for modules that have no file."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        # In a checkout, `server` and its neighbours can be imported without the package's name.
        is_ours = path is not None and _relative(name) in _HOMES
        is_package = _relative(name) in _PACKAGES
        return ModuleSpec(name, self, is_package=is_package) if is_ours else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None: ...

    def exec_module(self, module: ModuleType) -> None:
        old = _relative(module.__name__)
        names: dict[str, Any] = {}
        for home in reversed(_HOMES[old]):
            names |= vars(import_module(f"code_review_env.{home}"))
        names |= {was: names[now] for (where, was), now in _RENAMED.items() if where == old}
        public = (name for name in names if name[0] != "_" or name == "__all__")
        vars(module).update({name: names[name] for name in public})


class _OldFolders(_OldPaths):
    """First, since git leaves a moved folder's `__pycache__`, which passes for an empty package."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return super().find_spec(name, path) if name.startswith("code_review_env.") else None


def keep_old_paths() -> None:
    sys.meta_path.insert(0, _OldFolders())
    sys.meta_path.append(_OldPaths())


def keep_old_method(subclass: type, old: str, new: str) -> None:
    """For `__init_subclass__`: whichever name of a renamed method is overridden, both are."""
    nearest = next(vars(c) for c in subclass.__mro__ if old in vars(c) or new in vars(c))
    for name in (old, new):
        if name not in nearest:
            setattr(subclass, name, nearest.get(new, nearest.get(old)))
