"""Which files of a Python repository are its source, and which its tests, by their paths."""

import re

_TEST_FOLDER = re.compile(r"(^|/)(_?tests?|unit_?tests?|\w+_tests)/|^testing/", re.IGNORECASE)
_TEST_NAME = re.compile(r"(^|/)(test_\w*|\w+_tests?|tests?|conftest)\.py$", re.IGNORECASE)
_ASIDE = re.compile(
    r"^(docs?|examples?|samples?|demos?|bench\w*|scripts?|tools?|ci|misc|fuzz\w*|build|\.[^/]+)/"
    r"|^(setup|noxfile|tasks|fabfile|versioneer|run_?tests|bench\w*)\.py$"
    r"|(^|/)_?vendor(ed)?/",
    re.IGNORECASE,
)


def is_aside(path: str) -> bool:
    """Docs, examples, build scripts and other people's code."""
    return bool(_ASIDE.search(path))


def is_test_code(path: str) -> bool:
    """Tests, and the modules that help them."""
    in_a_test_place = _TEST_FOLDER.search(path) or _TEST_NAME.search(path)
    return path.endswith(".py") and bool(in_a_test_place) and not is_aside(path)


def is_source(path: str) -> bool:
    return path.endswith(".py") and not is_aside(path) and not is_test_code(path)
