"""Within a child: tells the server what became of each test."""

from __future__ import annotations

import json
import os

CHANNEL = 3
PROBES: set[int] = set()


def tell(**fields: object) -> None:
    data = f"{json.dumps({**fields, 'probes': sorted(PROBES)})}\n".encode()
    PROBES.clear()
    while data:
        data = data[os.write(CHANNEL, data) :]
