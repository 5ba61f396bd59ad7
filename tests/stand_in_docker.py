"""A `docker` that runs the Dockerfile's CMD with its ENV, on loopback and with no container.

It has no network of its own, so it publishes a port by renumbering the variable that holds it.
"""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

DOCKERFILE = Path(__file__).parent.parent / "Dockerfile"


def instructions(name):
    text = DOCKERFILE.read_text().replace("\\\n", " ")
    return re.findall(rf"^{name} (.*)", text, re.MULTILINE)


def run(arguments):
    outside, inside = arguments[arguments.index("-p") + 1].split(":")
    moved = {"0.0.0.0": "127.0.0.1", "7860": os.environ["PORT_FOR_7860"], inside: outside}
    pairs = (pair.split("=", 1) for line in instructions("ENV") for pair in line.split())
    variables = {name: moved.get(value, value) for name, value in pairs if name != "PATH"}
    program, *rest = json.loads(instructions("CMD")[-1])
    command = [Path(sys.executable).with_name(program), *rest]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    server = subprocess.Popen(command, env=os.environ | variables, **quiet)
    print(server.pid)
    # A provider waits only 30 s from our return, which a busy machine can miss.
    for _ in range(1800):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", int(moved["7860"]))) == 0 or server.poll():
                return
        time.sleep(0.1)


if __name__ == "__main__":
    if sys.argv[1] == "run":
        run(sys.argv)
    elif sys.argv[1] == "stop":
        os.kill(int(sys.argv[2]), signal.SIGTERM)
