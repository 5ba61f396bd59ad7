"""Mines code that we didn't write: a history with a commit for each release of `parse`."""

import shutil

import pytest
from unearth import PackageFinder

from repositories import Repository

RELEASES = ("1.12.1", "1.13.0", "1.14.0", "1.15.0")


@pytest.mark.slow
def test_the_releases_of_a_real_package_give_tasks_that_all_pass_check(tmp_path, cli):
    # Unlike pip, this fetches an sdist without running its build.
    finder = PackageFinder(no_binary=[":all:"])
    repo = Repository(tmp_path / "parse")
    for version in RELEASES:
        link = finder.find_best_match(f"parse=={version}").best.link
        release = finder.download_and_unpack(link, tmp_path / version)
        repo.git("rm", "-rq", "--ignore-unmatch", ".")
        shutil.copytree(release, repo.folder, dirs_exist_ok=True)
        repo.commit(f"Release {version}")

    status, said, _ = cli("mine", repo.folder, "--out", tmp_path / "pack")
    assert status == 0 and "Failed" not in said, said
    count = len((tmp_path / "pack" / "tasks.jsonl").read_text().splitlines())
    assert count >= 5, said
    status, said, _ = cli("check", tmp_path / "pack")
    assert status == 0 and f"{count} of {count} tasks pass" in said
