"""Times the playground on a 2,000-line diff, beside the same steps on a 20-line one.

uv run python benchmarks/page.py    # needs chromium on PATH
"""

import statistics
import sys
import tempfile
from pathlib import Path

from harness import seconds

from code_review_env.mining.miner import mine

sys.path.append(str(Path(__file__).parent.parent / "tests"))

from servers import serving
from test_mining_rules import START
from visitors import Visitor, chromium

from repositories import SHIPPING, SHIPPING_TESTS, SOURCE, TESTS, Repository

ROUNDS = 5
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def link_to_a_diff(folder: Path, lines: int) -> str:
    table = "".join(f"ROW_{n} = ('a', {n})\n" for n in range(lines))
    repository = Repository(folder / f"shop{lines}").commit("Start", START)
    repository.commit("Add", {SOURCE: SHIPPING, TESTS: SHIPPING_TESTS, "tests/rows.py": table})
    (outcome,) = mine([str(repository.folder)], folder / "pack")
    return f"/web?pack=pack&task={outcome.tasks[0].id}"


def timings(browser, url: str) -> dict[str, float]:
    page = Visitor(browser, url).page
    row = page.locator(".row").last

    def timed(act) -> float:
        return statistics.median(
            seconds(lambda: (act(), page.evaluate(PAINTED))) for _ in range(ROUNDS)
        )

    return {
        "load the page": timed(lambda: (page.reload(), row.wait_for())),
        "open or close a finding": timed(lambda: row.dispatch_event("click")),
        "type a letter in it": timed(lambda: page.keyboard.press("a")),
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        links = [link_to_a_diff(Path(folder), lines) for lines in (20, 2000)]
        with serving(packs=(f"{folder}/pack",)) as server, chromium() as browser:
            short, long = (timings(browser, server.url + link) for link in links)
    for name in short:
        print(
            f"{name}: {long[name] * 1e3:.0f} ms, {long[name] / short[name]:.1f}x the short diff's"
        )


if __name__ == "__main__":
    main()
