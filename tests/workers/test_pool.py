import asyncio
import os
import random
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest

from sitefold._model.errors import ExtractionError, PolicyError, SitefoldError
from sitefold._model.reasons import Reason
from sitefold._workers.pool import ProcessPool
from sitefold._workers.threads import ThreadRunner
from tests.support import tasks
from tests.support.processes import is_running, wait_until
from tests.support.systems import needs_posix

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's process controls")

SCRIPT = """
import asyncio, sys
sys.path.append({root!r})
from sitefold._workers.pool import ProcessPool
from tests.support import tasks

async def main():
    async with ProcessPool(2) as pool:
        print(await pool.run({call}))

try:
    asyncio.run(main())
except KeyboardInterrupt:
    print("interrupted")
"""


def start_script(call):
    source = SCRIPT.format(root=str(Path(__file__).parents[2]), call=call)
    Path("script.py").write_text(source, encoding="utf-8")
    return subprocess.Popen(
        [sys.executable, "script.py"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        start_new_session=True,
    )


async def among_others(pool, *call):
    """The outcome of a call that has healthy calls before and behind it, which must all succeed."""
    calls = [(tasks.echo, number) for number in range(12)]
    calls.insert(2, call)
    outcomes = await asyncio.gather(*(pool.run(*call) for call in calls), return_exceptions=True)
    outcome = outcomes.pop(2)
    assert outcomes == list(range(12))
    return outcome


async def test_each_call_gets_its_own_result_at_any_size():
    rng = random.Random(1)
    values = [rng.randbytes(rng.choice([0, 1, 100, 70_000, 3_000_000])) for _ in range(60)]
    async with ProcessPool(2) as pool:
        assert await asyncio.gather(*(pool.run(tasks.echo, value) for value in values)) == values


async def test_workers_run_at_the_same_time_and_end_with_the_pool(tmp_path):
    async with ProcessPool(3) as pool:
        pids = await asyncio.gather(*(pool.run(tasks.meet, tmp_path, 3) for _ in range(3)))
    assert len(set(pids)) == 3
    assert not any(map(psutil.pid_exists, pids))


async def test_errors_cross_as_themselves():
    async with ProcessPool(1) as pool:
        with pytest.raises(PolicyError, match="not this one") as refusal:
            await pool.run(tasks.refuse)
        assert refusal.value.reason is Reason.ROBOTS_DISALLOWED
        with pytest.raises(ValueError, match="invalid literal") as bug:
            await pool.run(int, "x")
        assert "Traceback" in bug.value.__notes__[0]
        with pytest.raises(RuntimeError, match="ValueError: <unlocked"):
            await pool.run(tasks.raise_unpicklable)
        with pytest.raises(TypeError, match="cannot pickle"):
            await pool.run(tasks.echo, threading.Lock())
        assert await pool.run(tasks.echo, "still here") == "still here"


async def test_a_call_that_crashes_its_worker_fails_alone():
    async with ProcessPool(1) as pool:
        error = await among_others(pool, tasks.crash)
    assert isinstance(error, ExtractionError)
    assert "crashed its worker twice" in str(error)


async def test_a_worker_killed_by_chance_costs_nothing(tmp_path):
    async with ProcessPool(1) as pool:
        assert await among_others(pool, tasks.crash_once, tmp_path / "marker") == "recovered"


async def test_a_call_that_hangs_fails_alone():
    async with ProcessPool(1, preload=["tests.support.tasks"], deadline=1.5) as pool:
        error = await among_others(pool, tasks.spin)
    assert isinstance(error, ExtractionError)
    assert "more than 1.5 seconds" in str(error)


@linux_only
async def test_a_call_that_takes_too_much_memory_fails_alone():
    async with ProcessPool(1, max_bytes=200 << 20) as pool:
        error = await among_others(pool, bytearray, 300 << 20)
    assert isinstance(error, ExtractionError)
    assert "out of memory" in str(error)


async def test_a_cancelled_call_does_not_shift_the_results_of_others():
    async with ProcessPool(1) as pool:
        calls = [asyncio.create_task(pool.run(tasks.echo, number)) for number in range(10)]
        await asyncio.sleep(0)
        await calls[0]
        for call in calls[1::2]:
            call.cancel()
        assert await asyncio.gather(*calls[::2]) == [0, 2, 4, 6, 8]


async def test_closing_fails_the_calls_that_are_left():
    async with ProcessPool(1) as pool:
        calls = [asyncio.create_task(pool.run(tasks.spin)) for _ in range(6)]
        await asyncio.sleep(0)
    for call in [*calls, pool.run(tasks.echo, 1)]:
        with pytest.raises(SitefoldError, match="was closed"):
            await call


async def test_workers_that_cannot_start_are_not_blamed_on_a_page():
    async with ProcessPool(1, preload=["no_such_module"]) as pool:
        with pytest.raises(SitefoldError, match="end as they start") as failure:
            await pool.run(tasks.echo, 1)
    assert not isinstance(failure.value, ExtractionError)


async def test_workers_preload_and_keep_blas_to_one_thread(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "64")
    async with ProcessPool(1, preload=["colorsys"]) as pool:
        assert await pool.run(tasks.is_loaded, "colorsys")
        assert await pool.run(os.getenv, "OPENBLAS_NUM_THREADS") == "1"


async def test_stray_output_goes_to_stderr(capfd):
    async with ProcessPool(1) as pool:
        assert await among_others(pool, tasks.chatter) == ""
    assert capfd.readouterr() == ("", "stray print\nstray write\n")


@needs_posix
@linux_only
async def test_output_while_the_interpreter_starts_is_harmless(tmp_path, monkeypatch):
    wrapper = tmp_path / "python"
    wrapper.write_text(f'#!/bin/sh\necho Welcome\nexec "{sys.executable}" "$@"\n', encoding="utf-8")
    wrapper.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(wrapper))
    async with ProcessPool(1) as pool:
        assert await pool.run(tasks.echo, 1) == 1


