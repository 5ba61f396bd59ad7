"""What a tree needs to be run, beyond its files and its runtime."""

from typing import Annotated

from pydantic import BaseModel, Field

Name = Annotated[str, Field(pattern=r"^\w[\w.-]*$")]


class Setup(BaseModel, frozen=True, extra="forbid"):
    """How a commit's code and tests are run. Siblings share it."""

    roots: tuple[str, ...] = ("",)  # the folders to import from
    metadata: dict[Name, Name] = {}  # the project's own name and version
    options: tuple[str, ...] = ()  # for pytest
    test_files: tuple[str, ...] = ()
    dropped: tuple[str, ...] = ()  # tests that can't run here, or are slow or flaky
    # Whether it needs names that Python has dropped. Left out if not, which keeps a setup's id.
    old_names: bool = Field(default=False, exclude_if=lambda needed: not needed)
    entry_points: str = Field(default="", exclude_if=lambda text: not text)  # the project's own

    def module_of(self, path: str) -> str:
        root = next((f"{root}/" for root in self.roots if path.startswith(f"{root}/")), "")
        name = path.removeprefix(root).removesuffix(".py").removesuffix("/__init__")
        return name.replace("/", ".")
