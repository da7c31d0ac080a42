"""A build that is killed at any moment resumes to the clean build's output."""

import os
import random
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from sitefold._cli.app import run
from tests.support.builds import build, command, hub, undated
from tests.support.site import page

NAMES = [f"{folder}p{number}" for folder in ("", "x/", "x/y/") for number in range(4)]

# Builds, and kills itself just before its Nth commit or change to the file system.
DIES_AT_A_STEP = """
import os, signal, sqlite3, sys

steps_left = int(sys.argv[2])

def step():
    global steps_left
    steps_left -= 1
    if not steps_left:
        os.killpg(0, signal.SIGKILL)

def on_event(event, arguments):
    writes = event == "open" and arguments[1] == "w"
    if writes or event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir"):
        step()

def connect(*arguments, connect=sqlite3.connect):
    connection = connect(*arguments)
    connection.set_trace_callback(lambda statement: statement == "COMMIT" and step())
    return connection

sqlite3.connect = connect
sys.dont_write_bytecode = True
sys.addaudithook(on_event)
import sitefold
sitefold.build(sys.argv[1], delay=0)
print(-steps_left)
"""


def build_until(site, step):
    arguments = [sys.executable, "-c", DIES_AT_A_STEP, site.url(), str(step)]
    return subprocess.run(arguments, capture_output=True, start_new_session=True, check=False)


@pytest.mark.parametrize("is_rebuild", [False, True])
def test_fifty_kills(serve, is_rebuild):
    site = serve(hub(*NAMES))
    Path("start").mkdir()
    if is_rebuild:
        build(site.url(), "start/dist", state_dir="start/.sitefold")
        site.routes = hub(*NAMES[:8], "z/new") | {
            f"/{name}": page(f"New {name}") for name in NAMES[:6]
        }
    build(site.url(), "clean", state_dir="clean-state")

    def start_over():
        for folder in ("dist", ".sitefold"):
            shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree("start", ".", dirs_exist_ok=True)

    start_over()
    steps = int(build_until(site, 0).stdout)
    for step in random.Random(is_rebuild).sample(range(1, steps + 1), 25):
        start_over()
        assert build_until(site, step).returncode == -signal.SIGKILL
        assert build(site.url()).complete
        assert undated() == undated("clean"), f"killed at step {step} of {steps}"
    assert run(["verify", "dist"]) == 0


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_crawl_does_not_start_again(serve, stop):
    reached = threading.Event()
    site = serve(hub(*NAMES))
    site.routes[f"/{NAMES[-2]}"] = lambda request: reached.set() or page("Late")
    process = command("build", site.url(), "--delay", "0.2", start_new_session=True)
    assert reached.wait(60)
    os.killpg(process.pid, stop)
    assert "Traceback" not in process.communicate()[1] and process.returncode
    site.requests.clear()
    assert build(site.url()).counts["new"] == 13
    assert f"/{NAMES[0]}" not in site.targets()
