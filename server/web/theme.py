"""The page's look. Its fonts are files that Gradio ships, so no other host is asked."""

from pathlib import Path
from typing import Any

import gradio as gr
from gradio.themes.utils.fonts import LocalFont

_FOLDER = Path(__file__).parent


def look() -> dict[str, Any]:
    """Arguments for `mount_gradio_app`."""
    theme = gr.themes.Base(
        primary_hue="indigo",
        neutral_hue="slate",
        # Gradio's semi-bold files lack most letters.
        font=[LocalFont("IBM Plex Sans", (400, 700)), "system-ui", "sans-serif"],
        font_mono=[LocalFont("IBM Plex Mono", (400, 700)), "ui-monospace", "monospace"],
    ).set(
        body_background_fill="#f6f7fb",
        body_background_fill_dark="#0c111d",
        block_background_fill_dark="#151c2c",
        input_background_fill="white",
        input_background_fill_dark="#0f1524",
        input_border_width="1px",
        button_border_width="1px",
        button_large_text_size="*text_md",
        button_primary_background_fill="*primary_600",
        button_secondary_background_fill="white",
        button_secondary_background_fill_hover="*neutral_100",
        button_secondary_background_fill_dark="*neutral_800",
    )
    styles = [(_FOLDER / name).read_text(encoding="utf-8") for name in ("page.css", "panes.css")]
    script = (_FOLDER / "page.js").read_text(encoding="utf-8")
    # In the head, since Gradio rewrites the selectors of what it is given as `css`.
    return {"theme": theme, "head": f"<style>{''.join(styles)}</style><script>{script}</script>"}
