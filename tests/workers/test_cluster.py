import asyncio
import contextlib
import socket
import subprocess
from pathlib import Path

import pytest

from sitefold._cli.app import run
from sitefold._model.errors import ExtractionError, PolicyError, SitefoldError, UsageError
from sitefold._workers import cluster as cluster_module
from sitefold._workers.cluster import ClusterRunner
from tests.support import tasks
from tests.support.bulk import records, response, shards, write_files, write_warc
from tests.support.cluster import Cluster
from tests.support.processes import SITEFOLD, wait_until
from tests.support.site import page


@pytest.fixture(scope="module")
def running_cluster(tmp_path_factory):
    with contextlib.closing(Cluster(tmp_path_factory.mktemp("cluster"))) as cluster:
        yield cluster


@pytest.fixture
def cluster(running_cluster):
    running_cluster.restore()
    return running_cluster


async def test_results_and_errors_come_back_as_they_are(cluster):
    # Dask itself would take this tuple for a task.
    value = {"call": (len, "abc"), "data": b"x" * 1_000_000}
    async with ClusterRunner(cluster.address) as runner:
        assert runner.size == 2
        assert await runner.run(tasks.echo, value) == value
        with pytest.raises(PolicyError, match="not this one"):
            await runner.run(tasks.refuse)


async def test_a_call_that_crashes_costs_no_dask_worker(cluster):
    async with ClusterRunner(cluster.address) as runner:
        with pytest.raises(ExtractionError, match="crashed"):
            await runner.run(tasks.crash)
        assert await runner.run(tasks.echo, 1) == 1
    assert [worker.poll() for worker in cluster.workers] == [None, None]


@pytest.mark.parametrize("kill", [False, True], ids=["whole", "worker-killed"])
def test_convert_equals_the_local_run(cluster, kill):
    write_files("in", {f"{n}.html": page(f"File {n}") for n in range(100)})
    write_warc("in/a.warc.gz", [response(f"/{n}", page(f"Record {n}")) for n in range(200)])
    command = ["convert", "in", "--shard-size", "3"]
    with subprocess.Popen([*SITEFOLD, *command, "--scheduler", cluster.address]) as process:
        if kill:
            wait_until(lambda: len(shards()) >= 20)
            cluster.kill_worker()
            assert len(records()) < 300
    assert process.returncode == 0
    assert run([*command, "--output", "local"]) == 0
    assert len(records()) == 300
    assert shards() == shards("local")


def test_build_equals_the_local_run_though_a_worker_is_killed(cluster, serve):
    def halfway(request):
        cluster.kill_worker()
        return page("Page 20")

    pages = {f"/page-{n}": page(f"Page {n}") for n in range(40)}
    site = serve({"/": page("Home", links=pages), **pages, "/page-20": halfway})
    command = ["build", site.url(), "--delay", "0", "--output"]
    assert run([*command, "remote", "--scheduler", cluster.address]) == 0
    assert run([*command, "local"]) == 0
    assert Path("remote/llms.txt").read_bytes().count(b"[Page ") == 40
    for name in ("llms.txt", "llms-full.txt", "chunks.jsonl"):
        assert Path("remote", name).read_bytes() == Path("local", name).read_bytes()


async def test_workers_with_another_version_are_refused(cluster, monkeypatch):
    monkeypatch.setattr(cluster_module, "VERSION", "0.0.0")
    with pytest.raises(UsageError, match=r"lacks sitefold 0\.0\.0"):
        await ClusterRunner(cluster.address).__aenter__()


async def test_a_malformed_address_is_wrong_usage():
    with pytest.raises(UsageError, match="tcp://host:8786"):
        await ClusterRunner("nonsense://127.0.0.1").__aenter__()


async def test_a_scheduler_that_dies_ends_the_run_and_blames_no_page(tmp_path, monkeypatch):
    with contextlib.closing(Cluster(tmp_path)) as cluster:
        await asyncio.to_thread(cluster.restore)
        async with ClusterRunner(cluster.address) as runner:
            call = asyncio.create_task(runner.run(tasks.spin, tmp_path / "spinning"))
            await asyncio.to_thread(wait_until, Path("spinning").exists)
            cluster.scheduler.kill()
            with pytest.raises(SitefoldError, match="lost the Dask scheduler"):
                await call
    monkeypatch.setattr(cluster_module, "_CONNECT_SECONDS", 0.2)
    with pytest.raises(SitefoldError, match="no Dask scheduler answers"):
        await ClusterRunner(cluster.address).__aenter__()


async def test_a_port_that_stays_silent_is_no_scheduler(monkeypatch):
    monkeypatch.setattr(cluster_module, "_CONNECT_SECONDS", 1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        port = silent.getsockname()[1]
        with pytest.raises(SitefoldError, match="no Dask scheduler answers"):
            await ClusterRunner(f"tcp://127.0.0.1:{port}").__aenter__()
        with pytest.raises(SitefoldError, match="not a scheduler's address"):
            await ClusterRunner(f"tls://127.0.0.1:{port}").__aenter__()
