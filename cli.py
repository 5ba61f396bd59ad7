"""The `code-review-env` command."""

import argparse
import os
import sys
from collections.abc import Callable, Sequence
from typing import NoReturn

from code_review_env.commands import mining, packs, play, runs, vetting
from code_review_env.errors import UserError


def main(argv: Sequence[str] | None = None) -> NoReturn:
    parser = argparse.ArgumentParser(
        prog="code-review-env", description="Train and evaluate language models at code review."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for group in (play, mining, packs, runs, vetting):
        group.add_commands(commands)
    arguments = parser.parse_args(argv)
    run(arguments.command, arguments)


def run(command: Callable[[argparse.Namespace], int], arguments: argparse.Namespace) -> NoReturn:
    """Exits with the command's status, or 1 and a message if it couldn't do its work."""
    from code_review_env.sandbox import SandboxError
    from code_review_env.server import GRADIO_FOLDER

    os.environ.setdefault("GRADIO_TEMP_DIR", str(GRADIO_FOLDER))
    try:
        status = command(arguments)
        sys.stdout.flush()
        sys.exit(status)
    except (UserError, SandboxError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
