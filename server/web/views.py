"""An episode as HTML. The templates escape all text, and are given nothing that is hidden."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from code_review_env.graders import episodes
from code_review_env.server.web.links import make_link
from code_review_env.server.web.listings import change_lines, coloured, diff_lines, prose
from code_review_env.server.web.plays import Play
from code_review_env.server.web.snippets import curl_snippet, python_snippet

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(coloured=coloured, diff_lines=diff_lines, change_lines=change_lines)
_TEMPLATES.filters.update(score="{:.2f}".format, prose=prose)


class Panes(NamedTuple):
    status: str
    task: str
    result: str


def render(template: str, macro: str, /, **values: Any) -> str:
    return str(getattr(_TEMPLATES.get_template(f"{template}.html").module, macro)(**values))


def panes(play: Play, after_a_step: bool) -> Panes:
    seen, state = play.observation, play.state
    values = play.page.values(play, after_a_step)
    payment = episodes.train_payment(vars(state)) if state.done else None
    values.update(seen=seen, state=state, payment=payment, link=make_link(play.arguments))
    view = _template(play.page.template).make_module(values)
    return Panes(*(str(getattr(view, pane)()) for pane in Panes._fields))


def connect(play: Play, page_url: str, needs_token: bool) -> str:
    server = page_url.rpartition("/web")[0]
    return render(
        "parts",
        "connect",
        link=page_url + make_link(play.arguments),
        python=python_snippet(play, server),
        curl=curl_snippet(play, server, needs_token),
        needs_token=needs_token,
    )


@cache
def _template(path: Path) -> Template:
    return _TEMPLATES.from_string(path.read_text(encoding="utf-8"))
