"""The page's components, in the order in which a visitor meets them."""

from typing import Any

import gradio as gr
from markupsafe import escape

from code_review_env.environments.page import Editor, Form, Page
from code_review_env.registry import ENVS
from code_review_env.server.web.views import render
from code_review_env.tasks.field_types import DIFFICULTIES, SPLITS

_AGENT = "Let the rule-based agent take a turn"
_BROWSE = "Browse every pack on this server, and play any task in it."


class EnvTab:
    """One environment's tab. Which controls show depends on `data-phase` in `status`."""

    writing: gr.Code | gr.Textbox  # the code, or a form's text

    def __init__(self, env: str, page: Page, packs: list[str]) -> None:
        self.env, self.controls = env, page.controls
        with _tab(env):
            with gr.Row(elem_classes="toolbar"):
                pane(render("parts", "intro", title=page.title, text=page.intro), "intro")
                self.pack = _choice("Pack", packs, packs[0])
                self.difficulty = _choice(
                    "Difficulty", [*DIFFICULTIES, "all"], page.first_difficulty
                )
                self.new = gr.Button("New episode", elem_classes="new")
            self.ticket = gr.Textbox("", visible=False)
            self.notice, self.status = pane(name="notices"), pane()
            with gr.Row(elem_classes="workspace"):
                with gr.Column(elem_classes="work"):
                    self.task = pane()
                    if isinstance(page.controls, Editor):
                        self._lay_editor()
                with gr.Column(elem_classes="side"):
                    if isinstance(page.controls, Form):
                        self._lay_form(page.controls)
                    self.result = pane()
            self.connect = pane()

    @property
    def outputs(self) -> list[Any]:
        panes = [self.notice, self.status, self.task, self.result, self.connect]
        return [self.ticket, self.pack, self.difficulty, self.writing, *panes]

    def _lay_editor(self) -> None:
        self.writing = gr.Code(
            language="python",
            show_label=False,
            lines=10,
            max_lines=30,
            interactive=True,
            buttons=[],
            elem_classes="editor",
        )
        with gr.Row(elem_classes="buttons asking"):
            self.send = gr.Button("Run the tests", variant="primary", elem_classes="send")
            self.agent = gr.Button(_AGENT, elem_classes="agent")
        pane(render("parts", "keys"), "asking")

    def _lay_form(self, form: Form) -> None:
        with gr.Column(elem_classes="card asking verdict"):
            pane(f"<h3>{escape(form.title)}</h3>")
            self.choice = gr.Radio(form.choices, value=form.first_choice, label=form.choice_label)
            self.writing = gr.Textbox(label=form.text_label, lines=2, placeholder=form.placeholder)
            with gr.Row(elem_classes="buttons"):
                self.buttons = {
                    name: gr.Button(label, elem_classes=name)
                    for name, label in form.buttons.items()
                }
            self.agent = gr.Button(_AGENT, elem_classes="agent")


class Catalog:
    """The Tasks tab."""

    def __init__(self, packs: list[str]) -> None:
        with _tab("tasks") as self.tab:
            pane(render("parts", "intro", title="Pick a task", text=_BROWSE), "intro")
            with gr.Row(elem_classes="toolbar filters"):
                self.search = gr.Textbox(
                    label="Search", placeholder="Words of an id or a description", max_lines=1
                )
                self.filters = [
                    _choice("Pack", packs, packs[0]),
                    _choice("Environment", ["all", *ENVS], "all"),
                    _choice("Difficulty", ["all", *DIFFICULTIES], "all"),
                    _choice("Split", ["all", *SPLITS], "all"),
                ]
            self.notice, self.listing = pane(name="notices"), pane()


def pane(html: str = "", name: str = "") -> gr.HTML:
    return gr.HTML(
        html,
        elem_classes=["pane", *name.split()],
        apply_default_css=False,
        js_on_load="playground.adopt(element, trigger, watch)",
    )


def _tab(name: str) -> gr.Tab:
    return gr.Tab(name.title(), id=name, elem_id=name, render_children=True)


def _choice(label: str, choices: list[str], value: str) -> gr.Dropdown:
    return gr.Dropdown(choices, value=value, label=label, filterable=False, interactive=True)