async def test_the_current_folder_shadows_nothing(tmp_path, monkeypatch):
    for name in ("pickle", "struct", "colorsys", "sitefold"):
        Path(f"{name}.py").write_text("raise SystemExit(9)", encoding="utf-8")
    monkeypatch.setattr(sys, "path", ["", str(tmp_path), *sys.path])
    monkeypatch.setenv("PYTHONPATH", ".")
    async with ProcessPool(1) as pool:
        assert not Path(await pool.run(tasks.module_file, "colorsys")).is_relative_to(tmp_path)


async def test_it_works_on_another_thread_beside_a_running_loop():
    async def use_pool():
        async with ProcessPool(1) as pool:
            return await pool.run(tasks.echo, "threaded")

    assert await asyncio.to_thread(asyncio.run, use_pool()) == "threaded"


def test_a_script_needs_no_main_guard():
    assert start_script("tasks.echo, 'once'").communicate() == ("once\n", "")


@needs_posix
@linux_only
@pytest.mark.parametrize(("name", "output"), [("SIGINT", "interrupted\n"), ("SIGKILL", "")])
def test_no_worker_outlives_its_parent_or_complains(name, output):
    script = start_script("tasks.spin, 'spinning'")
    wait_until(Path("spinning").exists)
    workers = psutil.Process(script.pid).children()
    assert len(workers) == 2
    os.killpg(script.pid, signal.Signals[name])
    assert script.communicate(timeout=60) == (output, "")
    wait_until(lambda: not any(map(is_running, workers)))


async def test_the_thread_runner_runs_off_the_loop():
    assert await ThreadRunner().run(threading.get_ident) != threading.get_ident()


@pytest.mark.parametrize("kind", ["uvloop", "selector"])
def test_workers_run_on_other_event_loops(kind):
    # The base selector loop is the one of Windows, which cannot start a process.
    new_loop = asyncio.selector_events.BaseSelectorEventLoop
    if kind == "uvloop":
        new_loop = pytest.importorskip("uvloop").new_event_loop

    async def job():
        async with asyncio.timeout(60), ProcessPool(1) as pool:
            assert await pool.run(tasks.echo, b"x" * 3_000_000) == b"x" * 3_000_000
            return await among_others(pool, os._exit, 3)

    with asyncio.Runner(loop_factory=new_loop) as runner:
        assert "crashed its worker twice (exit code 3)" in str(runner.run(job()))


async def test_any_failure_to_start_a_worker_is_an_error(monkeypatch):
    monkeypatch.setattr(sys, "executable", "py\0thon")
    async with asyncio.timeout(30), ProcessPool(1) as pool:
        with pytest.raises(SitefoldError, match=r"could not start a worker process.*null byte"):
            await pool.run(tasks.echo, 1)


async def test_a_worker_is_taken_off_a_call_that_was_given_up():
    async with ProcessPool(1, deadline=20) as pool:
        before = await pool.run(os.getpid)
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(pool.run(time.sleep, 600), 0.1)
        assert await asyncio.wait_for(pool.run(os.getpid), 15) != before
