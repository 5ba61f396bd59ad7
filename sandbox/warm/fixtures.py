"""Within a child: the fixtures of those plugins of pytest's own that are switched off."""

from collections.abc import Callable
from typing import Any

import pytest


class _Cache(dict[str, Any]):
    def set(self, key: str, value: Any) -> None:
        self[key] = value


@pytest.fixture(scope="session")
def cache() -> _Cache:
    return _Cache()


@pytest.fixture(scope="session")
def doctest_namespace() -> dict[str, Any]:
    return {}


@pytest.fixture(scope="session")
def record_property() -> Callable[[str, object], None]:
    return lambda name, value: None


@pytest.fixture(scope="session")
def record_testsuite_property(record_property: object) -> object:
    return record_property
