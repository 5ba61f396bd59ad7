"""Within a child: the module that a run's code fills."""

from __future__ import annotations

import sys
from pathlib import Path
from types import ModuleType
from typing import Any, Callable, Dict, Optional

FILENAME = "reproducer.py"

Job = Dict[str, Any]
# Called where a run's own part begins, with the module that its code will fill. A nursery forks
# there, and the job is then that of the run.
Pause = Callable[[Optional[ModuleType]], None]


def empty_module(beside: Path) -> ModuleType:
    """In the package of that test file, as pytest would import it."""
    folder, names = beside.parent, ["reproducer"]
    while (folder / "__init__.py").exists():
        folder, names = folder.parent, [folder.name, *names]
    sys.path.insert(0, str(folder))
    module = sys.modules[".".join(names)] = ModuleType(".".join(names))
    module.__file__, module.__package__ = str(beside), ".".join(names[:-1])
    return module
