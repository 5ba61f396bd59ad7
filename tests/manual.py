"""The blocks of a page of the docs that name a test file as the one that runs them."""

import re
from pathlib import Path

from support import ROOT

UV_RUN = re.compile(r"uv run (--\w+ \S+ )*")


def blocks_for(test_file, page="docs/train.md"):
    note = re.escape(f"<!-- tested in tests/{Path(test_file).name} -->")
    return re.findall(rf"{note}\n```\w+\n(.*?)^```$", (ROOT / page).read_text(), re.M | re.S)
