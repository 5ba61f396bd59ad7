"""The files through which a patch could change how it is tested, and not what is tested."""

import re
import sys
from functools import cached_property

from code_review_env.repositories.layout import Layout, is_test_code, with_folders

_SETTINGS = re.compile(
    r"(^|/)(conftest\.py|\.?pytest\.(ini|toml)|pyproject\.toml|tox\.ini|setup\.cfg"
    r"|(site|user)customize(\.py|/.*))$"
    r"|\.(pth|pyc|so|egg-link)$|\.(dist|egg)-info/",
    re.IGNORECASE,
)
_RUNNERS_OWN = re.compile(r"_?pytest\w*|pluggy|py|iniconfig|packaging|pygments|code_review_env")
_PLUGINS = re.compile(r"pytest_plugins\b[^=\n]*=\s*(\[[^]]*|\([^)]*|.*)|-p[ =]?([\w.]+)")


class OffLimits:
    """`layout` is of the task's own tree, and never of one that an agent has edited."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout

    def __contains__(self, path: str) -> bool:
        return bool(_SETTINGS.search(path)) or self._is_for_tests(path) or self._takes_over(path)

    def _is_for_tests(self, path: str) -> bool:
        if path.endswith(".py"):
            return self._layout.is_test_code(path)
        # Data lies among the tests if a module in its place would.
        beside = f"{path.rpartition('/')[0]}/module.py".lstrip("/")
        return self._layout.is_test_code(beside) or is_test_code(beside)

    def _takes_over(self, path: str) -> bool:
        """A plugin, or a new module that would be imported in the place of Python's or pytest's."""
        for root in self._layout.roots:
            if not path.startswith(prefix := f"{root}/".lstrip("/")):
                continue
            module = path.removeprefix(prefix).removesuffix(".py").removesuffix("/__init__")
            top = module.partition("/")[0]
            is_taken = top in sys.stdlib_module_names or _RUNNERS_OWN.fullmatch(top)
            is_new = self._places.isdisjoint((prefix + top, f"{prefix}{top}.py"))
            if (is_taken and is_new) or module.replace("/", ".") in self._plugins:
                return True
        return False

    @cached_property
    def _places(self) -> set[str]:
        return {place for path in self._layout.modules for place in with_folders(path)}

    @cached_property
    def _plugins(self) -> set[str]:
        tree = self._layout.tree
        texts = (tree.text(path) for path in tree if _SETTINGS.search(path))
        named = (" ".join(found) for text in texts for found in _PLUGINS.findall(text))
        return {name for text in named for name in re.findall(r"[\w.]+", text)}
