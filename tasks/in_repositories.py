"""What tasks in a repository share: two trees in an archive beside the rows, and a runtime."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import Field, ValidationError

from code_review_env.errors import UserError, describe, quoted
from code_review_env.repositories.layout import Layout
from code_review_env.repositories.setups import Setup
from code_review_env.repositories.snapshots import (
    Archive,
    DamagedArchive,
    Tree,
    archive_path,
    open_archive,
    stays_inside,
)
from code_review_env.sandbox.runners import Need, RunnerName
from code_review_env.tasks.models import Task

ObjectId = Annotated[str, Field(pattern=r"^[0-9a-f]{40}$")]
Pin = Annotated[str, Field(pattern=r"^[A-Za-z0-9][\w.-]*==[\w.!+]+$")]
PythonVersion = Annotated[str, Field(pattern=r"^3\.\d{1,2}$")]


class RepositoryTask(Task):
    if TYPE_CHECKING:  # each subclass has these fields, in the order that its rows have
        repo: str
        commit: str
        number: int
        base: str
        mended: str
        setup: str
        requirements: tuple[str, ...] = ()
        python: str | None = None
        runner: RunnerName = "warm"
        needs: tuple[Need, ...] = ()

    _folder: Path | None = None

    @property
    def substance(self) -> Hashable:
        """What it shows and its label. Two tasks of one commit that have the same are one."""
        raise NotImplementedError

    @property
    def blobs(self) -> tuple[str, ...]:
        """The objects that it needs beside its trees."""
        return (self.setup,)

    def index(self) -> dict[str, Any]:
        return {"repo": self.repo}

    def found_in(self, folder: Path | None) -> Self:
        self._folder = folder
        return self

    @property
    def archive_file(self) -> Path:
        assert self._folder is not None, "only a task from a pack has its trees"
        return archive_path(self._folder, self.repo)

    @property
    def archive(self) -> Archive:
        """The pack was opened before, so what is wrong now is not the caller's doing."""
        try:
            return open_archive(self.archive_file)
        except UserError as error:
            lost = f"The archive {self.archive_file.name} is missing or damaged."
            raise DamagedArchive(f"Task {quoted(self.id)} can't be played. {lost}") from error

    def stored_tree(self, version: Literal["base", "mended"]) -> Tree:
        archive = self.archive

        def read(id_: str) -> bytes:
            with self._named_in_errors():
                return archive.read(id_)

        with self._named_in_errors():
            return Tree(archive.tree(self.base if version == "base" else self.mended).ids, read)

    def read_setup(self) -> Setup:
        archive = self.archive
        with self._named_in_errors():
            return self.setup_in(archive)

    def layout(self) -> Layout:
        setup = self.read_setup()
        return Layout(self.stored_tree("mended"), setup.roots, setup.test_files)

    def setup_in(self, archive: Archive) -> Setup:
        try:
            setup = Setup.model_validate_json(archive.read(self.setup))
        except ValidationError as error:
            raise archive.damage(f"{self.setup} is not a setup ({describe(error)})") from None
        for path in (*setup.roots, *setup.test_files):
            if not stays_inside(path):
                raise archive.damage(f"a setup names {quoted(path)}, which is outside the tree")
        return setup

    @contextmanager
    def _named_in_errors(self) -> Iterator[None]:
        try:
            yield
        except DamagedArchive as error:
            raise DamagedArchive(f"Task {quoted(self.id)} can't be played. {error}") from None
