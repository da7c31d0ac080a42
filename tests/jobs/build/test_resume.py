"""A build that is killed at any moment resumes to the output of one that was not."""

import os
import random
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path
from subprocess import PIPE

import pytest

from sitefold._cli.app import run
from tests.support.builds import build, command, hub, undated
from tests.support.site import page
from tests.support.systems import needs_posix

NAMES = [f"{folder}p{number}" for folder in ("", "x/", "x/y/") for number in range(4)]

# For each number N that it reads, forks a build that kills itself just before its Nth commit or
# change to the file system. Prints the exit code, after the count of steps if it was not killed.
DIES_AT_A_STEP = """
import itertools, os, signal, sqlite3, sys

import sitefold._jobs.build.job, sitefold._net.http
from sitefold._store.store import Store
from sitefold._workers.threads import ThreadRunner

# Commits in groups fall by the clock. These fall at every place where one of them could.
Store.transaction = lambda store, can_wait=False, now=Store.transaction: now(store)

def step():
    if next(steps) == last_step:
        os.kill(os.getpid(), signal.SIGKILL)

def on_event(event, arguments):
    writes = event == "open" and arguments[1] == "w"
    if writes or event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir"):
        step()

def connect(*arguments, connect=sqlite3.connect, **options):
    connection = connect(*arguments, **options)
    connection.set_trace_callback(lambda statement: statement == "COMMIT" and step())
    return connection

sys.dont_write_bytecode = True
for last_step in map(int, sys.stdin):
    if not os.fork():
        steps, sqlite3.connect = itertools.count(1), connect
        sys.addaudithook(on_event)
        sitefold.build(sys.argv[1], delay=0, runner=ThreadRunner())
        print(next(steps) - 1, end=" ", flush=True)
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""


@pytest.fixture
def site(serve):
    return serve(hub(*NAMES))


@pytest.fixture
def build_until(site):
    arguments = [sys.executable, "-c", DIES_AT_A_STEP, site.url()]
    with subprocess.Popen(arguments, stdin=PIPE, stdout=PIPE, encoding="utf-8") as builder:

        def ask(step):
            print(step, file=builder.stdin, flush=True)
            return [int(number) for number in builder.stdout.readline().split()]

        yield ask


@needs_posix
@pytest.mark.parametrize("is_rebuild", [False, True])
def test_fifty_kills(site, build_until, is_rebuild):
    Path("start").mkdir()
    if is_rebuild:
        build(site.url(), "start/dist", state_dir="start/.sitefold")
        site.routes = hub(*NAMES[:8], "z/new") | {
            f"/{name}": page(f"New {name}") for name in NAMES[:6]
        }

    def start_over():
        for folder in ("dist", ".sitefold"):
            shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree("start", ".", dirs_exist_ok=True)

    start_over()
    steps, _ = build_until(0)
    uninterrupted = undated()
    for step in random.Random(is_rebuild).sample(range(1, steps + 1), 25):
        start_over()
        assert build_until(step) == [-signal.SIGKILL]
        assert build(site.url()).complete
        assert undated() == uninterrupted, f"killed at step {step} of {steps}"
    assert run(["verify", "dist"]) == 0


@needs_posix
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_a_stopped_crawl_does_not_start_again(site, stop):
    reached = threading.Event()
    site.routes[f"/{NAMES[-2]}"] = lambda request: reached.set() or page("Late")
    process = command("build", site.url(), "--delay", "0.2", start_new_session=True)
    assert reached.wait(60)
    os.killpg(process.pid, signal.Signals[stop])
    assert "Traceback" not in process.communicate()[1] and process.returncode
    site.requests.clear()
    assert build(site.url()).counts["new"] == 13
    assert f"/{NAMES[0]}" not in site.targets()
