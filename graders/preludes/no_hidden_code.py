"""Keeps a submission from running code that it holds as data, where Ruff can't see it."""

import sys


def _refuse_hidden_code(event: str, arguments: tuple[object, ...]) -> None:
    if event not in ("compile", "code.__new__", "marshal.loads"):
        return
    caller = sys._getframe(1)
    # The sandbox loads the submission, and these modules build methods from text.
    trusted = (
        "sandbox/one_file/child.py",
        "/dataclasses.py",
        "/collections/__init__.py",
        "/typing.py",
    )
    only_parses = caller.f_code.co_filename.endswith("/ast.py")
    if not (caller.f_code.co_filename.endswith(trusted) or only_parses):
        raise RuntimeError("a refactored file may not compile or evaluate code")


sys.addaudithook(_refuse_hidden_code)
