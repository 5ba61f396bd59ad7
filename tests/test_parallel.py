import signal
import subprocess
import sys

import psutil
import pytest

BUSY = """
from code_review_env.parallel import process_map

def work(number):
    from code_review_env.sandbox import SANDBOX
    SANDBOX.self_test()
    print("working", flush=True)
    while True:
        pass

list(process_map(work, range(8)))
"""


@pytest.mark.slow
@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_nothing_outlives_a_process_that_is_ended(ending):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", BUSY], **pipes) as parent:
        assert parent.stdout.readline().startswith(b"working")
        started = psutil.Process(parent.pid).children(recursive=True)
        parent.send_signal(ending)
    for _ in range(300):
        if not (left := [process for process in started if is_running(process)]):
            break
        psutil.wait_procs(left, timeout=0.1)
    for process in left:
        process.kill()
    assert started and left == []


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


GROWING = """
import os, time
from code_review_env.parallel import Workers

def work(number):
    globals().setdefault("kept", []).append(b"x" * 20_000_000)
    time.sleep(0.6)
    return os.getpid()

with Workers(1) as workers:
    print(len(set(workers.map_unordered(work, range(5)))))
"""


@pytest.mark.slow
def test_a_worker_that_has_grown_is_replaced_without_a_warning(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_MEMORY_LEAK_SIZE", "1e7")
    ran = subprocess.run([sys.executable, "-c", GROWING], capture_output=True, text=True)
    assert ran.stderr == "" and int(ran.stdout) > 1
