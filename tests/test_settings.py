import pytest

from code_review_env.errors import UserError
from code_review_env.server.settings import Settings


def test_only_load_reads_the_environment(monkeypatch):
    monkeypatch.setenv("CODE_REVIEW_ENV_MAX_BATCH", "7")
    assert (Settings().max_batch, Settings.load().max_batch) == (1024, 7)


def test_a_flag_beats_our_variable_which_beats_port(monkeypatch):
    monkeypatch.setenv("PORT", "1")
    monkeypatch.setenv("CODE_REVIEW_ENV_PORT", "")
    assert Settings.load().port == 1
    monkeypatch.setenv("CODE_REVIEW_ENV_PORT", "2")
    assert (Settings.load(port=None).port, Settings.load(port=0).port) == (2, 0)


def test_values_are_never_read_as_json(monkeypatch):
    monkeypatch.setenv("CODE_REVIEW_ENV_PACKS", "[a], b:c")
    monkeypatch.setenv("CODE_REVIEW_ENV_TOKEN", "null")
    settings = Settings.load()
    assert (settings.packs, settings.token.get_secret_value()) == (("[a]", "b", "c"), "null")


def test_a_blank_token_is_refused(monkeypatch):
    monkeypatch.setenv("CODE_REVIEW_ENV_TOKEN", " ")
    with pytest.raises(UserError, match=r"token: it is blank.*\(see CODE_REVIEW_ENV_TOKEN\)"):
        Settings.load()
