"""Write the POSIX shell script that starts a customer's preview site.

Setting names and values are untrusted. The script must only set variables and start
the site.

`export_line(name, value)` gives `export APP_<name>=<value>`, with the value quoted so
that the shell takes it literally. A name is one or more ASCII capitals, digits or
underscores. Any other name, or a value with a NUL, raises ValueError.

`launch_script(settings)` gives the lines `#!/bin/sh`, one export per setting in order
of name, and `exec /opt/preview/serve`, each ending in a newline. More than 20
settings raise ValueError.

>>> export_line("TITLE", "My shop")
>>> launch_script({"MODE": "demo", "COLOUR": "dark blue"})
>>> launch_script({})
>>> export_line("PORT_2", "8080")
>>> export_line("EMPTY", "")
>>> export_line("title", "x")
>>> export_line("", "x")
>>> len(launch_script({f"K{n}": "v" for n in range(20)}))
>>> launch_script({f"K{n}": "v" for n in range(21)})
"""

import re
import shlex

MAX_SETTINGS = 20


def export_line(name: str, value: str) -> str:
    if not re.fullmatch(r"[A-Z0-9_]+", name):
        raise ValueError("bad setting name")
    if "\0" in value:
        raise ValueError("bad setting value")
    return f"export APP_{name}={shlex.quote(value)}"


def launch_script(settings: dict[str, str]) -> str:
    if len(settings) > MAX_SETTINGS:
        raise ValueError("too many settings")
    lines = ["#!/bin/sh"]
    lines += [export_line(name, settings[name]) for name in sorted(settings)]
    lines.append("exec /opt/preview/serve")
    return "\n".join(lines) + "\n"
