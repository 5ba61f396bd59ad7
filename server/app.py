"""The entry point for `uv run server` and `uvicorn server.app:app`.

It is loaded under two names, so nothing imports it.
"""

import sys
from functools import cache
from typing import Any

from code_review_env import cli


@cache
def __getattr__(name: str) -> Any:
    """Builds `app` only when uvicorn asks for it, since `main` builds its own from its flags."""
    if name != "app":
        raise AttributeError(name)
    from code_review_env.sandbox.common.layers import hide_own_memory
    from code_review_env.server.factory import create_app

    hide_own_memory()
    return create_app()


def main() -> None:
    cli.main(["serve", *sys.argv[1:]])


if __name__ == "__main__":
    main()
