"""The file of `mine --settings`: what can't be worked out from a repository."""

import re
import shlex
import tomllib
from pathlib import Path, PurePosixPath

from packaging.requirements import InvalidRequirement, Requirement
from pydantic import BaseModel, ValidationError, field_validator

from code_review_env.errors import UserError, describe, quoted, unknown

SERVER = "server"  # as `python`: the server's own, under the server's pytest


class RepositorySettings(BaseModel, frozen=True, extra="forbid"):
    python: str | None = None
    requirements: tuple[str, ...] = ()  # each replaces any that is declared with its name
    roots: tuple[str, ...] = ()  # the folders to import from; the top one is ""
    tests: tuple[str, ...] = ()
    pytest_args: tuple[str, ...] = ()

    @field_validator("python", mode="before")
    @classmethod
    def _a_version(cls, given: object) -> object:
        if isinstance(given, float):
            raise ValueError('put it in quotes, as in "3.10". As numbers, 3.1 and 3.10 are equal')
        if given in (None, SERVER) or re.fullmatch(r"3\.([89]|[1-9]\d)", str(given)):
            return given
        raise ValueError(f'{quoted(given)} is not a version from "3.8" on, such as "3.12"')

    @field_validator("requirements", "roots", "tests", mode="before")
    @classmethod
    def _one_or_many(cls, given: object) -> object:
        return _listed([given] if isinstance(given, str) else given)

    @field_validator("pytest_args", mode="before")
    @classmethod
    def _words(cls, given: object) -> object:
        return _listed(shlex.split(given) if isinstance(given, str) else given)

    @field_validator("requirements")
    @classmethod
    def _from_an_index(cls, lines: tuple[str, ...]) -> tuple[str, ...]:
        for line in lines:
            try:
                is_named = is_from_an_index(Requirement(line))
            except InvalidRequirement:
                is_named = False
            if not is_named:
                raise ValueError(f'{quoted(line)} is not a name and versions, as in "numpy<2"')
        return lines

    @field_validator("roots", "tests")
    @classmethod
    def _within_the_tree(cls, given: tuple[str, ...]) -> tuple[str, ...]:
        paths = [PurePosixPath(path.replace("\\", "/")) for path in given]
        for path in paths:
            if path.is_absolute() or ".." in path.parts:
                raise ValueError(f"{quoted(str(path))} is not a path from the repository's top")
        return tuple("/".join(path.parts) for path in paths)


def is_from_an_index(requirement: Requirement) -> bool:
    """As one that names a URL or a file isn't."""
    archives = (".whl", ".zip", ".tar", ".gz", ".tgz", ".bz2", ".tbz", ".xz", ".txz", ".zst", ".lz")
    return not requirement.url and not requirement.name.lower().endswith((*archives, ".lzma"))


def read_settings(path: Path | str) -> dict[str, RepositorySettings]:
    """By each repository's name in the pack. Raises UserError."""
    try:
        tables = tomllib.loads(Path(path).read_text("utf-8-sig"))
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise UserError(f"{path} is not in UTF-8, as TOML must be. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UserError(f"{path} is not TOML: {error}.") from None
    try:
        return {name: _settings(name, given) for name, given in tables.items()}
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


def _settings(name: str, given: object) -> RepositorySettings:
    if not isinstance(given, dict):
        raise UserError(f"{quoted(name)} must stand under a repository's name, such as [flask].")
    for key, value in given.items():
        if key not in RepositorySettings.model_fields:
            if isinstance(value, dict):
                raise UserError(f"put a name with a dot in quotes: [{quoted(f'{name}.{key}')}].")
            wrong = unknown("setting", key, RepositorySettings.model_fields)
            raise UserError(f"in {quoted(name)}: {wrong}")
    try:
        return RepositorySettings.model_validate(given)
    except ValidationError as error:
        raise UserError(f"in {quoted(name)}: {describe(error)}.") from None


def _listed(given: object) -> object:
    if not isinstance(given, list | tuple):
        raise ValueError('give a list of texts, such as ["a", "b"]')
    return given
