"""Other Pythons for the tests, which CI installs."""

import pytest

from code_review_env.errors import UserError
from code_review_env.repositories import runtimes


def require_python(version):
    try:
        return runtimes.interpreter(version)
    except UserError as missing:
        pytest.skip(str(missing))
