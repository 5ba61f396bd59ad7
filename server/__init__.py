"""The HTTP and WebSocket server."""

from pathlib import Path

# OpenEnv imports Gradio, which fails where no folder is writable unless GRADIO_TEMP_DIR names one.
# We use none of Gradio, so this one, which holds what Gradio would make, may be read-only.
GRADIO_FOLDER = Path(__file__).parent / "web" / "gradio_temp"
