"""Time for which a process of ours is stopped is never charged to a submission."""

import os
import select
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil
import pytest

from code_review_env.sandbox import Ending, Job, Sandbox
from code_review_env.sandbox.common import clock
from code_review_env.sandbox.common.clock import Clock, load_warning
from code_review_env.sandbox.common.layers import Layer, available_layers
from code_review_env.sandbox.one_file import runner

pytestmark = pytest.mark.skipif(Layer.SECCOMP not in available_layers(), reason="needs seccomp")

# Every limit is cut to 1 s, and every retry is taken away, so that a short pause shows a fault.
GRADER = """
import importlib, sys, threading
from concurrent.futures import ThreadPoolExecutor
from code_review_env.sandbox import SANDBOX, Expression, Job, jobs, processes, runner
lint = importlib.import_module("code_review_env.graders.lint")

def right_answer():
    job = Job("import time; time.sleep(0.02)", [[Expression("1")], [Expression("2")]], "", 0.3)
    return SANDBOX.run(job).ending

def linted():
    return lint.lint("import os\\n" * 200)[0].code

def until_done(work):
    results = {str(work())}
    while not done.is_set():
        results.add(str(work()))
    return results

right_answer(), linted()
jobs._LEAST_WALL_SECONDS = processes._FORK_SERVER_TIMEOUT_SECONDS = lint._PATIENCE_SECONDS = 1
runner._TRIES = lint._TRIES = 1
done = threading.Event()
with ThreadPoolExecutor(5) as pool:
    results = pool.map(until_done, [right_answer] * 4 + [linted])
    print(flush=True)
    sys.stdin.read()
    done.set()
    print(*sorted(set().union(*results)))
"""


@contextmanager
def python(script):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def send(number, processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


@pytest.mark.slow
def test_right_answers_stay_right_across_pauses():
    with python(GRADER) as process:
        process.stdout.readline()
        grader = psutil.Process(process.pid)
        for itself, its_children in [(True, False), (True, True), (False, True)]:
            time.sleep(0.2)
            stopped = [grader] * itself + grader.children(recursive=True) * its_children
            send(signal.SIGSTOP, stopped)
            time.sleep(1.5)
            send(signal.SIGCONT, stopped)
        assert process.communicate(timeout=60)[0] == "F401 finished\n"


def run_out(process, **limits):
    timer = Clock(process.pid, **limits)
    assert not timer.wait_for(process.stdout.fileno(), select.POLLIN)
    return timer


def test_a_sleeper_runs_out_of_wall_time():
    with python("input()") as process:
        timer = run_out(process, cpu_seconds=5, wall_seconds=0.2)
    assert timer.wall_used >= 0.2 and timer.cpu_used < 5


def test_every_thread_spends_cpu_time():
    with python("import threading as t; t.Thread(target=exec, args=['while 1: 0']).start()") as p:
        timer = run_out(p, cpu_seconds=0.2, wall_seconds=30)
    assert timer.cpu_used >= 0.2 and timer.wall_used < 30


def test_a_process_that_stays_stopped_does_not_hold_us_for_ever(monkeypatch):
    monkeypatch.setattr(clock, "_MOST_STOPPED_SECONDS", 0.2)
    with python("input()") as process:
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
        run_out(process, wall_seconds=0.1)
        assert clock.is_stopped(process.pid)


def test_clocks_that_load_can_sway_are_reported_once_at_start_up(tmp_path, monkeypatch, caplog):
    assert "schedstat" in load_warning(tmp_path)
    (tmp_path / "self").mkdir()
    (tmp_path / "self/schedstat").write_text("1 2 3\n")
    assert load_warning(tmp_path) is None

    (tmp_path / "version").write_text("Linux version 4.4.0 #1 SMP Sun Jan 10 15:06:54 PST 2016\n")
    monkeypatch.setattr(runner, "load_warning", lambda: load_warning(tmp_path))
    sandbox = Sandbox()
    assert [sandbox.run(Job("", [[]])).ending for _ in range(2)] == [Ending.FINISHED] * 2
    sandbox.close()
    assert caplog.text.count("gVisor") == 1


def test_time_that_the_kernel_has_not_yet_called_a_wait_is_not_charged(monkeypatch):
    """A process that is ready to run and gets no core, as one that a hypervisor holds up."""
    with python("input()") as process:
        monkeypatch.setattr(clock, "_state", lambda _: b"R")
        held_up, started = Clock(process.pid, wall_seconds=0.3), time.monotonic()
        while time.monotonic() - started < 0.6:
            assert not held_up.is_up()
            time.sleep(0.02)
        monkeypatch.undo()
        assert not held_up.wait_for(process.stdout.fileno(), select.POLLIN)


def test_the_sleep_of_a_process_that_was_just_reaped_is_not_taken_for_cpu_time():
    with python("print(flush=True); input()") as process:
        process.stdout.readline()
        timed = Clock(process.pid, cpu_seconds=0.4)
        while timed.wall_used < 0.5:
            assert not timed.is_up()
            time.sleep(0.02)
    time.sleep(0.15)
    assert not timed.is_up()


def test_threads_that_wait_for_a_core_together_win_no_time(monkeypatch):
    monkeypatch.setattr(clock, "_core_waits", lambda _: {"one": 30, "other": 30})
    with python("input()") as process:
        timed = Clock(process.pid, wall_seconds=0.3)
        assert not timed.wait_for(process.stdout.fileno(), select.POLLIN)
        assert timed.seconds() >= 0.3 and timed._unpaused < 30
