"""What is read from git doesn't depend on the user's settings."""

from contextlib import closing

import pytest

from code_review_env.mining.history import History, local_copy
from repositories import Repository


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    repo = Repository(tmp_path_factory.mktemp("history") / "repo")
    repo.commit("Start", {"a.py": "one = 1\ntwo = 2\n"})
    repo.commit("Café", {"a.py": ("2", "3")})
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},discord.py")
    repo.git("commit", "-m", "Add a submodule")
    repo.git("clone", "--quiet", "--bare", ".", "../bare")
    return repo


def test_a_submodule_is_no_python_file(repo):
    with closing(History(repo.folder)) as history:
        assert list(history.tree("HEAD")) == ["a.py"]
        assert history.changed_paths(history.commits(1)[0]) == []


@pytest.mark.parametrize(
    "setting",
    [
        "[safe]\nbareRepository = explicit",
        "[blame]\nignoreRevsFile = .git-blame-ignore-revs",
        "[blame]\nignoreRevsFile = {ignored}\nblankBoundary = true\n[core]\nabbrev = 5",
        "[i18n]\nlogOutputEncoding = UTF-16",
        "[i18n]\ncommitEncoding = ISO-8859-1",
        "[color]\nui = always\n[log]\nshowSignature = true\n[diff]\norderFile = absent",
    ],
)
def test_a_users_git_settings_change_nothing(repo, setting, tmp_path, monkeypatch):
    (ignored := tmp_path / "ignored").write_text(repo.shas["Café"])
    (settings := tmp_path / "settings").write_text(setting.format(ignored=ignored))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(settings))
    with local_copy(str(repo.folder.parent / "bare")) as folder, closing(History(folder)) as read:
        commit = read.commits(3)[1]
        assert read.title_and_description(commit) == ("Café", "")
        assert read.changed_paths(commit) == ["a.py"]
        assert read.blame(commit.sha, "a.py", [2]) == {repo.shas["Café"]}
