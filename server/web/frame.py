"""The page before any episode is in it: its tabs, their controls, and the files that it loads."""

from pathlib import Path

from code_review_env.environments import spec_of
from code_review_env.sandbox import SandboxError
from code_review_env.server.service import Service
from code_review_env.server.web import views
from code_review_env.server.web.pages import pages


def page(service: Service, base: str, theme: str) -> str:
    library = service.library
    return views.render(
        "frame",
        "page",
        base=base,
        theme=theme if theme in ("light", "dark") else "",
        pages=pages(),
        first=_first_tab(service),
        files=static_files(),
        workspaces={env: views.workspace(page) for env, page in pages().items()},
        packs={env: [n for n in library.names if library[n].select(env)] for env in pages()},
        all_packs=library.names,
        first_pack=spec_of(next(iter(pages()))).default_pack,
    )


def static_files() -> dict[str, Path]:
    """By name, so that no request can name a path."""
    shared = {file.name: file for file in Path(__file__).with_name("static").iterdir()}
    return shared | {
        env + suffix: file
        for env, page in pages().items()
        for suffix in (".js", ".css")
        if (file := page.template.with_suffix(suffix)).exists()
    }


def _first_tab(service: Service) -> str:
    """The operator's choice, or else the first that this machine can run."""
    settings = service.settings
    if "default" in settings.model_fields_set and settings.default in pages():
        return settings.default
    return next(filter(_can_run, pages()), next(iter(pages())))


def _can_run(env: str) -> bool:
    try:
        if spec_of(env).runs_code:
            spec_of(env).self_test_sandbox()
    except SandboxError:
        return False
    return True
