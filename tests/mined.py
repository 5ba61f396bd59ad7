"""Mines a tiny history on our own Python, which starts sooner than a runtime of its own."""

from code_review_env.mining.harvest import Scope
from code_review_env.mining.history import history_of
from code_review_env.mining.miner import mine
from code_review_env.mining.project import Project, Survey
from code_review_env.mining.settings import RepositorySettings
from code_review_env.tasks.loading import load_pack
from repositories import PRICES, SOURCE, TESTS, a_test

START = {
    "shop/__init__.py": "",
    SOURCE: PRICES,
    TESTS: "from shop import prices\n" + a_test("total", "prices.total([1, 2]) == 3"),
}


def project_of(repo):
    project = Project("shop", repo.folder, 0, Survey(requirements=(), metadata={}))
    return project, history_of(repo.folder).commits(20)


def mine_into(pack, *repos, **scope):
    settings = {repo.folder.name: RepositorySettings(python="server") for repo in repos}
    sources = [str(repo.folder) for repo in repos]
    for outcome in mine(sources, pack, Scope(**scope), settings=settings):
        assert (outcome.error, outcome.failed) == ("", {})
    return tasks_in(pack)


def tasks_in(pack, env=None):
    return [entry.task() for entry in load_pack(pack).select(env)]


def settings_file(folder, *names):
    (file := folder / "settings.toml").write_text(
        "".join(f"[{name}]\npython = 'server'\n" for name in names)
    )
    return file


def files_of(pack):
    """All but the hidden ones, which only serve to resume."""
    paths = (path for path in pack.rglob("*") if path.is_file())
    named = {path.relative_to(pack).as_posix(): path for path in paths}
    return {name: path.read_bytes() for name, path in named.items() if name[0] != "."}
