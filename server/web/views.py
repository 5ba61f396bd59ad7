"""An episode as HTML. The templates escape all text, and are given nothing that is hidden."""

from functools import cache
from pathlib import Path
from typing import Any, get_args

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from markupsafe import Markup

from code_review_env.environments.episodes.page import Draft, Page
from code_review_env.graders import episodes
from code_review_env.registry import ENVS
from code_review_env.server.web import listings
from code_review_env.server.web.links import make_link
from code_review_env.server.web.plays import Play
from code_review_env.server.web.snippets import curl_snippet, python_snippet
from code_review_env.tasks.field_types import DIFFICULTIES, SEVERITIES, SPLITS
from code_review_env.tasks.origins import OriginOrKind

_LISTINGS = ("coloured", "change_lines", "diff_files", "diff_lines", "file_lines", "in_context")
_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(
    {name: getattr(listings, name) for name in _LISTINGS},
    DIFFICULTIES=DIFFICULTIES,
    SEVERITIES=SEVERITIES,
    SPLITS=SPLITS,
    ORIGINS=get_args(OriginOrKind),
    ENVS=ENVS,
)
_TEMPLATES.filters.update(score="{:.2f}".format, prose=listings.prose)
_MOST_CHARS_IN_A_SNIPPET = 200_000  # making one can take 100 bytes for each
_TOO_LONG = "# This episode's turns are too long to show here."
_PANES = ("status", "task", "result")


def render(template: str, macro: str, /, **values: Any) -> str:
    return str(getattr(_TEMPLATES.get_template(f"{template}.html").module, macro)(**values))


def workspace(page: Page) -> Markup:
    return Markup(_macros(page).workspace())


def view(play: Play, lingering: bool, page_url: str, needs_token: bool) -> dict[str, Any]:
    """All that the page's script needs to show an episode."""
    page, seen, state, last = play.page, play.observation, play.state, play.steps[-1:]
    later = page.later_task(play, lingering)
    address = make_link(play.arguments | ({"at": later} if later else {}))
    macros = _macros(
        page,
        **page.values(play, lingering),
        seen=seen,
        state=state,
        payment=episodes.train_payment(vars(state)) if state.done else None,
        by_agent=any(step.by_agent for step in last),
    )
    server = page_url.rpartition("/web")[0]
    snippets = _TOO_LONG, _TOO_LONG
    if sum(len(str(step.action)) for step in play.steps) <= _MOST_CHARS_IN_A_SNIPPET:
        snippets = python_snippet(play, server), curl_snippet(play, server, needs_token)
    connect = render(
        "parts", "connect", link=page_url + address, snippets=snippets, token=needs_token
    )
    return {
        "ticket": play.ticket(lingering),
        "link": make_link(play.arguments),
        "address": address,
        "done": state.done,
        "difficulty": state.difficulty,
        "question": page.question(play, lingering),
        "startingDraft": page.starting_draft(play),
        "lastDraft": page.draft_of(last[0].action) if last else None,
        "panes": {"connect": connect} | {name: str(getattr(macros, name)()) for name in _PANES},
    }


def aside(play: Play, name: str, asked: Draft) -> str:
    macro = getattr(_macros(play.page, seen=play.observation), name)
    return str(macro(**play.page.aside_values(play, name, asked)))


def _macros(page: Page, /, **values: Any) -> Any:
    return _template(page.template).make_module(values)


@cache
def _template(path: Path) -> Template:
    return _TEMPLATES.from_string(path.read_text(encoding="utf-8"))
